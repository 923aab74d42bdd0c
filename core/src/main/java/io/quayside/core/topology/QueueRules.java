package io.quayside.core.topology;

import io.quayside.core.message.Format;
import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import org.jspecify.annotations.Nullable;

/**
 * The settings in force on a queue, worked out once from its arguments and its policies.
 *
 * @param storesTransient whether every message outlives a restart, whatever its producer said
 * @param ttlMillis how long a message may wait, or {@link Message#NO_TTL}
 * @param sqsTtlMillis the same for a message that came by SQS
 * @param hasTwoPriorities whether it has a quorum queue's high and normal lanes, of which neither starves the other
 * @param deliveryLimit how many failed deliveries a message is forgiven
 * @param idleMillis how long the queue may go unused before it is deleted
 */
public record QueueRules(
        boolean storesTransient,
        long ttlMillis,
        long sqsTtlMillis,
        long delayMillis,
        int maxPriority,
        boolean hasTwoPriorities,
        long maxLength,
        long maxBodyBytes,
        OverflowMode overflow,
        long deliveryLimit,
        @Nullable String deadLetterExchange,
        @Nullable String deadLetterKey,
        long idleMillis,
        long consumerTimeoutMillis,
        boolean singleActiveConsumer) {
    public static final long NO_LIMIT = Long.MAX_VALUE;
    private static final int NORMAL_PRIORITY = 4;

    static QueueRules of(QueueDefinition queue) {
        return new QueueRules(
                // RabbitMQ's quorum queues and its plugin for delays do, and clients that send no delivery mode rely on
                // it.
                queue.isQuorum() || queue.maker() == Door.NONE || queue.name().equals(QueueDefinition.PARKED),

                // SQS's default retention must not expire what an AMQP producer expects to be kept.
                ttl(queue.stated(QueueSetting.MESSAGE_TTL)),
                ttl(queue.effective(QueueSetting.MESSAGE_TTL)),
                queue.number(QueueSetting.DELAY),
                (int) queue.number(QueueSetting.MAX_PRIORITY),
                queue.isQuorum() && queue.stated(QueueSetting.MAX_PRIORITY) == null,
                limit(queue.stated(QueueSetting.MAX_LENGTH)),
                limit(queue.stated(QueueSetting.MAX_LENGTH_BYTES)),
                OverflowMode.named(queue.text(QueueSetting.OVERFLOW)),
                limit(queue.stated(QueueSetting.DELIVERY_LIMIT)),
                queue.text(QueueSetting.DEAD_LETTER_EXCHANGE),
                queue.text(QueueSetting.DEAD_LETTER_ROUTING_KEY),
                limit(queue.stated(QueueSetting.EXPIRES)),
                limit(queue.stated(QueueSetting.CONSUMER_TIMEOUT)),
                queue.flag(QueueSetting.SINGLE_ACTIVE_CONSUMER));
    }

    public long ttlMillis(Format format) {
        return format == Format.SQS ? sqsTtlMillis : ttlMillis;
    }

    public int lane(int priority) {
        if (hasTwoPriorities) {
            return priority > NORMAL_PRIORITY ? 1 : 0;
        }
        return Math.min(priority, maxPriority);
    }

    public boolean isBounded() {
        return maxLength != NO_LIMIT || maxBodyBytes != NO_LIMIT;
    }

    /** A value that is absent, negative or no number sets none. */
    public static long limit(@Nullable Value value) {
        return value instanceof Value.Int number && number.value() >= 0 ? number.value() : NO_LIMIT;
    }

    private static long ttl(@Nullable Value value) {
        return value instanceof Value.Int millis ? millis.value() : Message.NO_TTL;
    }
}

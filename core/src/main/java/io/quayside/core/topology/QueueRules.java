package io.quayside.core.topology;

import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.Value;
import io.quayside.core.selector.Selector;
import org.jspecify.annotations.Nullable;

/**
 * The settings in force on a queue, worked out once from its arguments and its policies.
 *
 * @param storesTransient every message outlives a restart, even if its producer marked it as transient
 * @param ttlMillis how long a message may wait, or {@link Message#NO_TTL}
 * @param retentionMillis replaces {@code ttlMillis} for a message whose format has a default retention
 * @param hasQuorumPriorities the queue has the 32 priorities that a quorum queue has by default
 * @param deliveryLimit how many failed deliveries a message may have and still be requeued
 * @param hasDefaultDeliveryLimit the queue is a quorum queue for which no argument or policy states a delivery limit
 * @param deadLettersAtLeastOnce a dead letter waits for a target that is full or missing
 * @param redriveQueue takes messages past the delivery limit, and other dead letters if there is no dead-letter
 *     exchange
 * @param idleMillis how long the queue may stay unused before it is deleted
 * @param selector what a message from an exchange must pass to enter the queue
 * @param excludedClientId the client whose messages do not enter the queue from an exchange
 * @param streamRetention null unless the queue is a stream
 */
public record QueueRules(
        boolean storesTransient,
        boolean fifo,
        long ttlMillis,
        long retentionMillis,
        long delayMillis,
        int maxPriority,
        boolean hasQuorumPriorities,
        long maxLength,
        long maxBodyBytes,
        OverflowMode overflow,
        long deliveryLimit,
        boolean hasDefaultDeliveryLimit,
        boolean deadLettersAtLeastOnce,
        @Nullable String deadLetterExchange,
        @Nullable String deadLetterKey,
        @Nullable String redriveQueue,
        long idleMillis,
        long consumerTimeoutMillis,
        boolean singleActiveConsumer,
        boolean hasTenPriorities,
        @Nullable Selector selector,
        @Nullable String excludedClientId,
        DelayedRetry delayedRetry,
        boolean nackCountsAsFailure,
        boolean deduplicatesByHeader,
        boolean readsStream,
        @Nullable StreamRetention streamRetention) {
    public static final long NO_LIMIT = Long.MAX_VALUE;
    /** As in RabbitMQ 4. */
    private static final int DEFAULT_DELIVERY_LIMIT = 20;

    private static final int NORMAL_PRIORITY = 4;
    private static final int HIGHEST_OF_TEN_PRIORITIES = 9;
    private static final int HIGHEST_QUORUM_PRIORITY = 31;

    static QueueRules of(QueueDefinition queue) {
        String selector = queue.text(QueueSetting.SELECTOR);
        boolean hasDefaultDeliveryLimit = queue.isQuorum()
                && queue.stated(QueueSetting.DELIVERY_LIMIT) == null
                && queue.stated(QueueSetting.MAX_RECEIVE_COUNT) == null;
        return new QueueRules(
                // RabbitMQ's quorum queues and its delay plugin store transient messages, and clients that send no
                // delivery mode rely on that. A FIFO queue must not drop a retry as the duplicate of a message that a
                // restart has lost.
                queue.isQuorum()
                        || queue.isStream()
                        || queue.isFifo()
                        || queue.isHidden()
                        || queue.name().equals(QueueDefinition.PARKED),
                queue.isFifo(),
                queue.statedRetentionMillis().orElse(Message.NO_TTL),
                queue.retentionMillis().orElse(Message.NO_TTL),
                queue.number(QueueSetting.DELAY),
                (int) queue.number(QueueSetting.MAX_PRIORITY),
                queue.isQuorum() && queue.stated(QueueSetting.MAX_PRIORITY) == null,
                limit(queue.stated(QueueSetting.MAX_LENGTH)),
                queue.isStream() ? NO_LIMIT : limit(queue.stated(QueueSetting.MAX_LENGTH_BYTES)),
                OverflowMode.named(queue.text(QueueSetting.OVERFLOW)),
                hasDefaultDeliveryLimit ? defaultDeliveryLimit(queue) : statedDeliveryLimit(queue),
                hasDefaultDeliveryLimit,
                QueueSetting.AT_LEAST_ONCE.equals(queue.text(QueueSetting.DEAD_LETTER_STRATEGY)),
                queue.text(QueueSetting.DEAD_LETTER_EXCHANGE),
                queue.text(QueueSetting.DEAD_LETTER_ROUTING_KEY),
                queue.text(QueueSetting.REDRIVE_QUEUE),
                limit(queue.stated(QueueSetting.EXPIRES)),
                limit(queue.stated(QueueSetting.CONSUMER_TIMEOUT)),
                queue.flag(QueueSetting.SINGLE_ACTIVE_CONSUMER),
                queue.has(QueuePreset.Option.TEN_PRIORITIES) && queue.stated(QueueSetting.MAX_PRIORITY) == null,
                selector == null ? null : Selector.stored(selector),
                queue.text(QueueSetting.NO_LOCAL),
                DelayedRetry.of(queue),
                queue.flag(QueueSetting.NACK_COUNTS_AS_FAILURE),
                queue.flag(QueueSetting.DEDUPLICATE_BY_HEADER),
                queue.stated(QueueSetting.STREAM_SOURCE) != null,
                queue.isStream() ? StreamRetention.of(queue) : null);
    }

    /**
     * Applies only where the message is kept as a dead letter. Without a dead-letter exchange, RabbitMQ drops the message and we keep it. See
     * {@link #movesToBackAfter}.
     */
    private static long defaultDeliveryLimit(QueueDefinition queue) {
        return queue.stated(QueueSetting.DEAD_LETTER_EXCHANGE) == null ? NO_LIMIT : DEFAULT_DELIVERY_LIMIT;
    }

    private static long statedDeliveryLimit(QueueDefinition queue) {
        long receives = limit(queue.stated(QueueSetting.MAX_RECEIVE_COUNT));
        return Math.min(
                limit(queue.stated(QueueSetting.DELIVERY_LIMIT)), receives == NO_LIMIT ? NO_LIMIT : receives - 1);
    }

    /**
     * True if a message that fails again after this many failures moves behind the ready messages, so that it cannot
     * block them. A FIFO queue keeps its order, and there the message blocks only its own group.
     */
    public boolean movesToBackAfter(int failures) {
        return hasDefaultDeliveryLimit && deadLetterExchange == null && !fifo && failures >= DEFAULT_DELIVERY_LIMIT;
    }

    public long ttlMillis(MessageFormat format) {
        return format.has(MessageFormat.Option.DEFAULT_RETENTION) ? retentionMillis : ttlMillis;
    }

    /** True if a message that dies for this reason goes to {@link #redriveQueue}. An expired message never does. */
    public boolean redrives(Death.Reason reason) {
        return redriveQueue != null
                && (reason == Death.Reason.DELIVERY_LIMIT
                        || (deadLetterExchange == null && reason != Death.Reason.EXPIRED));
    }

    public int lane(Message message, MessageReader reader) {
        int priority = message.priority();
        if (fifo) {
            return 0;
        }
        if (hasTenPriorities) {

            return priority == 0 && !message.format().has(MessageFormat.Option.PRIORITY_ZERO)
                    ? NORMAL_PRIORITY
                    : Math.min(priority, HIGHEST_OF_TEN_PRIORITIES);
        }
        if (hasQuorumPriorities) {
            // Format version 3 stored normal messages in lane 0, so they keep their order with later ones.
            return priority == 0 && !reader.statesPriority(message)
                    ? 0
                    : Math.min(priority, HIGHEST_QUORUM_PRIORITY) - NORMAL_PRIORITY;
        }
        return Math.min(priority, maxPriority);
    }

    public boolean isBounded() {
        return maxLength != NO_LIMIT || maxBodyBytes != NO_LIMIT;
    }

    /** A value that is absent, negative or not a number means no limit. */
    public static long limit(@Nullable Value value) {
        return value instanceof Value.Int number && number.value() >= 0 ? number.value() : NO_LIMIT;
    }
}

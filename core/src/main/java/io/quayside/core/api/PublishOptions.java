package io.quayside.core.api;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a message is published. Start from {@link #DEFAULT}.
 *
 * @param delayMillis how long the message stays hidden in its queues, or {@link Request#QUEUE_DEFAULT}
 * @param sendId if the producer has sent this id before, the publish has no effect and gets the first outcome again. A
 *     transaction ends with its connection, so a transactional publish is never such a repeat
 * @param deduplication deduplicates at the message's exchange, as a FIFO topic does. FIFO queues deduplicate in any case
 */
public record PublishOptions(
        Target target,
        WhenFull whenFull,
        long delayMillis,
        @Nullable SendId sendId,
        @Nullable Deduplication deduplication,
        Transaction transaction) {
    public static final PublishOptions DEFAULT = new PublishOptions(
            new Target.Routed(false), WhenFull.SKIP_FULL_QUEUES, Request.QUEUE_DEFAULT, null, null, Transaction.NONE);

    /** How the message's queues are chosen. */
    public sealed interface Target {
        /**
         * By the message's route. An internal exchange refuses the message.
         *
         * @param mandatory the protocol returns the message if no queue takes it, so it does not count as dropped
         */
        record Routed(boolean mandatory) implements Target {}

        /**
         * One queue, whatever the route says. The publish is refused if the queue does not exist.
         *
         * @param earlierFailures how many deliveries have failed on another broker. Such a message has served its delay
         */
        record SingleQueue(String name, int earlierFailures) implements Target {}

        /**
         * One stream, for a message that another broker's stream has had. Only the server itself may publish so.
         *
         * @param offset its offset there. It keeps that, unless this stream is past it
         * @param appendedAt its time there. It keeps that, unless this stream has a later message
         */
        record StreamCopy(String name, long offset, long appendedAt) implements Target {}

        /** Those of these queues that exist, even if they are exclusive. Only the server itself may publish so. */
        record ListedQueues(Set<String> names) implements Target {}

        /**
         * By the message's route, even through an internal exchange. Only the server itself may relay.
         *
         * @param onlyQueues leaves out every other queue, unless it is null
         */
        record Relayed(@Nullable Set<String> onlyQueues) implements Target {}
    }

    /** What happens if a queue that rejects its overflow has no room for the message. */
    public enum WhenFull {
        /**
         * The other queues take the message, and the outcome is {@link PublishOutcome#QUEUE_FULL}. A full queue with
         * {@code reject-publish-dlx} dead-letters it.
         */
        SKIP_FULL_QUEUES,
        /** The publish is refused and has no effect, so it is safe to repeat. */
        REFUSE,
        /** The publish is refused, and a full queue with {@code reject-publish-dlx} dead-letters the message. */
        REFUSE_AND_DEAD_LETTER
    }

    /** A transactional message is routed at once, and is enqueued and answered by {@link Request.Commit}. */
    public enum Transaction {
        NONE,
        JOIN,
        /** The publish is also refused if no queue would take the message. */
        JOIN_IF_ROUTABLE
    }

    /** @param byGroup ids are compared only within the message's group */
    public record Deduplication(String id, boolean byGroup) {}

    public PublishOptions {
        if (deduplication != null && transaction != Transaction.NONE) {
            throw new IllegalArgumentException("an exchange cannot deduplicate a transactional message");
        }
    }

    public PublishOptions toQueue(String queue) {
        return to(new Target.SingleQueue(queue, 0));
    }

    public PublishOptions to(Target other) {
        return new PublishOptions(other, whenFull, delayMillis, sendId, deduplication, transaction);
    }

    public PublishOptions whenFull(WhenFull other) {
        return new PublishOptions(target, other, delayMillis, sendId, deduplication, transaction);
    }

    public PublishOptions withDelay(long millis) {
        return new PublishOptions(target, whenFull, millis, sendId, deduplication, transaction);
    }

    public PublishOptions withSendId(@Nullable SendId id) {
        return new PublishOptions(target, whenFull, delayMillis, id, deduplication, transaction);
    }

    public PublishOptions withDeduplication(@Nullable Deduplication other) {
        return new PublishOptions(target, whenFull, delayMillis, sendId, other, transaction);
    }

    public PublishOptions in(Transaction other) {
        return new PublishOptions(target, whenFull, delayMillis, sendId, deduplication, other);
    }
}

package io.quayside.core.report;

/**
 * One reason why a queue's messages are not leaving it.
 *
 * @param count of messages or, for a reason about consumers, of the consumers that it holds for
 * @param detail a consumer's selector or prefetch, or an alarm. Otherwise empty
 * @param example the connection of one such consumer, or empty
 */
public record DrainObstacle(Kind kind, long count, String detail, String example) {
    public enum Kind {
        DAMAGED,
        PAUSED,
        ALARM,
        NO_CONSUMER,
        /** Every FIFO group with ready messages has an earlier message in flight. */
        GROUPS_HELD,
        PREFETCH_FULL,
        NO_CREDIT,
        /** The client does not read what has been sent to it. */
        NOT_READING,
        /** The vhost has no memory for more deliveries. */
        NO_MEMORY,
        SELECTOR_MATCHES_NOTHING,
        /** The ready messages belong to other consumers' sticky groups, or have been declined. */
        MESSAGES_SKIPPED,
        /** Another consumer is the single active one. */
        STANDING_BY,
        DELAYED,
        UNACKNOWLEDGED,
        IN_PREPARED_BRANCH,
        DEAD_LETTERS_WAITING
    }
}

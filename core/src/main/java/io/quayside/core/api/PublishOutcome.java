package io.quayside.core.api;

/** What became of a published message. */
public enum PublishOutcome {
    ACCEPTED,
    /** The message's route leads to no queue. */
    UNROUTABLE,
    /** A queue on the message's route was full. The other queues have taken the message. */
    QUEUE_FULL,

    /** A queue that deduplicates by header has a message with the same id. The other queues have taken the message. */
    DUPLICATE
}

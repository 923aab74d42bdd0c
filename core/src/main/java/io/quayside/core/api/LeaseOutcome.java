package io.quayside.core.api;

/** How a lease ends. */
public enum LeaseOutcome {
    /** The message was processed, and leaves the queue. */
    ACCEPTED,
    /** The message goes back to the queue at once, because no application has dealt with it. */
    RELEASED,

    /** The consumer gives the message back, and the delivery does not count as a failure. */
    RETURNED,

    /** As {@link #RETURNED}, but the delivery counts as a failure unless the queue's settings say otherwise. */
    NACKED,
    /** The message goes back to the queue, and the delivery counts as a failure. */
    FAILED,
    /** The message becomes a dead letter, or is dropped if the queue has no target for dead letters. */
    REJECTED
}

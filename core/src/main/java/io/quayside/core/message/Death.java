package io.quayside.core.message;

/**
 * The times that a message left one queue as a dead letter, for one reason.
 *
 * @param route how the message had reached that queue, the first time
 * @param ttlMillis the message's own time to live until then, or {@link Message#NO_TTL}
 */
public record Death(String queue, Reason reason, long count, long firstAt, long lastAt, Route route, long ttlMillis) {
    public enum Reason {
        REJECTED,
        EXPIRED,
        /** The dead letter had nowhere to go, and was parked. */
        UNROUTABLE
    }

    Death again(long now) {
        return new Death(queue, reason, count + 1, firstAt, now, route, ttlMillis);
    }
}

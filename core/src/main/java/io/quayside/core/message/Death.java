package io.quayside.core.message;

/**
 * The times that a message left one queue as a dead letter, for one reason.
 *
 * @param route how the message had reached that queue, the first time
 * @param ttlMillis the message's own time to live until then, or {@link Message#NO_TTL}
 * @param isFirst whether the message's history began with this
 */
public record Death(
        String queue,
        Reason reason,
        long count,
        long firstAt,
        long lastAt,
        Route route,
        long ttlMillis,
        boolean isFirst) {
    public enum Reason {
        REJECTED,
        EXPIRED,
        /** The queue was at its limit of length or bytes. */
        MAXLEN,
        DELIVERY_LIMIT,
        /** The dead letter had nowhere to go, and was parked. */
        UNROUTABLE,
        /** The queue that it was bound for was full, and it was parked. */
        TARGET_FULL
    }

    Death again(long now) {
        return new Death(queue, reason, count + 1, firstAt, now, route, ttlMillis, isFirst);
    }
}

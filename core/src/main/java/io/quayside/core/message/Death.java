package io.quayside.core.message;

/**
 * The times that a message left one queue as a dead letter, for one reason.
 *
 * @param route how the message had reached that queue, the first time
 * @param ttlMillis the message's own time to live until then, or {@link Message#NO_TTL}
 * @param isFirst this was the message's first death
 * @param deliveries how often the message had been delivered by then
 * @param countContinues the queue that the message went to goes on counting from {@code deliveries}
 */
public record Death(
        String queue,
        Reason reason,
        long count,
        long firstAt,
        long lastAt,
        Route route,
        long ttlMillis,
        boolean isFirst,
        int deliveries,
        boolean countContinues) {
    public enum Reason {
        REJECTED,
        EXPIRED,
        /** The queue was at its limit of length or bytes. */
        MAXLEN,
        DELIVERY_LIMIT,
        /** The dead letter had nowhere to go, and was parked. */
        UNROUTABLE,
        /** The dead letter's target was full, and the letter was parked. */
        TARGET_FULL
    }

    boolean involvedAConsumer() {
        return reason == Reason.REJECTED || reason == Reason.DELIVERY_LIMIT || (countContinues && deliveries > 0);
    }

    Death again(long now, int deliveriesByNow, boolean continues) {
        return new Death(queue, reason, count + 1, firstAt, now, route, ttlMillis, isFirst, deliveriesByNow, continues);
    }
}

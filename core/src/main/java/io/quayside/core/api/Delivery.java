package io.quayside.core.api;

import io.quayside.core.message.Message;

/**
 * A message on its way to a consumer.
 *
 * @param failures how many earlier deliveries ended without success
 * @param acquisitions how many earlier deliveries there were, failed or not. Only a quorum queue counts them
 * @param firstLeasedAt when the message was first leased until a deadline, or 0
 * @param expiresAt when the message expires if it is requeued, or {@link Long#MAX_VALUE}
 * @param dialect the dialect of its queue, or else of the exchange that it came through. Empty if neither has one
 */
public record Delivery(
        Receipt receipt,
        Message message,
        History history,
        int failures,
        int acquisitions,
        long firstLeasedAt,
        long expiresAt,
        String dialect) {
    public enum History {
        FIRST,
        DELIVERED_BEFORE,
        /** The server crashed at a time when the message may have been delivered. */
        UNCERTAIN
    }

    public boolean isRedelivered() {
        return history != History.FIRST;
    }

    public Delivery of(Message other) {
        return new Delivery(receipt, other, history, failures, acquisitions, firstLeasedAt, expiresAt, dialect);
    }

    public Delivery withFailures(int count) {
        return new Delivery(receipt, message, history, count, acquisitions, firstLeasedAt, expiresAt, dialect);
    }

    public Delivery afterFailure() {
        return withFailures(failures + 1);
    }
}

package io.quayside.core.api;

import io.quayside.core.report.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * A message that is in a queue, and is not ready. The delivery's receipt must not be used.
 *
 * @param until when its delay or its timed lease ends, or 0
 * @param holder null unless a client's session holds it
 */
public record HeldMessage(
        Delivery delivery, Hold hold, long until, @Nullable Holder holder) {
    public enum Hold {
        DELAY,
        /** A receive has leased it, and any client with the receipt may delete it. */
        TIMED_LEASE,
        SESSION,
        /** A transaction has received it, and has not ended. */
        TRANSACTION
    }

    /**
     * @param connection empty for one of the server's own, such as a bridge's
     * @param consumerTag empty for a get
     */
    public record Holder(String connection, String user, Protocol protocol, String consumerTag, long since) {}

    /** Held messages are listed by when their hold ends, and then by id. */
    public record Position(long until, long messageId) implements Comparable<Position> {
        public static final Position START = new Position(0, 0);

        @Override
        public int compareTo(Position other) {
            return until != other.until ? Long.compare(until, other.until) : Long.compare(messageId, other.messageId);
        }
    }
}

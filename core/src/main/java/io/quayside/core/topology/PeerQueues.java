package io.quayside.core.topology;

import java.util.List;

/**
 * The queues that collect messages for a peer broker, which may have routes that this vhost has not learnt of yet. They
 * collect for as long as they exist, so no message is missed while the server is starting. Only the server may use them.
 */
public final class PeerQueues {
    private static final String PREFIX = "amq.quayside.";

    /** Gets the published messages that no queue here takes. */
    public static final String UNROUTED = PREFIX + "unrouted";

    /** One of these gets each published message that an exchange has routed. The peer empties them in turn. */
    public static final List<String> ROUTED = List.of(PREFIX + "routed.0", PREFIX + "routed.1");

    /** Bounds each of these queues while the peer cannot be reached. */
    public static final long MAX_MESSAGES = 5_000_000;

    public static final long MAX_BYTES = 1L << 30;

    private PeerQueues() {}

    /**
     * While this queue exists, it gets the stream's new messages, and the stream takes only copies of the peer's. Both
     * brokers' streams then have one order, which the peer decides.
     */
    public static String outboxOf(String stream) {
        return PREFIX + "outbox." + stream;
    }

    /** A position in the stream, for the messages that the stream took by itself and that the peer lacks. */
    public static String unsentOf(String stream) {
        return PREFIX + "unsent." + stream;
    }

    public static boolean includes(String queue) {
        return queue.startsWith(PREFIX);
    }
}

package io.quayside.core.report;

/**
 * The clients and the traffic of one protocol in one vhost.
 *
 * @param publishers the open channels and sessions that have published
 */
public record ProtocolReport(int connections, int publishers, int consumers, EventCounts counts, MessageSizes sizes) {
    public static final ProtocolReport NONE =
            new ProtocolReport(0, 0, 0, EventCounts.NONE, new MessageSizes.Counter().read());
}

package io.quayside.core.report;

import io.quayside.core.topology.VhostLabel;
import java.util.Map;

/**
 * @param tracing whether the firehose is on
 * @param oldestPreparedAt when the oldest branch in doubt was prepared, or 0
 * @param archives by the name of their exchange
 */
public record VhostReport(
        String name,
        VhostLabel label,
        String defaultQueueType,
        boolean tracing,
        int queues,
        int exchanges,
        int channels,
        long ready,
        long leased,
        long delayed,
        DepthRates depthRates,
        int branchesInDoubt,
        long oldestPreparedAt,
        Map<Protocol, ProtocolReport> protocols,
        Map<VhostEvent, Figure> events,
        Map<String, StreamReport> archives) {
    public ProtocolReport of(Protocol protocol) {
        return protocols.getOrDefault(protocol, ProtocolReport.NONE);
    }

    public int connections() {
        return protocols.values().stream().mapToInt(ProtocolReport::connections).sum();
    }

    public int consumers() {
        return protocols.values().stream().mapToInt(ProtocolReport::consumers).sum();
    }

    public EventCounts allFlows() {
        return protocols.values().stream().map(ProtocolReport::counts).reduce(EventCounts.NONE, EventCounts::plus);
    }
}

package io.quayside.core.report;

import io.quayside.core.topology.Label;
import java.util.Map;

/** @param tracing whether the firehose is on */
public record VhostReport(
        String name,
        Label label,
        String defaultQueueType,
        boolean tracing,
        int queues,
        int exchanges,
        int channels,
        int consumers,
        long ready,
        long leased,
        long delayed,
        Map<Protocol, Integer> connections,
        Map<Protocol, Flows> flows) {
    public Flows allFlows() {
        return flows.values().stream().reduce(Flows.NONE, Flows::plus);
    }
}

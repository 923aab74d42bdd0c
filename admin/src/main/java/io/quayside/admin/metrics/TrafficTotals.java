package io.quayside.admin.metrics;

import io.quayside.admin.api.node.RunningTotals;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.report.MessageEvent;
import io.quayside.core.report.MessageSizes;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.VhostReport;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The traffic of each protocol on this node since it started. Thread-safe. */
final class TrafficTotals {
    private final RunningTotals<Map.Entry<Protocol, MessageEvent>> events = new RunningTotals<>();
    private final RunningTotals<Map.Entry<Protocol, Integer>> sizeBuckets = new RunningTotals<>();
    private final RunningTotals<Protocol> bodyBytes = new RunningTotals<>();

    void note(LocalVhost vhost, VhostReport report) {
        report.protocols().forEach((protocol, traffic) -> {
            for (MessageEvent event : MessageEvent.values()) {
                events.note(vhost, Map.entry(protocol, event), traffic.counts().total(List.of(event)));
            }
            for (int bucket = 0; bucket < traffic.sizes().counts().size(); bucket++) {
                sizeBuckets.note(
                        vhost,
                        Map.entry(protocol, bucket),
                        traffic.sizes().counts().get(bucket));
            }
            bodyBytes.note(vhost, protocol, traffic.sizes().totalBytes());
        });
    }

    long total(Protocol protocol, List<MessageEvent> kinds) {
        return kinds.stream()
                .mapToLong(kind -> events.total(Map.entry(protocol, kind)))
                .sum();
    }

    MessageSizes sizes(Protocol protocol) {
        return new MessageSizes(
                IntStream.rangeClosed(0, MessageSizes.BOUNDS.size())
                        .mapToObj(bucket -> sizeBuckets.total(Map.entry(protocol, bucket)))
                        .toList(),
                bodyBytes.total(protocol));
    }
}

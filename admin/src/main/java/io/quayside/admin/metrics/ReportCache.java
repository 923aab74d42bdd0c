package io.quayside.admin.metrics;

import io.quayside.core.Broker;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.Request;
import io.quayside.core.report.VhostReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Caches the vhosts' reports. A report is fetched only when a meter is read, and once for all the meters that are read
 * together.
 */
final class ReportCache {
    private static final long FRESH_MILLIS = 1000;

    private final Broker broker;
    private final TrafficTotals traffic = new TrafficTotals();
    private List<VhostReport> vhosts = List.of();
    private long vhostsReadAt;
    private Map<List<String>, QueueMetric.Sample> queues = Map.of();
    private long queuesReadAt;

    ReportCache(Broker broker) {
        this.broker = broker;
    }

    synchronized List<VhostReport> vhosts() {
        return broker.clock().millis() - vhostsReadAt > FRESH_MILLIS ? readVhosts() : vhosts;
    }

    synchronized TrafficTotals traffic() {
        vhosts();
        return traffic;
    }

    synchronized List<VhostReport> readVhosts() {
        List<VhostReport> fresh = new ArrayList<>();
        for (LocalVhost vhost : broker.localVhosts()) {
            ask(vhost, new Request.ReportVhost()).ifPresent(report -> {
                traffic.note(vhost, report);
                fresh.add(report);
            });
        }
        vhosts = fresh;
        vhostsReadAt = broker.clock().millis();
        return vhosts;
    }

    synchronized Optional<QueueMetric.Sample> queue(String vhost, String name) {
        if (broker.clock().millis() - queuesReadAt > FRESH_MILLIS) {
            queues = readQueues(any -> true).stream()
                    .collect(Collectors.toMap(
                            each -> List.of(each.queue().vhost(), each.queue().name()), each -> each));
            queuesReadAt = broker.clock().millis();
        }
        return Optional.ofNullable(queues.get(List.of(vhost, name)));
    }

    synchronized void forgetQueues() {
        queues = Map.of();
        queuesReadAt = 0;
    }

    List<QueueMetric.Sample> readQueues(Predicate<String> ofVhost) {
        long now = broker.clock().millis();
        return readAll(ofVhost, new Request.ReportQueues(null, true)).stream()
                .map(queue -> new QueueMetric.Sample(queue, now))
                .toList();
    }

    /** Asks those of this node's vhosts whose names pass the test. */
    <R> List<R> readAll(Predicate<String> ofVhost, Request<List<R>> request) {
        return broker.localVhosts().stream()
                .filter(vhost -> ofVhost.test(vhost.name()))
                .flatMap(vhost -> ask(vhost, request).stream())
                .flatMap(List::stream)
                .toList();
    }

    private static <R> Optional<R> ask(LocalVhost vhost, Request<R> request) {
        try {
            return Optional.of(vhost.administer(request));
        } catch (IOException deletedMeanwhile) {
            return Optional.empty();
        }
    }
}

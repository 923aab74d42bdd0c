package io.quayside.admin.metrics;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.jmx.JmxMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.quayside.bridge.Bridges;
import io.quayside.core.Broker;
import io.quayside.core.api.Alarm;
import io.quayside.core.report.MessageEvent;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.VhostReport;
import io.quayside.mapping.Protocols;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The meters of the server as a whole, in the two registries that show them: Prometheus and JMX. */
final class ServerMeters {
    private static final Duration[] SYNC_BUCKETS = LongStream.of(
                    100, 250, 500, 1000, 2500, 5000, 10_000, 25_000, 100_000, 1_000_000)
            .mapToObj(micros -> Duration.ofNanos(micros * 1000))
            .toArray(Duration[]::new);

    private final ReportCache reports;
    private final PrometheusMeterRegistry prometheus = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final CompositeMeterRegistry both = new CompositeMeterRegistry().add(prometheus);
    private final Broker broker;
    private final MultiGauge damagedCopies;
    private final Timer syncs;
    private final BridgeMeters bridgeMeters;
    private final MemoryMeters memoryMeters;
    private final @Nullable QueueBeans beans;

    ServerMeters(Broker broker, Bridges bridges, boolean withJmx) {
        this.reports = new ReportCache(broker);
        if (withJmx) {
            JmxMeterRegistry jmx = QueueBeans.newRegistry();
            both.add(jmx);
            beans = new QueueBeans(broker, reports, jmx);
        } else {
            beans = null;
        }
        bridgeMeters = new BridgeMeters(bridges, both, prometheus);
        memoryMeters = new MemoryMeters(broker.memory(), both, prometheus);
        syncs = Timer.builder("quayside.journal.sync")
                .description("How long the journals' syncs take")
                .serviceLevelObjectives(SYNC_BUCKETS)
                .register(both);
        Protocols.ALL.forEach(this::measure);
        for (Alarm alarm : Alarm.values()) {
            Gauge.builder(
                            "quayside.alarm",
                            () -> broker.localVhosts().stream().anyMatch(vhost -> vhost.alarm() == alarm) ? 1 : 0)
                    .description("1 while publishers must wait")
                    .tag("resource", alarm.name().toLowerCase(Locale.ROOT))
                    .register(both);
        }
        Gauge.builder("quayside.damaged", () -> broker.damage().size())
                .description("Queues and vhosts that are out of service, because their stored data is damaged")
                .register(both);
        Gauge.builder(
                        "quayside.xa.in.doubt",
                        reports,
                        from -> from.vhosts().stream()
                                .mapToInt(VhostReport::branchesInDoubt)
                                .sum())
                .description("XA branches that are prepared, and neither committed nor rolled back")
                .register(both);
        Gauge.builder(
                        "quayside.xa.in.doubt.age",
                        reports,
                        from -> from.vhosts().stream()
                                .filter(vhost -> vhost.branchesInDoubt() > 0)
                                .mapToDouble(vhost -> (broker.clock().millis() - vhost.oldestPreparedAt()) / 1000.0)
                                .max()
                                .orElse(0))
                .description("How long ago the oldest of them was prepared")
                .baseUnit("seconds")
                .register(both);
        this.broker = broker;
        damagedCopies = MultiGauge.builder("quayside.damaged.copy")
                .description("1 for each vhost whose copy on this node of a cluster is damaged")
                .register(prometheus);
        // Only for Prometheus, since JMX already has the JVM's own beans.
        Stream.of(
                        new JvmMemoryMetrics(),
                        new JvmThreadMetrics(),
                        new ProcessorMetrics(),
                        new FileDescriptorMetrics(),
                        new UptimeMetrics())
                .forEach(binder -> binder.bindTo(prometheus));
    }

    private void measure(Protocol protocol) {
        String tag = protocol.id();
        if (!protocol.equals(Protocol.MANAGEMENT) && !protocol.equals(Protocol.BRIDGE)) {
            Gauge.builder(
                            "quayside.connections",
                            reports,
                            from -> from.vhosts().stream()
                                    .mapToInt(vhost -> vhost.of(protocol).connections())
                                    .sum())
                    .description("Open connections")
                    .tag("protocol", tag)
                    .register(both);
        }
        Map.of(
                        "published",
                        List.of(MessageEvent.PUBLISH),
                        "delivered",
                        MessageEvent.DELIVERIES,
                        "unroutable",
                        List.of(MessageEvent.UNROUTABLE, MessageEvent.RETURN))
                .forEach((name, events) -> FunctionCounter.builder("quayside.messages." + name, reports, from ->
                                (double) from.traffic().total(protocol, events))
                        .description("The messages that were " + name)
                        .tag("protocol", tag)
                        .register(both));
    }

    void recordSync(long nanos) {
        syncs.record(nanos, TimeUnit.NANOSECONDS);
    }

    void scrape(OutputStream out) throws IOException {
        reports.readVhosts();
        bridgeMeters.refresh();
        memoryMeters.refreshVhosts();
        damagedCopies.register(broker.damage().stream()
                .flatMap(damage -> Stream.ofNullable(damage.node())
                        .map(node -> MultiGauge.Row.of(Tags.of("vhost", damage.vhost(), "node", node), 1)))
                .toList());
        prometheus.scrape(out);
    }

    ReportCache reports() {
        return reports;
    }

    void refreshJmx() {
        requireNonNull(beans).refreshQueues();
        bridgeMeters.refresh();
    }

    void close() {
        both.close();
    }
}

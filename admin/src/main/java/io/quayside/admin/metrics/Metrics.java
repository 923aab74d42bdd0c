package io.quayside.admin.metrics;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.api.node.NodeMonitor;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.bridge.Bridges;
import io.quayside.core.Broker;
import io.quayside.core.report.SyncTimer;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A server's meters. Micrometer is slow to load, so it is loaded in the background after the start, or at the first
 * scrape.
 */
public final class Metrics implements SyncTimer, AutoCloseable {
    private static final long REFRESH_SECONDS = 5;
    private static final String TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8";
    private static final Series<Instant> CERTIFICATE_EXPIRY =
            new Series<>("tls_certificate_expiry_seconds", "When the TLS certificate expires, since 1970", expiry ->
                    (double) expiry.getEpochSecond());

    private final ScheduledExecutorService background =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("metrics", true));
    private volatile @Nullable ServerMeters meters;
    private boolean withJmx;

    @SuppressWarnings("FutureReturnValueIgnored") // The task runs until this object is closed.
    public synchronized void showInJmx(Broker broker, Bridges bridges) {
        withJmx = true;
        background.scheduleWithFixedDelay(
                () -> meters(broker, bridges).refreshJmx(), 1, REFRESH_SECONDS, TimeUnit.SECONDS);
    }

    @Override
    public Runnable start() {
        long began = System.nanoTime();
        return () -> {
            ServerMeters loaded = meters;
            if (loaded != null) {
                loaded.recordSync(System.nanoTime() - began);
            }
        };
    }

    /** Adds the paths that Prometheus scrapes. */
    public void addTo(ApiRoutes routes, Broker broker, Bridges bridges, ServerInfo server, NodeMonitor node) {
        Supplier<RabbitScrape> rabbit =
                () -> new RabbitScrape(broker, node, meters(broker, bridges).reports());
        routes.add(
                "GET /metrics",
                ApiRole.SCRAPER,
                call -> respond(series -> {
                    meters(broker, bridges).scrape(series.stream());
                    TenantSeries.write(series, broker);
                    if (broker.cluster().isPresent()) {
                        ClusterSeries.write(series, broker.cluster().get().status());
                    }
                    series.write(
                            "quayside_",
                            CERTIFICATE_EXPIRY,
                            server.certificateExpiry().get().stream().toList(),
                            any -> "");
                    RabbitScrape scrape = rabbit.get();
                    if (!call.query("queues").equals(Optional.of("false"))) {
                        QueueMetric.write(series, scrape.queues());
                        StreamMetrics.write(series, scrape.queues(), scrape.vhosts());
                    }
                    scrape.writeAggregated(series);
                }));
        routes.add("GET /metrics/per-object", ApiRole.SCRAPER, call -> respond(rabbit.get()::writePerObject));
        routes.add("GET /metrics/detailed", ApiRole.SCRAPER, call -> {
            ScrapeFilter filter = ScrapeFilter.of(call);
            return respond(series -> rabbit.get().writeDetailed(series, filter));
        });
    }

    private interface Page {
        void writeTo(SeriesWriter series) throws IOException;
    }

    private static ApiResponse respond(Page page) {
        return ApiResponse.of(TEXT_FORMAT, out -> {
            SeriesWriter series = new SeriesWriter(out);
            page.writeTo(series);
            series.flush();
        });
    }

    @Override
    public synchronized void close() {
        background.shutdown();
        if (meters != null) {
            meters.close();
        }
    }

    private synchronized ServerMeters meters(Broker broker, Bridges bridges) {
        ServerMeters loaded = meters == null ? new ServerMeters(broker, bridges, withJmx) : meters;
        meters = loaded;
        return loaded;
    }
}

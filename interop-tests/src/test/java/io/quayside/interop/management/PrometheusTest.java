package io.quayside.interop.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.QuaysideJar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The metrics as promtool checks them, and as a real Prometheus stores and joins them. */
@Tag("slow")
class PrometheusTest {
    private static final String NAME = QuaysideJar.uniqueName();
    private static final String DETAILED =
            "/metrics/detailed?family=queue_coarse_metrics&family=queue_metrics&family=queue_consumer_count";

    private static BusyVhost vhost;

    @BeforeAll
    static void prepare() throws Exception {
        PrometheusServer.requireInstalled();
        vhost = new BusyVhost(QuaysideJar.shared(), NAME);
    }

    @AfterAll
    static void cleanUp() throws IOException {
        if (vhost != null) {
            vhost.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/metrics", "/metrics/per-object", DETAILED})
    void promtoolFindsNoFault(String path, @TempDir Path scratch) throws Exception {
        String page = vhost.api.anonymous(path).body();
        Process promtool = new ProcessBuilder("promtool", "check", "metrics")
                .redirectInput(Files.writeString(scratch.resolve("page"), page).toFile())
                .redirectErrorStream(true)
                .start();

        // promtool dislikes these three names, which are RabbitMQ's and Micrometer's.
        assertThat(new String(promtool.getInputStream().readAllBytes(), UTF_8).lines())
                .allMatch(line -> line.matches(
                        "(rabbitmq_unreachable_cluster_peers_count|system_cpu_count|process_cpu_time_ns_total) .*"));
        assertThat(page.lines()
                        .filter(line -> !line.startsWith("#"))
                        .map(line -> line.substring(0, line.lastIndexOf(' '))))
                .anyMatch(series -> series.contains("queue_messages_ready"))
                .doesNotHaveDuplicates();
    }

    @Test
    void queriesOfTheKindsInDashboardsAndAlertsFindTheirSeries(@TempDir Path scratch) throws Exception {
        String settings = """
                global: {scrape_interval: 1s}
                scrape_configs:
                  - {job_name: summed, static_configs: [{targets: ['%s']}]}
                  - {job_name: detailed, metrics_path: /metrics/detailed, params: {family: [queue_coarse_metrics, queue_metrics]}, static_configs: [{targets: ['%<s']}]}
                """.formatted(Endpoints.HOST + ":" + vhost.api.at().adminPort());
        String ofNode =
                " * on(instance, job) group_left(rabbitmq_node) rabbitmq_identity_info{rabbitmq_endpoint='aggregated'}";
        try (PrometheusServer prometheus = new PrometheusServer(scratch, settings)) {
            for (String query : List.of(
                    "count(up == 1) == 2",
                    "rabbitmq_queue_messages_ready" + ofNode,
                    "rate(rabbitmq_global_messages_received_total[1m])" + ofNode,
                    "rate(rabbitmq_connections_opened_total[1m])" + ofNode,
                    "(rabbitmq_process_max_fds - rabbitmq_process_open_fds > 0)" + ofNode,
                    "rabbitmq_disk_space_available_bytes > rabbitmq_disk_space_available_limit_bytes",
                    "rabbitmq_erlang_uptime_seconds * on(instance, job) group_left(rabbitmq_version) rabbitmq_build_info",
                    "histogram_quantile(0.5, sum by (le) (rabbitmq_message_size_bytes_bucket)) > 0",
                    "rabbitmq_detailed_queue_messages{vhost='" + NAME
                            + "'} == 3 and rabbitmq_detailed_queue_consumers == 0")) {
                await(query)
                        .atMost(Duration.ofMinutes(1))
                        .ignoreExceptions()
                        .until(() -> !prometheus.query(query).isEmpty());
            }
        }
    }
}

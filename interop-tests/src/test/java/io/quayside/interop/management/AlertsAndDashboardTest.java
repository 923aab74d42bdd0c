package io.quayside.interop.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.quayside.bench.brokers.LoopbackPorts;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.TestCertificate;
import io.quayside.interop.fixtures.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tarball's alert rules and dashboard, in a real Prometheus that scrapes three nodes. */
@Tag("slow")
class AlertsAndDashboardTest {
    private static final Path TIMING_TESTS = Path.of("src/test/prometheus/alert-timing.yml");
    private static final Pattern ALERT = Pattern.compile("(?<=- alert: )\\w+");
    private static final Pattern SERIES = Pattern.compile("\\b(quayside|rabbitmq|process)_\\w+");

    private static String rules;
    private static String dashboard;

    private final Set<String> fired = new HashSet<>();
    private PrometheusServer prometheus;

    @BeforeAll
    static void readTarball(@TempDir Path unpacked) throws Exception {
        PrometheusServer.requireInstalled();
        Process tar = new ProcessBuilder("tar", "xzf", System.getProperty("quayside.tarball"), "--strip-components=1")
                .directory(unpacked.toFile())
                .start();
        assertThat(tar.waitFor()).isZero();
        rules = Files.readString(unpacked.resolve("monitoring/alerts.yml"));
        dashboard = Files.readString(unpacked.resolve("monitoring/dashboard.json"));
    }

    @Test
    void alertsWaitForTheirTimeAndSpareWhatIsHealthy() throws Exception {
        Process promtool = new ProcessBuilder("promtool", "test", "rules", TIMING_TESTS.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(promtool.getInputStream().readAllBytes(), UTF_8);

        assertThat(promtool.waitFor()).as(output).isZero();
    }

    @Test
    void everyQueryFindsItsSeriesAndAlertsFollowTheirCauses(@TempDir Path scratch) throws Exception {
        try (TestCluster cluster = new TestCluster("a", "b", "c");
                PrometheusServer scraping = scrape(cluster, scratch)) {
            prometheus = scraping;
            giveCertificate(cluster.node("a"), scratch);
            cluster.start();
            ManagementApiClient api = cluster.node("a").api;
            api.must("PUT", "queues/%2F/orders", "{'durable': true}");
            api.must(
                    "PUT", "bridges/%2F/fine", "{'from': {'queue': 'in', 'declare': true}, 'to': {'queue': 'orders'}}");
            api.must(
                    "PUT",
                    "bridges/%2F/resting",
                    "{'from': {'queue': 'in'}, 'to': {'queue': 'orders'}, 'paused': true}");
            api.must("PUT", "queues/%2F/fine.parked", "{'durable': true}");
            api.must("PUT", "vhost-limits/%2F/max-queues", "{'value': 100}");
            api.must("PUT", "user-limits/guest/max-connections", "{'value': 100}");

            everyQueryFindsItsSeries();
            // The test's certificate lasts a week.
            soon(() -> assertThat(firing()).containsExactly("CertificateExpiring"));

            publish(api, "orders");
            publish(api, "fine.parked");
            api.must("PUT", "user-limits/guest/max-connections", "{'value': 1}");
            ConnectionFactory clients = cluster.leaderOf("/").api.rabbit();
            clients.setAutomaticRecoveryEnabled(false);
            Connection only = clients.newConnection();
            assertThatThrownBy(clients::newConnection).hasStackTraceContaining("NOT_ALLOWED");
            api.must("PUT", "vhost-limits/%2F/max-queues", "{'value': 2}");
            assertThat(api.call("PUT", "queues/%2F/third", "{'durable': true}").statusCode())
                    .isEqualTo(400);
            String nobody = Endpoints.HOST + ":" + LoopbackPorts.freePorts(1)[0];
            api.must(
                    "PUT",
                    "bridges/%2F/broken",
                    "{'from': {'rabbitmq': 'amqp://" + nobody + "', 'queue': 'q'}, 'to': {'queue': 'orders'}}");
            soon(() -> assertThat(firing())
                    .containsExactlyInAnyOrder(
                            "CertificateExpiring",
                            "QueueNotDraining",
                            "MessagesParked",
                            "UserNearLimit",
                            "UserAtLimit",
                            "VhostNearLimit",
                            "VhostAtLimit",
                            "BridgeFailing"));
            only.close();

            List<TestCluster.Node> followers = cluster.others(cluster.leaderOf("/"));
            followers.get(0).kill();
            soon(() -> assertThat(firing())
                    .contains("Down", "NodeLost", "VhostDegraded")
                    .doesNotContain("VhostWithoutLeader"));
            assertThat(prometheus.get("alerts").findValuesAsText("summary"))
                    .contains(
                            "Bridge broken in vhost / moves no messages",
                            "Queue orders in vhost / has 1 messages, and none leaves it",
                            "Node " + followers.get(0).name + " does not answer another node of its cluster")
                    .doesNotContain("Bridge resting in vhost / moves no messages");

            followers.get(1).kill();
            soon(() -> assertThat(firing()).contains("VhostWithoutLeader"));
            assertThat(prometheus.get("rules").findValuesAsText("health")).containsOnly("ok");
        }
        assertThat(Files.readString(TIMING_TESTS))
                .as("promtool fires the alerts that the cluster has not")
                .contains(ALERT.matcher(rules)
                        .results()
                        .map(MatchResult::group)
                        .filter(alert -> !fired.contains(alert))
                        .toList());
    }

    /** The rules lose their waiting times, which promtool tests. */
    private static PrometheusServer scrape(TestCluster cluster, Path home) throws IOException {
        Files.writeString(home.resolve("alerts.yml"), rules.replaceAll("(?m)^ +for: .*\n", ""));
        String targets = cluster.nodes().stream()
                .map(node -> "'" + Endpoints.HOST + ":" + node.endpoints.adminPort() + "'")
                .collect(Collectors.joining(", "));
        return new PrometheusServer(home, """
                global: {scrape_interval: 1s, evaluation_interval: 250ms}
                rule_files: [alerts.yml]
                scrape_configs: [{job_name: quayside, static_configs: [{targets: [%s]}]}]
                """.formatted(targets));
    }

    private static void giveCertificate(TestCluster.Node node, Path home) throws Exception {
        TestCertificate own = TestCertificate.authority().issue("CN=server", "EC");
        node.environment.put(
                "QUAYSIDE_TLS_CERTIFICATE",
                Files.writeString(home.resolve("pem"), own.certificatePem() + own.keyPem())
                        .toString());
        Stream.of("AMQP", "HTTP", "ADMIN").forEach(port -> node.environment.put("QUAYSIDE_" + port + "_TLS_PORT", "0"));
    }

    private void everyQueryFindsItsSeries() throws IOException {
        List<String> series = SERIES.matcher(rules + dashboard)
                .results()
                .map(MatchResult::group)
                .distinct()
                .toList();
        JsonNode json = ManagementApiClient.parse(dashboard);
        // Grafana's label_values becomes a query for the series that have the label.
        Stream<String> ofVariables = json.findValuesAsText("query").stream()
                .filter(query -> query.startsWith("label_values"))
                .map(query -> query.replaceFirst(
                        "label_values\\((.*), (\\w+)\\)", "count by ($2) ($1) unless on ($2) vector(1)"));
        List<String> panels = Stream.concat(json.findValuesAsText("expr").stream(), ofVariables)
                .map(query -> query.replace("$job", "quayside")
                        .replace("$vhost", "/")
                        .replace("$queue", "(orders|in)")
                        .replace("$__rate_interval", "1m"))
                .toList();

        assertThat(panels).isNotEmpty();
        for (String query : Stream.concat(series.stream(), panels.stream()).toList()) {
            soon(() -> assertThat(prometheus.query(query)).as(query).isNotEmpty());
        }
    }

    private static void publish(ManagementApiClient api, String queue) throws Exception {
        api.must(
                "POST",
                "exchanges/%2F/amq.default/publish",
                "{'routing_key': '" + queue + "', 'properties': {}, 'payload': 'x', 'payload_encoding': 'string'}");
    }

    /** Leaves out the alerts that depend on the disk of the machine that runs the test. */
    private List<String> firing() throws IOException {
        JsonNode alerts = prometheus.query("count by (alertname) (ALERTS{alertname!~'QuaysideDisk.*'})");
        fired.addAll(alerts.findValuesAsText("alertname"));
        return alerts.findValuesAsText("alertname").stream()
                .map(name -> name.replace("Quayside", ""))
                .toList();
    }

    private static void soon(ThrowingRunnable assertion) {
        await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(40))
                .ignoreExceptions()
                .untilAsserted(assertion);
    }
}

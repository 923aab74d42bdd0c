package io.quayside.interop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.OpenLdap;
import io.quayside.interop.fixtures.Prerequisite;
import io.quayside.interop.fixtures.TestCluster;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A new cluster of three that was given a first administrator. Each test leaves it whole, with that administrator. */
@Tag("heavy")
@Tag("slow")
class ClusterAccessTest {
    private static final String PASSWORD = "first";

    private static TestCluster cluster;
    private static OpenLdap directory;

    @BeforeAll
    static void start() throws Exception {
        cluster = new TestCluster("a", "b", "c");
        directory = OpenLdap.isInstalled() ? new OpenLdap() : null;
        for (TestCluster.Node node : cluster.nodes()) {
            node.environment.putAll(Map.of("QUAYSIDE_ADMIN_USER", "ops", "QUAYSIDE_ADMIN_PASSWORD", PASSWORD));
            node.environment.put("QUAYSIDE_ACCOUNT_ID", "123456789012");
            if (directory != null) {
                directory
                        .options()
                        .forEach((name, value) -> node.environment.put(
                                "QUAYSIDE_" + name.toUpperCase(Locale.ROOT).replace('-', '_'), value));
                node.environment.put("QUAYSIDE_LDAP_URL", directory.url("ldaps"));
                node.environment.put("QUAYSIDE_LDAP_GROUPS", "readers=tag:management read:%2F/orders");
            }
            node.launch();
        }
        for (TestCluster.Node node : cluster.nodes()) {
            node.awaitReady();
        }
        awaitSettled();
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
        if (directory != null) {
            directory.close();
        }
    }

    private static ManagementApiClient ops(String node) {
        return new ManagementApiClient(cluster.node(node).endpoints, "ops", PASSWORD);
    }

    private static void awaitSettled() {
        for (TestCluster.Node node : cluster.nodes()) {
            await().atMost(TestCluster.PATIENCE)
                    .until(() -> ops(node.name).json("cluster").path("settled").asBoolean());
        }
    }

    private static String logIn(String node) throws Exception {
        return "Bearer "
                + ManagementApiClient.parse(ops(node).must("POST", "session", ""))
                        .path("token")
                        .asText();
    }

    private static int whoami(String node, String token) throws Exception {
        return ops(node).anonymous("/api/whoami", "Authorization", token).statusCode();
    }

    private static int logOut(String node, String token) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(ops(node).url() + "/api/session"))
                .header("Authorization", token)
                .DELETE()
                .build();
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    @Test
    void anyNodeShowsWhoChangedAQueueThroughAnyOther() throws Exception {
        ops("a").must("PUT", "queues/%2F/events", "{'durable': true}");
        ops("a").must("POST", "bindings/%2F/e/amq.rabbitmq.event/q/events", "{'routing_key': 'management.call'}");
        for (String node : List.of("a", "b", "c")) {
            ops(node).must("PUT", "queues/%2F/audited-" + node, "{'durable': true}");
        }

        JsonNode events = ops("b").json("audit?name=audited-");
        assertThat(events.findValuesAsText("user")).hasSize(6).containsOnly("ops");
        assertThat(events.findValuesAsText("host")).containsOnly(Endpoints.HOST);
        assertThat(Set.copyOf(events.findValuesAsText("node"))).hasSize(3);
        await().atMost(TestCluster.PATIENCE)
                .untilAsserted(() -> assertThat(
                                ops("c").json("queues/%2F/events/messages").toString())
                        .contains("audited-a", "audited-b", "audited-c"));
    }

    @Test
    void aUserOfTheDirectoryHasTheirGroupsRightsThroughEveryNode() throws Exception {
        Prerequisite.require(directory != null, OpenLdap.ABSENT);
        ops("a").must("PUT", "queues/%2F/orders", "{'durable': true}");
        String token = ManagementApiClient.parse(
                        new ManagementApiClient(cluster.node("a").endpoints, "bob", OpenLdap.PASSWORD)
                                .must("POST", "session", ""))
                .path("token")
                .asText();

        for (TestCluster.Node node : cluster.nodes()) {
            try (Connection bob = new ManagementApiClient(node.endpoints, "bob", OpenLdap.PASSWORD)
                    .rabbit()
                    .newConnection()) {
                Channel channel = bob.createChannel();
                assertThat(channel.queuePurge("orders").getMessageCount()).isZero();
                assertThatThrownBy(() -> channel.queueDelete("orders"))
                        .hasStackTraceContaining("refused for user 'bob'");
            }
            assertThat(node.api
                            .asBearer(token, "DELETE", "queues/%2F/orders/contents")
                            .statusCode())
                    .isEqualTo(204);
            assertThat(node.api.asBearer(token, "DELETE", "queues/%2F/orders").statusCode())
                    .isEqualTo(401);
        }
    }

    @Test
    void noNodeHasAGuest() throws Exception {
        for (TestCluster.Node node : cluster.nodes()) {
            assertThat(node.api.call("GET", "whoami", "").statusCode()).isEqualTo(401);
            assertThat(ops(node.name).json("users").findValuesAsText("name")).doesNotContain("guest");
        }
    }

    @Test
    void anAccountIdBelongsToOneVhostOnEveryNode() throws Exception {
        String chosen = "{'aws_account': '111122223333'}";
        ops("b").must("PUT", "vhosts/shop", chosen);

        assertThat(ops("c").call("PUT", "vhosts/other", chosen).body()).contains("belongs to vhost 'shop'");
        await().atMost(TestCluster.PATIENCE)
                .untilAsserted(() -> assertThat(ops("c").json("vhosts").findValuesAsText("aws_account"))
                        .containsExactlyInAnyOrder("123456789012", "111122223333"));
        ops("b").must("DELETE", "vhosts/shop", "");
        awaitSettled();
    }

    @Test
    void aLogoutHoldsOnEveryNodeAlsoOnOneThatMissedIt() throws Exception {
        String ended = logIn("a");
        String kept = logIn("a");
        assertThat(whoami("c", ended)).isEqualTo(200);
        cluster.node("c").stop();

        await().atMost(TestCluster.PATIENCE).until(() -> logOut("b", ended) == 204);

        assertThat(List.of(whoami("a", ended), whoami("b", ended))).containsOnly(401);
        cluster.isolate(cluster.node("c"));
        cluster.node("c").start();
        assertThat(whoami("c", ended)).isEqualTo(503);
        assertThat(whoami("c", logIn("c"))).isEqualTo(200);

        cluster.mend();
        await().atMost(TestCluster.PATIENCE).until(() -> whoami("c", kept) == 200);
        assertThat(whoami("c", ended)).isEqualTo(401);
        awaitSettled();
    }

    @Test
    void twoAdministratorsWhoDemoteThemselvesAtDifferentNodesLeaveOne() throws Exception {
        ops("a").must("PUT", "users/second", "{'password': '" + PASSWORD + "', 'tags': 'administrator'}");
        List<ManagementApiClient> both =
                List.of(ops("a"), new ManagementApiClient(cluster.node("b").endpoints, "second", PASSWORD));
        List<Callable<Integer>> demotions = new ArrayList<>();
        for (ManagementApiClient each : both) {
            each.json("whoami");
            demotions.add(() ->
                    each.call("PUT", "users/" + each.user(), "{'tags': ''}").statusCode());
        }

        ExecutorService threads = Executors.newFixedThreadPool(2);
        List<Integer> statuses = new ArrayList<>();
        for (Future<Integer> status : threads.invokeAll(demotions)) {
            statuses.add(status.get());
        }
        threads.shutdown();

        assertThat(statuses).containsExactlyInAnyOrder(204, 400);
        both.get(statuses.indexOf(400)).must("PUT", "users/ops", "{'tags': 'administrator'}");
        await().until(() -> ops("a").call("DELETE", "users/second", "").statusCode() == 204);
    }

    @Test
    void theCommandLineTellsWhyTheOnlyAdministratorStays() throws Exception {
        CliRunner.Result result = new CliRunner(cluster.node("c").endpoints)
                .run("", "users delete ops --user ops --password " + PASSWORD);

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.errors()).contains("without 'ops' no administrator could log in");
    }
}

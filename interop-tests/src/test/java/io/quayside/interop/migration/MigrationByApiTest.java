package io.quayside.interop.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.rabbitmq.client.Channel;
import io.quayside.interop.bridge.BridgeCase;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.MigrationRuns;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.RealRabbitMq;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The steps as the server runs them. The other tests of this package cover what the steps do. */
@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class MigrationByApiTest extends MigrationCase {
    private static final String SECRET = "never-shown";

    MigrationByApiTest() {
        super(RealRabbitMq.endpoints());
    }

    private String settings(String from, String more) {
        return "{'from': '%s', 'user': 'guest', 'password': 'guest', 'vhost': '%s' %s}".formatted(from, vhost, more);
    }

    private MigrationRuns runs(String moreSettings) {
        return new MigrationRuns(management, settings(old.url(), moreSettings));
    }

    @Test
    void theServerPlansStartsAndFinishesAsTheCommandDoes() throws Exception {
        BridgeCase.publishAll(channel(rabbit), "orders", "order.placed", BridgeCase.numbers(300));
        ObjectNode planned = (ObjectNode) runs("").report("plan");
        ObjectNode byCommand = (ObjectNode) ManagementApiClient.parse(migrate("plan --json"));

        assertThat(planned.path("queues").findValuesAsText("name")).containsExactly("billing", "eu.shipping");
        assertThat(planned.<JsonNode>without("queues")).isEqualTo(byCommand.without("queues"));
        assertThat(Files.readAllLines(QuaysideJar.LOG))
                .as("the rehearsal is not audited as a change")
                .noneMatch(line -> line.contains("queue.created") && line.contains(vhost));

        assertThat(runs("").report("start").at("/shared_queues/" + vhost).asInt())
                .isEqualTo(2);
        assertThat(runs("").report("finish").findValuesAsText("moved")).containsExactly("300", "300");

        assertThat(BridgeCase.bodies(BridgeCase.take(channel(quayside), "billing", 300)))
                .isEqualTo(BridgeCase.numbers(300));
        assertRabbitIsAsItWas();
        JsonNode latest = management.json("migration/runs").get(0);
        assertThat(latest.path("moved").asInt()).isEqualTo(600);
        assertThat(latest.has("report")).isFalse();
        assertThat(management.json("audit?name=migration.step.ended").findValuesAsText("step"))
                .containsExactly("finish", "start", "plan");
        assertThat(management.json("audit?name=queue.created").findValuesAsText("user"))
                .contains("guest");
    }

    @Test
    void aStepEndsWhenItIsStoppedOrItsUserIsDemotedAndAbortSendsTheMessagesBack() throws Exception {
        MigrationRuns runs = runs("");
        runs.report("start");
        BridgeCase.publishAll(channel(quayside), "", "billing", BridgeCase.numbers(50));
        // Abort waits some seconds for this consumer to leave.
        channel(quayside).basicConsume("eu.shipping", true, (tag, delivery) -> {}, tag -> {});

        String stopped = runs.begin("abort");
        HttpResponse<String> second = management.call("POST", "migration/plan", runs.settings());
        assertThat(second.statusCode()).isEqualTo(409);
        assertThat(second.body()).contains("user 'guest' is running the step abort");
        management.must("DELETE", stopped, "");
        assertThat(runs.awaitEnd(stopped).path("state").asText()).isEqualTo("stopped");

        management.must("PUT", "users/ann", "{'password': 'p', 'tags': 'administrator'}");
        ManagementApiClient ann = new ManagementApiClient(quayside, "ann", "p");
        String demoted = new MigrationRuns(ann, runs.settings()).begin("abort");
        management.must("PUT", "users/ann", "{'tags': 'monitoring'}");
        assertThat(runs.awaitEnd(demoted).path("error").asText())
                .startsWith("Quayside no longer lets user 'ann' do this");
        for (String route :
                new String[] {"POST migration/start", "GET migration/runs", "GET " + demoted, "DELETE " + demoted}) {
            String[] parts = route.split(" ", 2);
            assertThat(ann.call(parts[0], parts[1], "").statusCode()).as(route).isEqualTo(401);
        }
        assertThat(management.call("GET", stopped, "").statusCode()).isEqualTo(404);

        assertThat(runs(", 'force': true").report("abort").findValuesAsText("moved"))
                .containsExactly("50", "0");
        Channel there = channel(rabbit);
        assertThat(BridgeCase.bodies(BridgeCase.take(there, "billing", 50))).isEqualTo(BridgeCase.numbers(50));
        assertRabbitIsAsItWas();
    }

    @Test
    void mistakesAndOversizedAnswersAreExplainedWithoutSecrets() throws Exception {
        String aws = "'from': 'aws:eu-west-1', 'aws-access-key': 'k', 'aws-secret-key': '" + SECRET + "'";
        String loopback = aws + ", 'aws-endpoint': '" + old.url() + "'";
        for (Map.Entry<String, String> mistake : Map.of(
                        "{}",
                        "'from' is missing",
                        "{'from': '" + old.url() + "'}",
                        "'user' is missing",
                        settings(old.url() + "/" + SECRET + "@127.0.0.1", ""),
                        "'from' must be RabbitMQ's management port",
                        settings(old.url(), ", 'force': true"),
                        "'force' is for finish and abort",
                        settings(old.url(), ", 'vhosts': ['a']"),
                        "the nearest is 'vhost'",
                        settings(old.url(), ", 'from-amqp': 'amqp://u:" + SECRET + "@127.0.0.1'"),
                        "--from-amqp must be like",
                        "{" + aws + ", 'aws-endpoint': 'http://u:" + SECRET + "@127.0.0.1'}",
                        "--aws-endpoint must be like",
                        "{" + loopback + ", 'wait': 5}",
                        "'wait' is for finish and abort",
                        "{" + loopback + ", 'vhost': ['a', 'b']}",
                        "moves into one 'vhost'")
                .entrySet()) {
            HttpResponse<String> answer = management.call("POST", "migration/start", mistake.getKey());
            assertThat(answer.statusCode()).as(mistake.getKey()).isEqualTo(400);
            assertThat(answer.body()).contains(mistake.getValue()).doesNotContain(SECRET);
        }

        String wrongLogin = "{'from': '" + old.url().replace("//", "//guest:" + SECRET + "@") + "'}";
        assertThat(new MigrationRuns(management, wrongLogin).error("plan"))
                .isEqualTo("the login of user 'guest' was refused at " + old.url());
        assertThat(management.must("GET", "migration/runs", "") + management.must("GET", "audit", ""))
                .contains("migration.step.ended", old.url())
                .doesNotContain(SECRET);

        try (EditedManagementApi large = new EditedManagementApi(old, (path, json) -> {
            if (path.equals("definitions")) {
                ((ObjectNode) json).put("padding", "x".repeat(1 << 20));
            }
        })) {
            assertThat(new MigrationRuns(management, settings(large.url(), "")).error("start"))
                    .contains("need more memory than the budget 'management' has");
        }
        assertThat(management.json("vhosts").findValuesAsText("name")).doesNotContain(vhost);
        await().untilAsserted(() -> assertThat(management.anonymous("/metrics").body())
                .containsPattern("quayside_memory_used_bytes\\{budget=\"management\"} \\d{1,3}\\.0\n"));
    }
}

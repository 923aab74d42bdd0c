package io.quayside.interop.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import io.quayside.bench.brokers.LocalRabbitMq;
import io.quayside.examples.Endpoints;
import io.quayside.interop.bridge.BridgeCase;
import io.quayside.interop.fixtures.Prerequisite;
import io.quayside.interop.fixtures.RealRabbitMq;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;

/** On a RabbitMQ of two nodes whose statistics are off. */
@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class MigrationOfUnknownCountsTest extends MigrationCase {
    private static final String NO_STATISTICS =
            " -rabbitmq_management disable_management_stats true -rabbitmq_management_agent disable_metrics_collector true";
    private static final Map<String, Object> QUORUM = Map.of("x-queue-type", "quorum");

    /** The test that kills a node must have the nodes to itself. */
    private static final String NODES = "nodes";

    private static List<LocalRabbitMq> nodes = List.of();

    MigrationOfUnknownCountsTest() {
        super(nodes.get(0).endpoints());
    }

    @BeforeAll
    static void startNodes() throws IOException {
        Prerequisite.require(
                LocalRabbitMq.script().isPresent(), "To kill a RabbitMQ, rabbitmq-server must be installed");
        nodes = LocalRabbitMq.cluster(List.of("first", "second"), RealRabbitMq.PROMPT_TIMEOUTS + NO_STATISTICS);
    }

    @AfterAll
    static void stopNodes() throws Exception {
        try {
            deleteVhosts();
        } finally {
            nodes.forEach(LocalRabbitMq::close);
        }
    }

    private String withPort(String step) {
        return step + " --from-amqp amqp://127.0.0.1:" + rabbit.amqpPort();
    }

    private JsonNode awaitStatus(Predicate<JsonNode> condition) {
        return await().atMost(BridgeCase.PATIENCE)
                .until(() -> management.json("bridges/" + vhost + "/migration"), condition);
    }

    @Test
    @ResourceLock(value = NODES, mode = ResourceAccessMode.READ)
    void everyStepWorksWithoutStatistics() throws Exception {
        Channel there = channel(rabbit);
        BridgeCase.publishAll(there, "", "eu.shipping", BridgeCase.numbers(3));
        assertThat(refusal("start")).contains("statistics are off", "--from-amqp");
        assertThat(migrate(withPort("plan"))).containsPattern("eu.shipping +3 +unknown");
        migrate(withPort("start"));
        awaitStatus(status -> status.path("backlog").asInt() == 3);

        BridgeCase.publishAll(channel(quayside), "", "billing", List.of("for a client that polls"));
        BridgeCase.take(there, "billing", 1);
        String consumer = there.basicConsume("billing", true, (tag, delivery) -> {}, tag -> {});
        assertThat(refusal("finish")).contains("still has consumers", "billing").doesNotContain("eu.shipping");
        there.basicCancel(consumer);
        assertThat(migrate("finish"))
                .containsPattern("eu.shipping +3 +3 +0 +0 +0")
                .contains("still has", "Finished");

        assertThat(migrate(withPort("abort"))).containsPattern("eu.shipping +3 +3 +0 +0 +0");
        assertThat(there.messageCount("eu.shipping")).isEqualTo(3);
    }

    @Test
    @ResourceLock(value = NODES, mode = ResourceAccessMode.READ)
    void aForcedFinishMovesAQueueThatWasMadeSinceTheStart() throws Exception {
        migrate(withPort("start"));
        Channel there = channel(rabbit);
        there.queueDeclare("latecomer", true, false, false, null);
        BridgeCase.publishAll(there, "", "latecomer", List.of("late"));

        assertThat(migrate("finish --force")).containsPattern("latecomer +1 +1 +0 +0 +0");

        assertThat(BridgeCase.bodies(BridgeCase.take(channel(quayside), "latecomer", 1)))
                .containsExactly("late");
    }

    @Test
    @ResourceLock(value = NODES, mode = ResourceAccessMode.READ)
    void limitsThatPoliciesSetAreKnownWithoutStatistics() throws Exception {
        old.must("PUT", "policies/" + vhost + "/p", "{'pattern': '^billing$', 'definition': {'delivery-limit': 1}}");
        assertThat(refusal(withPort("start"))).contains("'billing'", "give it a dead-letter-exchange");

        old.must("PUT", "policies/" + vhost + "/p", "{'pattern': '^eu', 'definition': {'max-length-bytes': 100}}");
        migrate(withPort("start"));
        management.must("POST", "bridges/" + vhost + "/migration/pause", "");
        for (Endpoints side : List.of(rabbit, quayside)) {
            BridgeCase.publishAll(channel(side), "", "eu.shipping", List.of("x".repeat(60)));
        }
        assertThat(refusal("finish")).contains("does not report the size of queue 'eu.shipping'");
    }

    @Test
    @ResourceLock(NODES)
    void aQueueWhoseNodeIsDownOrThatHasNoLeaderIsNotTakenForEmpty() throws Exception {
        Channel second = channel(nodes.get(1).endpoints());
        second.queueDeclare("stranded", true, false, false, null);
        second.queueDeclare("leaderless", true, false, false, QUORUM);
        BridgeCase.publishAll(second, "", "stranded", List.of("a"));
        BridgeCase.publishAll(second, "", "leaderless", List.of("b"));
        migrate(withPort("start"));

        nodes.get(1).kill();
        try {
            JsonNode status = awaitStatus(now -> now.path("last_error").asText().contains("cannot be counted"));
            assertThat(status.path("state").asText()).isEqualTo("retrying");
            assertThat(status.path("backlog").isNull()).isTrue();
            awaitStatus(now -> now.path("queues")
                    .valueStream()
                    .filter(queue -> queue.path("ready_there").isNull())
                    .map(queue -> queue.path("name").asText())
                    .toList()
                    .containsAll(List.of("stranded", "leaderless")));
            assertThat(refusal("plan")).containsPattern("stranded +unknown").containsPattern("leaderless +unknown");
            for (String step : List.of("finish", "finish --force", "abort --force")) {
                assertThat(refusal(step))
                        .containsPattern("'stranded'.* cannot be counted")
                        .containsPattern("'leaderless'.* cannot be counted");
            }
        } finally {
            nodes.get(1).start();
        }

        awaitStatus(now -> now.path("state").asText().equals("running"));
        assertThat(migrate("finish"))
                .containsPattern("stranded +1 +1 +\\d +0 +0")
                .containsPattern("leaderless +1 +1 +\\d +0 +0");
    }
}

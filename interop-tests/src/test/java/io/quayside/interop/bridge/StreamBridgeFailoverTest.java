package io.quayside.interop.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.RealRabbitMq;
import io.quayside.interop.fixtures.TestCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
@Tag("heavy")
class StreamBridgeFailoverTest {
    @Test
    void aNewLeaderResumesAtTheStoredOffset() throws Exception {
        String name = QuaysideJar.uniqueName();
        Endpoints rabbit = RealRabbitMq.endpoints();
        try (TestCluster cluster = new TestCluster("a", "b", "c");
                Connection connection = rabbit.rabbit().newConnection()) {
            Channel there = connection.createChannel();
            there.queueDeclare(name, true, false, false, Map.of("x-queue-type", "stream"));
            BridgeCase.publishAll(there, "", name, List.of("before"));
            cluster.start();
            cluster.awaitSettled();
            TestCluster.Node leader = cluster.leaderOf("/");
            TestCluster.Node other = cluster.others(leader).get(0);
            other.api.must(
                    "PUT",
                    "bridges/%2F/b",
                    "{'from': {'rabbitmq': 'amqp://127.0.0.1:%d', 'queue': '%s'}, 'to': {'queue': 'q', 'declare': true}}"
                            .formatted(rabbit.amqpPort(), name));
            await().atMost(BridgeCase.PATIENCE)
                    .until(() -> other.api.json("bridges/%2F/b").path("moved").asInt() == 1);
            // A pause returns once the offset is stored.
            other.api.must("POST", "bridges/%2F/b/pause", "");
            other.api.must("POST", "bridges/%2F/b/resume", "");

            leader.kill();
            BridgeCase.publishAll(there, "", name, List.of("after"));

            await().atMost(BridgeCase.PATIENCE)
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(ManagementApiClient.parse(other.api.must(
                                            "POST",
                                            "queues/%2F/q/get",
                                            "{'count': 9, 'ackmode': 'ack_requeue_true', 'encoding': 'auto'}"))
                                    .findValuesAsText("payload"))
                            .containsExactly("before", "after"));
        }
    }
}

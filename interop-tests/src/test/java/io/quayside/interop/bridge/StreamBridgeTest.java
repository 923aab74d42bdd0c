package io.quayside.interop.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.WebEndpoint;
import io.quayside.testsupport.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamBridgeTest extends RabbitBridgeCase {
    private static final Map<String, Object> STREAM = Map.of("x-queue-type", "stream");

    @Override
    Map<String, Object> argumentsThere() {
        return STREAM;
    }

    private String json(int port, String moreOfSource, String target) {
        return "{'from': {'rabbitmq': 'amqp://127.0.0.1:%d', 'queue': '%s'%s}, 'to': %s}"
                .formatted(port, name, moreOfSource, target.replace("NAME", name));
    }

    private String json() {
        return json(rabbit.amqpPort(), "", "{'queue': 'NAME', 'declare': true}");
    }

    private void append(String... bodies) throws Exception {
        publishAll(there, "", name, List.of(bodies));
    }

    private void assertNextAre(String... bodies) {
        assertThat(bodies(take(channel, name, bodies.length))).containsExactly(bodies);
    }

    private void tell(String command) throws Exception {
        management.must("POST", "bridges/%2F/" + name + "/" + command, "");
    }

    /** A channel that has published to a stream does not notice that it was made anew. */
    private void makeAnew(Map<String, Object> arguments) throws IOException {
        there.queueDelete(name);
        there = rabbitConnection.createChannel();
        there.queueDeclare(name, true, false, false, arguments);
    }

    @Test
    void itStartsWithTheBacklogAndResumesAfterAPauseAndALostLink() throws Exception {
        append("a", "b");
        try (Relay link = new Relay(rabbit.amqpPort())) {
            bridge("", json(link.port(), "", "{'queue': 'NAME'}"));
            assertNextAre("a", "b");
            awaitStatus("", "moved", 2);

            tell("pause");
            append("c");
            tell("resume");
            assertNextAre("c");
            awaitStatus("", "moved", 3);

            link.cut();
            append("d");
            link.mend();
            assertNextAre("d");

            bridge("", json());
            append("e");
            assertNextAre("e");
        }
    }

    @Test
    void theOffsetNeverPassesAMessageThatTheTargetHasNotConfirmed() throws Exception {
        append("a", "fails", "c");
        try (WebEndpoint endpoint = new WebEndpoint()) {
            endpoint.behaviour =
                    posted -> new WebEndpoint.Response(posted.body().contains("fails") ? 500 : 200, "");
            bridge("", json(rabbit.amqpPort(), "", "{'http': '" + endpoint.url() + "'}, 'batch': 1"));
            awaitStatus("", "moved", 2);
            bridge("", json());
        }
        assertNextAre("fails", "c");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 5})
    void aStreamThatWasMadeAnewDuringAPauseIsReadFromItsBeginning(int length) throws Exception {
        append("a", "b", "c");
        bridge("", json());
        assertNextAre("a", "b", "c");
        tell("pause");
        makeAnew(STREAM);
        publishAll(there, "", name, numbers(length));

        tell("resume");
        awaitStatus("", "state", "running");
        append("last");

        assertThat(bodies(take(channel, name, length))).isEqualTo(numbers(length));
        assertNextAre("last");
    }

    @Test
    void aStreamThatIsDeletedIsAwaitedAndNotReplacedByAQueue() throws Exception {
        append("same");
        bridge("", json(rabbit.amqpPort(), ", 'declare': true", "{'queue': 'NAME'}"));
        awaitStatus("", "moved", 1);
        there.queueDelete(name);
        await().atMost(PATIENCE)
                .until(() -> management.must("GET", "bridges/%2F/" + name, "").contains("no queue"));

        there = rabbitConnection.createChannel();
        there.queueDeclare(name, true, false, false, STREAM);
        append("same");

        assertNextAre("same", "same");
    }

    @Test
    void whatRetentionRemovedDuringAPauseIsReportedAndTheRestArrives() throws Exception {
        makeAnew(Map.of("x-queue-type", "stream", "x-max-length-bytes", 2000, "x-stream-max-segment-size-bytes", 1000));
        append("a");
        bridge("", json());
        assertNextAre("a");
        tell("pause");
        for (int i = 0; i < 20; i++) {
            append("x".repeat(1000));
        }
        append("last");
        await().until(() -> oldestOffset() > 1);

        tell("resume");

        await().atMost(PATIENCE).until(() -> bodies(take(channel, name, 1)).contains("last"));
        assertThat(management.json("bridges/%2F/" + name).path("last_error").asText())
                .contains("retention removed offsets 1 to ");
    }

    private long oldestOffset() throws Exception {
        try (Channel reader = rabbitConnection.createChannel()) {
            CompletableFuture<Object> first = new CompletableFuture<>();
            reader.basicQos(1);
            reader.basicConsume(
                    name,
                    false,
                    Map.of("x-stream-offset", "first"),
                    (tag, delivery) ->
                            first.complete(delivery.getProperties().getHeaders().get("x-stream-offset")),
                    tag -> {});
            return (Long) first.get();
        }
    }

    @Test
    void aBridgeThatIsMadeAgainOrGivenAnotherSourceStartsAfresh() throws Exception {
        append("a", "b");
        bridge("", json());
        assertNextAre("a", "b");
        deleteBridges();
        bridge("", json());
        assertNextAre("a", "b");

        String other = name + "-other";
        there.queueDeclare(other, true, false, false, STREAM);
        publishAll(there, "", other, List.of("a", "b"));
        bridge("", json().replaceFirst(name, other));
        assertNextAre("a", "b");
    }

    @Test
    void aShovelStartsAtItsStatedOffsetOnlyOnce() throws Exception {
        append("a", "b");
        management.must(
                "PUT",
                "parameters/shovel/%2F/" + name,
                "{'value': {'src-uri': 'amqp://127.0.0.1:%d', 'src-queue': '%s', 'src-consumer-args': {'x-stream-offset': 1}, 'dest-uri': 'amqp://', 'dest-queue': '%<s'}}"
                        .formatted(rabbit.amqpPort(), name));
        assertNextAre("b");
        tell("pause");
        append("c");
        tell("resume");
        assertNextAre("c");
    }

    @Test
    void anOffsetForAQueueThatIsNoStreamIsRefused() throws Exception {
        makeAnew(Map.of());
        bridge("", json(rabbit.amqpPort(), ", 'offset': 3", "{'queue': 'NAME'}"));
        assertThat(awaitStatus("", "state", "retrying").path("last_error").asText())
                .contains("'offset' is for a stream");
    }

    @Test
    void theOffsetAndTheMessagesBeforeItOutliveAKill(@TempDir Path data) throws Exception {
        there.basicPublish("", name, null, "transient".getBytes(UTF_8));
        try (Server first = QuaysideJar.start(List.of(), "--data-dir=" + data)) {
            new ManagementApiClient(first.endpoints(), "guest", "guest").must("PUT", "bridges/%2F/b", json());
            await().atMost(PATIENCE).until(() -> Files.exists(data.resolve("documents/stream-positions")));
            first.kill();
        }
        append("later");
        try (Server second = QuaysideJar.start(List.of(), "--data-dir=" + data);
                Connection connection = second.endpoints().rabbit().newConnection()) {
            assertThat(bodies(take(connection.createChannel(), name, 2))).containsExactly("transient", "later");
        }
    }
}

package io.quayside.interop.crossprotocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.JmsProvider;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.SharedServerCase;
import io.quayside.jms.QuaysideConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sqs.model.Message;

/** A RabbitMQ producer's messages, read again by SQS and JMS consumers. */
class ReplayTest extends SharedServerCase {
    private final CliRunner cli = new CliRunner(server);

    private void publishOrders(String exchange, String key) throws Exception {
        for (String region : List.of("eu", "us", "eu")) {
            publish(exchange, key, headers(Map.of("region", region)).contentType("text/plain"), "order from " + region);
        }
    }

    private void declareStreamWithPosition() throws Exception {
        channel.queueDeclare(name + "-log", true, false, false, Map.of("x-queue-type", "stream"));
        publishOrders("", name + "-log");
        management.must(
                "PUT",
                "queues/%2F/" + name,
                "{'durable': true, 'arguments': {'x-stream-source': '" + name + "-log', 'x-stream-offset': 'first'}}");
    }

    @Test
    void anArchiveIsReplayedToAnSqsQueueFromTheCommandLine() throws Exception {
        channel.exchangeDeclare(name, "topic", true);
        String url = aws.createQueue(name + "-again");
        assertThat(cli.run("", "replay " + name + " --since 1h --to " + name + "-again")
                        .errors())
                .contains("has no archive", "archive-max-age");
        govern("{'archive-max-age': '7D'}");
        publishOrders(name, "order.paid");

        CliRunner.Result replay =
                cli.run("", "replay " + name + " --since 2020-01-01 --selector region='eu' --to " + name + "-again");

        assertThat(replay.code()).as(replay.errors()).isZero();
        assertThat(replay.output()).contains("Replayed 2 messages");
        assertThat(replay.errors()).containsPattern("goes on .* replays cancel [0-9a-f-]{36}");
        assertThat(cli.must("exchanges")).containsPattern(name + " +topic .* 3 +\\d{4}-\\S+Z");
        assertThat(aws.receive(url, 0)).hasSize(2).allSatisfy(message -> {
            assertThat(message.body()).isEqualTo("order from eu");
            assertThat(message.messageAttributes().get("x-replayed").stringValue())
                    .isEqualTo("true");
        });
        assertThat(management
                        .json("exchanges/%2F/" + name)
                        .at("/archive/messages")
                        .asInt())
                .isEqualTo(3);
        assertThat(management.anonymous("/metrics").body())
                .containsPattern("quayside_archive_messages\\{exchange=\"" + name + "\".*} 3");
    }

    @Test
    void aMistakeInAReplayIsReportedAsItWasTyped() throws Exception {
        CliRunner.Result rate = cli.run("", "replay amq.topic --to any --since 1h --rate -1");
        assertThat(rate.code()).isEqualTo(2);
        assertThat(rate.errors()).contains("--rate");

        Process time = cli.command("replay", "amq.topic", "--to", "any", "--since", "last night")
                .start();
        assertThat(time.getErrorStream()).asString(UTF_8).contains("7D", "not 'last night'");

        Process exchange = cli.command("replay", name, "--to", "any", "--since", "2020-01-31 22:00+01:00")
                .start();
        assertThat(exchange.getErrorStream()).asString(UTF_8).contains("no exchange '" + name + "'");
    }

    @Test
    void anSqsConsumerReadsAStreamByItsPositionAndIsMovedBack() throws Exception {
        declareStreamWithPosition();
        assertThat(cli.must("queues --name " + name)).containsPattern(name + "-log +3 .* stream ");
        String url = aws.urlOf(name);
        List<Message> received = aws.receive(url, 5);
        assertThat(received)
                .map(each -> each.messageAttributes().get("x-stream-offset").stringValue())
                .containsExactly("0", "1", "2");
        received.forEach(each -> aws.delete(url, each));
        assertThat(aws.bodies(url)).isEmpty();

        cli.must("queues seek " + name + " 1");

        assertThat(aws.receive(url, 5)).map(Message::body).containsExactly("order from us", "order from eu");
        assertThat(AwsClients.error(() -> aws.receive(aws.urlOf(name + "-log"), 0)))
                .contains("x-stream-source");
    }

    @Test
    void aJmsConsumerReadsAStreamByItsPositionAndARollbackReturnsItsMessage() throws Exception {
        declareStreamWithPosition();
        try (JMSContext context = new QuaysideConnectionFactory(JmsProvider.url(server.amqpPort()))
                .createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSConsumer consumer = context.createConsumer(context.createQueue(name), "region = 'us'");
            assertThat(consumer.receiveBody(String.class, 30_000)).isEqualTo("order from us");
            context.rollback();

            assertThat(consumer.receive(30_000).getJMSRedelivered()).isTrue();
        }
    }

    @Test
    void theApiSearchesAStreamFromAnOffset() throws Exception {
        declareStreamWithPosition();

        JsonNode found = management
                .json("queues/%2F/" + name + "-log/messages?offset=1&text=eu")
                .path("items");

        assertThat(found)
                .singleElement()
                .satisfies(each -> assertThat(each.path("offset").asInt()).isEqualTo(2));
        assertThat(management
                        .json("queues/%2F/" + name + "-log")
                        .path("messages")
                        .asInt())
                .isEqualTo(3);
    }

    @Test
    void neitherAReplayNorAPositionGivesAUserWhatTheyMayNotRead() throws Exception {
        declareStreamWithPosition();
        channel.exchangeDeclare(name + "-events", "topic", true);
        govern("{'archive-max-age': '7D'}");
        management.must("PUT", "users/" + name, "{'password': 'secret', 'tags': 'management'}");
        management.must(
                "PUT", "permissions/%2F/" + name, "{'configure': '.*', 'write': '.*', 'read': '^" + name + "(-2)?$'}");
        ManagementApiClient user = new ManagementApiClient(server, name, "secret");
        String replay = "{'%s': '" + name + "-%s', 'destination': '" + name + "', 'since': 'first'}";

        assertThat(List.of(
                        user.call("POST", "replays/%2F", replay.formatted("exchange", "events")),
                        user.call("POST", "replays/%2F", replay.formatted("stream", "log")),
                        user.call("POST", "queues/%2F/" + name + "/position", "{'to': 'first'}"),
                        user.call(
                                "PUT",
                                "queues/%2F/" + name + "-2",
                                "{'arguments': {'x-stream-source': '" + name + "-log'}}")))
                .allSatisfy(response -> assertThat(response.body()).contains("read access to"));

        management.must("PUT", "permissions/%2F/" + name, "{'configure': '.*', 'write': '.*', 'read': '.*'}");
        management.must(
                "PUT",
                "topic-permissions/%2F/" + name,
                "{'exchange': '" + name + "-events', 'write': '', 'read': '^eu'}");
        assertThat(user.call("POST", "replays/%2F", replay.formatted("exchange", "events"))
                        .body())
                .contains("topic '#'");
        management.must("DELETE", "users/" + name, "");
    }
}

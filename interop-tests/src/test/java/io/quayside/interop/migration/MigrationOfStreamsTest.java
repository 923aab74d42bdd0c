package io.quayside.interop.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.RealRabbitMq;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class MigrationOfStreamsTest extends MigrationCase {
    private static final Map<String, Object> STREAM = Map.of("x-queue-type", "stream", "x-max-age", "7D");

    MigrationOfStreamsTest() {
        super(RealRabbitMq.endpoints());
    }

    @Test
    @SuppressWarnings("JavaUtilDate") // RabbitMQ's client takes no other type for a timestamp.
    void bothBrokersHaveOneLogWhileProducersMove() throws Exception {
        Channel there = channel(rabbit);
        there.queueDeclare("log", true, false, false, STREAM);
        there.queueBind("log", "orders", "#");
        publish(there, "log", "old", 300);
        long second = Instant.now().getEpochSecond() + 1;
        await().until(() -> Instant.now().getEpochSecond() >= second);
        publish(there, "log", "new", 300);
        load.produceAt(rabbit);
        Queue<Delivery> onRabbit = read(rabbit, "log", "first");
        // Messages that are copied at once get the time of the copy.
        await().until(() -> Instant.now().getEpochSecond() > second);

        migrate("start");
        Queue<Delivery> onQuayside = read(quayside, "log", "first");
        load.awaitMoreConfirmed(100);
        management.must("POST", "bridges/" + vhost + "/migration/pause", "");
        load.produceAt(quayside);
        load.awaitMoreConfirmed(100);
        management.must("POST", "bridges/" + vhost + "/migration/resume", "");
        int confirmed = 600 + load.confirmed() + 100;
        await().until(() -> onRabbit.size() >= confirmed && onQuayside.size() >= confirmed);

        assertThat(lines(onQuayside).subList(0, confirmed))
                .isEqualTo(lines(onRabbit).subList(0, confirmed));
        assertThat(first(onQuayside).getProperties()).isEqualTo(first(onRabbit).getProperties());
        assertThat(body(first(read(quayside, "log", Date.from(Instant.ofEpochSecond(second))))))
                .isEqualTo("new0");

        closeConnectionsTo(rabbit);
        assertThat(migrate("finish")).contains("RabbitMQ keeps its copy", "Finished");
        load.awaitMoreConfirmed(50);
        load.stopProducing();

        await().until(() -> onQuayside.size() >= 600 + load.confirmed());
        assertThat(onQuayside.stream().skip(600))
                .allMatch(delivery -> delivery.getEnvelope().getExchange().equals("orders"))
                .map(delivery -> Integer.valueOf(body(delivery)))
                .containsExactlyElementsOf(
                        IntStream.range(0, load.confirmed()).boxed().toList());
        assertRabbitIsAsItWas();
    }

    @Test
    void aStreamThatIsMadeAnewAndGrowsLongerDuringAPauseIsCopiedWhole() throws Exception {
        Channel there = channel(rabbit);
        there.queueDeclare("log", true, false, false, STREAM);
        publish(there, "log", "a", 2);
        migrate("start");
        Queue<Delivery> onQuayside = read(quayside, "log", "first");
        await().until(() -> onQuayside.size() == 2);

        management.must("POST", "bridges/" + vhost + "/migration/pause", "");
        there.queueDelete("log");
        there.queueDeclare("log", true, false, false, STREAM);
        publish(there, "log", "b", 3);
        management.must("POST", "bridges/" + vhost + "/migration/resume", "");

        await().untilAsserted(() ->
                assertThat(onQuayside).map(delivery -> body(delivery)).containsExactly("a0", "a1", "b0", "b1", "b2"));
    }

    @Test
    void anAbortSendsWhatOnlyQuaysideHas() throws Exception {
        channel(rabbit).queueDeclare("log", true, false, false, STREAM);
        publish(channel(rabbit), "log", "a", 2);
        migrate("start");
        Channel here = channel(quayside);
        here.queueDeclare("made-here", true, false, false, STREAM);
        publish(here, "made-here", "m", 1);
        assertThat(body(first(read(rabbit, "made-here", "first")))).isEqualTo("m0");
        // This ends the mirroring as finish does, without its wait for quiet.
        management.must("DELETE", "bridges/" + vhost + "/migration", "");
        publish(here, "log", "b", 2);
        Queue<Delivery> onQuayside = read(quayside, "log", "first");
        await().until(() -> onQuayside.size() == 4);
        closeConnectionsTo(quayside);

        assertThat(migrate("abort")).contains("Aborted");

        publish(channel(rabbit), "log", "end", 1);
        Queue<Delivery> onRabbit = read(rabbit, "log", "first");
        await().untilAsserted(() ->
                assertThat(onRabbit).map(MigrationOfStreamsTest::body).containsExactly("a0", "a1", "b0", "b1", "end0"));
        assertRabbitIsAsItWas();
    }

    private static void publish(Channel channel, String stream, String prefix, int count) throws Exception {
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .contentType("text/plain")
                .messageId(prefix)
                .headers(Map.of("region", "eu"))
                .build();
        channel.confirmSelect();
        for (int i = 0; i < count; i++) {
            channel.basicPublish("", stream, properties, (prefix + i).getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie(10_000);
    }

    private Queue<Delivery> read(Endpoints at, String stream, Object from) throws Exception {
        Queue<Delivery> read = new ConcurrentLinkedQueue<>();
        Channel channel = channel(at);
        channel.basicQos(1000);
        channel.basicConsume(
                stream,
                false,
                Map.of("x-stream-offset", from),
                (tag, delivery) -> {
                    read.add(delivery);
                    channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
                },
                tag -> {});
        return read;
    }

    private static Delivery first(Queue<Delivery> read) {
        await().until(() -> !read.isEmpty());
        return read.element();
    }

    private static List<String> lines(Queue<Delivery> read) {
        return read.stream()
                .map(delivery -> delivery.getProperties().getHeaders().get("x-stream-offset") + " "
                        + delivery.getEnvelope().getRoutingKey() + " " + body(delivery))
                .toList();
    }

    private static String body(Delivery delivery) {
        return new String(delivery.getBody(), UTF_8);
    }
}

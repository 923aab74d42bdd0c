package io.quayside.interop.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.amqp.AmqpException;
import com.rabbitmq.client.amqp.ByteCapacity;
import com.rabbitmq.client.amqp.Connection;
import com.rabbitmq.client.amqp.ConsumerBuilder;
import com.rabbitmq.client.amqp.ConsumerBuilder.StreamOffsetSpecification;
import com.rabbitmq.client.amqp.Environment;
import com.rabbitmq.client.amqp.Management;
import com.rabbitmq.client.amqp.Message;
import com.rabbitmq.client.amqp.Publisher;
import com.rabbitmq.client.amqp.impl.AmqpEnvironmentBuilder;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.AmqpServer;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.RabbitComparisonCase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.DistributionMode;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.ReceiverOptions;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Streams through RabbitMQ's own Java client for AMQP 1.0, which needs RabbitMQ 4. */
class Amqp10StreamsTest extends RabbitComparisonCase {
    private static final String OFFSET = "x-stream-offset";
    private static final String FILTER_VALUE = "x-stream-filter-value";

    private final Environment environment = new AmqpEnvironmentBuilder().build();
    private final String stream = QuaysideJar.uniqueName();
    private Connection client;
    private Management.QueueInfo declared;
    private Publisher publisher;

    @BeforeEach
    void declareStream() {
        assumeThat(versionIsAtLeast(4, 0)).isTrue();
        client = environment
                .connectionBuilder()
                .host(Endpoints.HOST)
                .port(server.port())
                .build();
        declared = client.management().queue(stream).maxLengthBytes(ByteCapacity.MB(10)).stream()
                .maxAge(Duration.ofHours(1))
                .maxSegmentSizeBytes(ByteCapacity.MB(1))
                .initialMemberCount(1)
                .queue()
                .declare();
        publisher = client.publisherBuilder().queue(stream).build();
    }

    @AfterEach
    void deleteStream() {
        if (declared != null) {
            client.management().queueDelete(stream);
        }
        environment.close();
    }

    private void send(String body, UnaryOperator<Message> change) throws Exception {
        BlockingQueue<Publisher.Status> status = new LinkedBlockingQueue<>();
        publisher.publish(
                change.apply(publisher.message(body.getBytes(UTF_8))), context -> status.add(context.status()));
        assertThat(next(status)).isEqualTo(Publisher.Status.ACCEPTED);
    }

    private void send(String... bodies) throws Exception {
        for (String body : bodies) {
            send(body, UnaryOperator.identity());
        }
    }

    /** Starts at the first message, unless the options say otherwise. */
    private BlockingQueue<Message> read(String from, Consumer<ConsumerBuilder.StreamOptions> options) {
        BlockingQueue<Message> inbox = new LinkedBlockingQueue<>();
        ConsumerBuilder builder = client.consumerBuilder()
                .queue(from)
                .initialCredits(2)
                .messageHandler((context, message) -> {
                    inbox.add(message);
                    context.accept();
                });
        options.accept(builder.stream().offset(StreamOffsetSpecification.FIRST));
        builder.build();
        return inbox;
    }

    private BlockingQueue<Message> read(Consumer<ConsumerBuilder.StreamOptions> options) {
        return read(stream, options);
    }

    /** The bodies before the message "end", which the reader must get too. */
    private static List<String> untilEnd(BlockingQueue<Message> inbox) throws InterruptedException {
        List<String> bodies = new ArrayList<>();
        for (String body = nextBody(inbox); !body.equals("end"); body = nextBody(inbox)) {
            bodies.add(body);
        }
        return bodies;
    }

    private static String nextBody(BlockingQueue<Message> inbox) throws InterruptedException {
        return new String(next(inbox).body(), UTF_8);
    }

    @Test
    void theManagementNodeDeclaresAStreamAndRefusesWhatItCannotDo() {
        assertThat(declared.type()).isEqualTo(Management.QueueType.STREAM);
        assertThat(declared.arguments()).containsEntry("x-max-age", "3600s");
        assertThatThrownBy(() -> client.management()
                        .queue(stream + "2")
                        .type(Management.QueueType.STREAM)
                        .deadLetterRoutingKey("k")
                        .declare())
                .hasMessageContainingAll("409", "x-dead-letter-routing-key");
        assertThatThrownBy(() -> client.management().queuePurge(stream)).isInstanceOf(AmqpException.class);
    }

    @Test
    void everyReaderStartsWhereItAsks() throws Exception {
        send("0", "1", "2");
        BlockingQueue<Message> fromNext = read(options -> options.offset(StreamOffsetSpecification.NEXT));
        BlockingQueue<Message> fromLast = read(options -> options.offset(StreamOffsetSpecification.LAST));
        assertThat(nextBody(fromLast)).isEqualTo("2");

        send("3", "end");

        assertThat(untilEnd(fromNext)).containsExactly("3");
        assertThat(untilEnd(read(options -> options.offset(2)))).containsExactly("2", "3");
        assertThat(untilEnd(read(options -> {}))).containsExactly("0", "1", "2", "3");
        assertThat(untilEnd(read(options -> options.offset("1h")))).hasSize(4);
        assertThat(untilEnd(read(options -> options.offset(Instant.now().minusSeconds(600)))))
                .hasSize(4);
    }

    @Test
    void theOffsetAndTheFilterValueAreAnnotationsWhicheverProtocolSentThem() throws Exception {
        send("1.0", message -> message.annotation(OFFSET, "mine").annotation(FILTER_VALUE, "eu"));
        publish("", stream, headers(Map.of(OFFSET, 99, FILTER_VALUE, "eu")), "0-9-1");

        BlockingQueue<Message> inbox = read(options -> options.filterValues("eu"));

        for (long offset = 0; offset < 2; offset++) {
            Message message = next(inbox);
            assertThat(message.annotation(OFFSET)).isEqualTo(offset);
            assertThat(message.annotation(FILTER_VALUE)).isEqualTo("eu");
            assertThat(message.hasProperty(OFFSET)).isFalse();
        }
    }

    @Test
    void filterValuesSelectMessages() throws Exception {
        for (String region : List.of("eu", "us", "asia")) {
            send(region, message -> message.annotation(FILTER_VALUE, region));
        }
        send("none");
        send("empty", message -> message.annotation(FILTER_VALUE, ""));
        send("end", message -> message.annotation(FILTER_VALUE, "us"));

        assertThat(untilEnd(read(options -> options.filterValues("us", "asia"))))
                .containsExactly("us", "asia");
        assertThat(untilEnd(read(options -> options.filterValues("us").filterMatchUnfiltered(true))))
                .containsExactly("us", "none", "empty");
    }

    @Test
    void propertyFiltersCompareValuesPrefixesAndSuffixes() throws Exception {
        assumeThat(versionIsAtLeast(4, 1)).isTrue();
        UUID id = UUID.randomUUID();
        send(
                "paid",
                message -> message.subject("order.paid")
                        .messageId(id)
                        .property("n", 1)
                        .property("tag", "&x"));
        send("sent", message -> message.subject("order.sent").creationTime(5000).property("n", 2.0));
        publish(
                "",
                stream,
                new AMQP.BasicProperties.Builder()
                        .correlationId("c-1")
                        .headers(Map.of("n", 2))
                        .build(),
                "0-9-1");
        send(
                "end",
                message -> message.subject("order.paid")
                        .messageId(id)
                        .creationTime(5000)
                        .correlationId("c-2")
                        .property("n", 2)
                        .property("tag", "&x"));

        assertThat(untilEnd(read(options -> options.filter().subject("&p:order."))))
                .containsExactly("paid", "sent");
        assertThat(untilEnd(read(options -> options.filter().subject("&s:paid").messageId(id))))
                .containsExactly("paid");
        assertThat(untilEnd(read(options -> options.filter().property("tag", "&&x"))))
                .containsExactly("paid");
        assertThat(untilEnd(read(options -> options.filter().property("n", 2L))))
                .containsExactly("sent", "0-9-1");
        assertThat(untilEnd(read(options -> options.filter().property("n", 2L).creationTime(5000))))
                .containsExactly("sent");
        assertThat(untilEnd(read(options -> options.filter().correlationId("&p:c-"))))
                .containsExactly("0-9-1");
        assertThatThrownBy(() -> read(options -> options.filter().subject("&x")))
                .isInstanceOf(AmqpException.class);
    }

    @Test
    void anSqlFilterSeesTheHeaderThePropertiesAndTheApplicationProperties() throws Exception {
        assumeThat(versionIsAtLeast(4, 2)).isTrue();
        send("urgent", message -> message.priority((byte) 9));
        send("small", message -> message.subject("order.paid").property("pallets", 1));
        publish("", stream, headers(Map.of("pallets", 3)), "large");
        send("end", message -> message.subject("the end"));

        assertThat(untilEnd(read(options ->
                        options.filter().sql("h.priority > 4 OR pallets % 10 >= 2 OR p.subject LIKE '%end'"))))
                .containsExactly("urgent", "large");
        assertThatThrownBy(() -> read(options -> options.filter().sql("TRUE TRUE")))
                .isInstanceOf(AmqpException.class);
    }

    @Test
    void aFilterThatCannotApplyIsRefusedWithItsReason() {
        assumeThat(server).as("RabbitMQ leaves such a filter out of its answer").isEqualTo(AmqpServer.QUAYSIDE);

        assertThatThrownBy(() -> read(options -> options.filter().sql("a = 1 and b = 2")))
                .hasStackTraceContaining("'and' is reserved");
        assertThatThrownBy(() -> read(options -> options.offset(-1))).hasStackTraceContaining("expected first, last");
        assertThatThrownBy(() -> read(queue, options -> {})).hasStackTraceContaining("it is not a stream");
        assertThatThrownBy(() -> read(queue, options -> options.filter().subject("a")))
                .hasStackTraceContaining("Use a JMS selector");
    }

    /** RabbitMQ's client neither drains nor shows the answer to its attach, so this uses the client that it is built on. */
    @Test
    void theAttachEchoesItsFiltersAndADrainEndsWithTheStream() throws Exception {
        send("0", "1", "2");
        String spec = "rabbitmq:stream-offset-spec";
        ReceiverOptions options = new ReceiverOptions().creditWindow(0);
        options.sourceOptions()
                .distributionMode(DistributionMode.COPY)
                .filters(Map.of(spec, new UnknownDescribedType(Symbol.valueOf(spec), 1L)));
        try (Client plain = Client.create()) {
            Receiver receiver = plain.connect(
                            Endpoints.HOST,
                            server.port(),
                            new ConnectionOptions().user("guest").password("guest"))
                    .openReceiver("/queues/" + stream, options);
            assertThat(receiver.source().filters()).containsOnlyKeys(spec);
            if (server == AmqpServer.QUAYSIDE) {
                assertThat(receiver.offeredCapabilities())
                        .containsExactly("AMQP_FILTEX_PROP_V1_0", "AMQP_FILTEX_SQL_V1_0");
            }

            receiver.addCredit(10);
            assertThat(receiver.receive().message().annotation(OFFSET)).isEqualTo(1L);
            receiver.drain().get();

            assertThat(receiver.queuedDeliveries()).isOne();
            send("3");
            receiver.addCredit(1);
            assertThat(receiver.receive().message().annotation(OFFSET)).isEqualTo(2L);
            assertThat(receiver.receive().message().annotation(OFFSET)).isEqualTo(3L);
        }
    }
}

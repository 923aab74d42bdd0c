package io.quayside.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.jms.policy.JmsDefaultPresettlePolicy;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class JmsTest {
    private static final long PATIENCE_MILLIS = 30_000;

    private final JmsConnectionFactory factory = QuaysideJar.shared().jms();
    private final JMSContext context = factory.createContext();
    private final Queue queue = context.createQueue(QuaysideJar.uniqueName());

    @AfterEach
    void close() {
        context.close();
    }

    private void send(String... bodies) {
        Stream.of(bodies).forEach(body -> context.createProducer().send(queue, body));
    }

    @Test
    void aWrongPasswordIsRefused() {
        assertThatThrownBy(() -> factory.createContext("guest", "wrong").start())
                .isInstanceOf(JMSSecurityRuntimeException.class);
    }

    @Test
    void everyKindOfMessageArrivesAsSent() throws Exception {
        byte[] large = new byte[3_000_000];
        new Random(1).nextBytes(large);
        StreamMessage stream = context.createStreamMessage();
        stream.writeInt(5);
        context.createProducer()
                .setJMSType("kind")
                .setJMSCorrelationID("c")
                .setJMSReplyTo(queue)
                .setPriority(7)
                .setProperty("n", (short) 3)
                .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
                .send(queue, "日本")
                .send(queue, large)
                .send(queue, Map.<String, Object>of("k", 1.5))
                .send(queue, stream)
                .send(queue, Duration.ofDays(1));
        JMSConsumer consumer = context.createConsumer(queue);

        Message text = consumer.receive(PATIENCE_MILLIS);
        assertThat(List.of(
                        text.getBody(String.class),
                        text.getJMSType(),
                        text.getJMSCorrelationID(),
                        text.getJMSReplyTo(),
                        text.getJMSPriority(),
                        text.getObjectProperty("n"),
                        text.getJMSDeliveryMode(),
                        text.getJMSRedelivered()))
                .isEqualTo(List.of("日本", "kind", "c", queue, 7, (short) 3, DeliveryMode.NON_PERSISTENT, false));
        assertThat(consumer.receiveBody(byte[].class, PATIENCE_MILLIS)).isEqualTo(large);
        assertThat((Object) consumer.receiveBody(Map.class, PATIENCE_MILLIS)).isEqualTo(Map.of("k", 1.5));
        assertThat(((StreamMessage) consumer.receive(PATIENCE_MILLIS)).readInt())
                .isEqualTo(5);
        assertThat(consumer.receiveBody(Duration.class, PATIENCE_MILLIS)).isEqualTo(Duration.ofDays(1));
        assertThat(consumer.receiveNoWait()).isNull();
    }

    @Test
    void aMessageLeftUnacknowledgedIsRedeliveredAndCounted() throws Exception {
        send("a");
        try (JMSContext other = factory.createContext(JMSContext.CLIENT_ACKNOWLEDGE)) {
            assertThat(other.createConsumer(queue).receive(PATIENCE_MILLIS).getIntProperty("JMSXDeliveryCount"))
                    .isOne();
        }

        Message again = context.createConsumer(queue).receive(PATIENCE_MILLIS);

        assertThat(again.getJMSRedelivered()).isTrue();
        assertThat(again.getIntProperty("JMSXDeliveryCount")).isEqualTo(2);
    }

    @Test
    void aPrefetchThatIsHandedBackIsNotCounted() throws Exception {
        send("a", "b");
        try (JMSContext other = factory.createContext(JMSContext.CLIENT_ACKNOWLEDGE)) {
            JMSConsumer consumer = other.createConsumer(queue);
            Message first = consumer.receive(PATIENCE_MILLIS);
            consumer.close();
            first.acknowledge();
        }

        Message second = context.createConsumer(queue).receive(PATIENCE_MILLIS);

        assertThat(second.getBody(String.class)).isEqualTo("b");
        assertThat(second.getJMSRedelivered()).isFalse();
    }

    @Test
    void consumersThatComeAndGoDoNotCountWhatTheyOnlyPrefetched() throws Exception {
        send("a", "b", "c");

        for (String body : List.of("a", "b", "c")) {
            try (JMSContext brief = factory.createContext()) {
                Message message = brief.createConsumer(queue).receive(PATIENCE_MILLIS);
                assertThat(message.getBody(String.class)).isEqualTo(body);
                assertThat(message.getIntProperty("JMSXDeliveryCount")).isOne();
            }
        }
    }

    @Test
    void aMessageThatTheApplicationSawIsCountedWhenOnlyItsConnectionCloses() throws Exception {
        send("a");
        try (Connection connection = factory.createConnection()) {
            connection.start();
            connection
                    .createSession(Session.CLIENT_ACKNOWLEDGE)
                    .createConsumer(queue)
                    .receive(PATIENCE_MILLIS);
        }

        assertThat(context.createConsumer(queue).receive(PATIENCE_MILLIS).getIntProperty("JMSXDeliveryCount"))
                .isEqualTo(2);
    }

    @Test
    void moreThanOneGrantOfCreditFlowsEachWayPresettled() {
        JmsDefaultPresettlePolicy presettle = new JmsDefaultPresettlePolicy();
        presettle.setPresettleAll(true);
        factory.setPresettlePolicy(presettle);
        try (JMSContext quick = factory.createContext()) {
            List<String> bodies =
                    IntStream.range(0, 3000).mapToObj(Integer::toString).toList();
            bodies.forEach(body -> quick.createProducer().send(queue, body));
            JMSConsumer consumer = quick.createConsumer(queue);

            assertThat(Stream.generate(() -> consumer.receiveBody(String.class, PATIENCE_MILLIS))
                            .limit(bodies.size()))
                    .isEqualTo(bodies);
        }
    }

    @Test
    void aDelayedMessageComesAfterALaterOne() {
        context.createProducer()
                .setDeliveryDelay(Duration.ofHours(1).toMillis())
                .send(queue, "late");
        send("now");
        JMSConsumer consumer = context.createConsumer(queue);

        assertThat(consumer.receiveBody(String.class, PATIENCE_MILLIS)).isEqualTo("now");
        assertThat(consumer.receiveNoWait()).isNull();
    }

    @Test
    void aQueueNamedByItsPathMustExist() {
        assertThatThrownBy(() -> context.createConsumer(context.createQueue("/queues/absent")))
                .isInstanceOf(InvalidDestinationRuntimeException.class)
                .hasMessageContaining("no queue 'absent'");
    }

    @Test
    void anOversizedMessageEndsOnlyItsLink() {
        assertThatThrownBy(() -> context.createProducer().send(queue, new byte[17 << 20]))
                .hasMessageContaining("larger than");

        send("small");
        assertThat(context.createConsumer(queue).receiveBody(String.class, PATIENCE_MILLIS))
                .isEqualTo("small");
    }

    @Test
    void featuresThatAreMissingAreRefusedByName() {
        assertThatThrownBy(() -> context.createConsumer(queue, "n > 1")).hasMessageContaining("selectors");
        assertThatThrownBy(() -> context.createBrowser(queue).getEnumeration()).hasMessageContaining("browsers");
        assertThatThrownBy(() -> context.createConsumer(context.createTopic("amq.topic")))
                .hasMessageContaining("subscriptions");
        assertThatThrownBy(context::createTemporaryQueue).hasMessageContaining("temporary destinations");
        assertThatThrownBy(() ->
                        context.createContext(JMSContext.SESSION_TRANSACTED).createProducer())
                .hasMessageContaining("transactions");
    }
}

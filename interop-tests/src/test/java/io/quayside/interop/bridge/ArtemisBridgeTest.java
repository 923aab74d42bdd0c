package io.quayside.interop.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quayside.interop.fixtures.JmsProvider;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.TestCertificate;
import io.quayside.interop.fixtures.TestCluster;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.Sender;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Artemis, whose side is played by its own JMS client. */
@Tag("slow")
class ArtemisBridgeTest extends BridgeCase {
    private static final int LOAD = 600;
    private static RealArtemis artemis;

    @BeforeAll
    static void startArtemis(@TempDir Path home) throws Exception {
        artemis = new RealArtemis(home);
    }

    @AfterAll
    static void stopArtemis() {
        artemis.close();
    }

    private static String there(String settings) {
        return "{'amqp10': '" + artemis.url() + "', " + settings + "}";
    }

    private static JMSContext here() {
        return JmsProvider.QPID.factory().createContext();
    }

    private static void sendEveryType(JMSContext jms, Destination to) throws JMSException {
        BytesMessage bytes = jms.createBytesMessage();
        // Artemis stores a message of this size apart, and sends it in many frames.
        bytes.writeBytes(new byte[300_000]);
        MapMessage map = jms.createMapMessage();
        map.setShort("pallets", (short) 2);
        StreamMessage stream = jms.createStreamMessage();
        stream.writeLong(7);
        stream.writeString("seven");
        for (Message message : List.of(
                jms.createTextMessage("grüß"),
                bytes,
                map,
                stream,
                jms.createObjectMessage(new ArrayList<>(List.of("object"))))) {
            message.setIntProperty("weight", 5);
            message.setStringProperty("JMSXGroupID", "g");
            message.setJMSCorrelationID("c1");
            message.setJMSType("order");
            message.setJMSReplyTo(jms.createQueue("replies"));
            jms.createProducer().setPriority(7).setTimeToLive(600_000).send(to, message);
        }
    }

    private static void assertEveryTypeArrives(JMSConsumer consumer) throws JMSException {
        assertThat(next(consumer, TextMessage.class).getText()).isEqualTo("grüß");
        assertThat(next(consumer, BytesMessage.class).getBodyLength()).isEqualTo(300_000);
        assertThat(next(consumer, MapMessage.class).getObject("pallets")).isEqualTo((short) 2);
        StreamMessage stream = next(consumer, StreamMessage.class);
        assertThat(List.of(stream.readObject(), stream.readObject())).containsExactly(7L, "seven");
        assertThat(next(consumer, ObjectMessage.class).getObject()).isEqualTo(List.of("object"));
    }

    private static <T extends Message> T next(JMSConsumer consumer, Class<T> type) throws JMSException {
        Message message = consumer.receive(PATIENCE.toMillis());
        assertThat(message).isInstanceOf(type);
        assertThat(List.of(
                        message.getObjectProperty("weight"),
                        message.getStringProperty("JMSXGroupID"),
                        message.getJMSCorrelationID(),
                        message.getJMSType(),
                        ((Queue) message.getJMSReplyTo()).getQueueName(),
                        message.getJMSPriority()))
                .containsExactly(5, "g", "c1", "order", "replies", 7);
        assertThat(message.getJMSExpiration() - System.currentTimeMillis()).isBetween(400_000L, 600_000L);
        return type.cast(message);
    }

    private static void sendAll(JMSContext jms, Destination to, List<String> bodies) {
        try (JMSContext transacted = jms.createContext(JMSContext.SESSION_TRANSACTED)) {
            bodies.forEach(body -> transacted.createProducer().send(to, body));
            transacted.commit();
        }
    }

    /** In the order of their first arrival, since a fault may repeat some. */
    private static Set<String> receiveDistinct(JMSContext jms, String queue, int count) {
        Set<String> bodies = new LinkedHashSet<>();
        try (JMSConsumer consumer = jms.createConsumer(jms.createQueue(queue))) {
            while (bodies.size() < count) {
                String body = consumer.receiveBody(String.class, PATIENCE.toMillis());
                assertThat(body).as("after %d messages", bodies.size()).isNotNull();
                bodies.add(body);
            }
        }
        return bodies;
    }

    @ParameterizedTest
    @ValueSource(strings = {"queue", "topic"})
    void everyTypeOfMessageCrossesFromArtemis(String kind) throws Exception {
        bridge("", "{'from': " + there("'" + kind + "': 'NAME'") + ", 'to': {'queue': 'NAME'}}");
        awaitStatus("", "state", "running");
        try (JMSContext old = artemis.jms();
                JMSContext jms = here()) {
            sendEveryType(old, kind.equals("queue") ? old.createQueue(name) : old.createTopic(name));
            assertEveryTypeArrives(jms.createConsumer(jms.createQueue(name)));
        }
    }

    /** The messages say that they were sent to a queue, which must not keep them from a topic. */
    @ParameterizedTest
    @ValueSource(strings = {"queue", "topic"})
    void everyTypeOfMessageCrossesToArtemis(String kind) throws Exception {
        try (JMSContext old = artemis.jms();
                JMSContext jms = here()) {
            JMSConsumer consumer =
                    old.createConsumer(kind.equals("queue") ? old.createQueue(name) : old.createTopic(name));
            sendEveryType(jms, jms.createQueue(name));
            bridge("", "{'from': {'queue': 'NAME'}, 'to': " + there("'" + kind + "': 'NAME'") + "}");
            assertEveryTypeArrives(consumer);
        }
        assertThat(awaitStatus("", "moved", 5).toString()).doesNotContain(RealArtemis.PASSWORD);
    }

    @Test
    void aTopicsMessagesReachAQueueThere() throws Exception {
        channel.exchangeDeclare(name, "fanout", true);
        bridge("", "{'from': {'exchange': 'NAME'}, 'to': " + there("'queue': 'NAME'") + "}");
        try (JMSContext old = artemis.jms();
                JMSContext jms = here()) {
            jms.createProducer().send(jms.createTopic(name), "published");
            assertThat(receiveDistinct(old, name, 1)).containsExactly("published");
        }
    }

    @Test
    void aTopicThatIsBridgedBothWaysHasNoEcho() throws Exception {
        channel.exchangeDeclare(name, "fanout", true);
        channel.queueBind(name, name, "");
        bridge("-in", "{'from': " + there("'topic': 'NAME'") + ", 'to': {'exchange': 'NAME'}}");
        bridge("-out", "{'from': {'exchange': 'NAME'}, 'to': " + there("'topic': 'NAME'") + "}");
        awaitStatus("-in", "state", "running");
        try (JMSContext old = artemis.jms()) {
            old.createProducer().send(old.createTopic(name), "from there");
            publish(name, "some.key", headers(Map.of()), "from here");
        }
        assertThat(awaitStatus("-in", "skipped", 1).path("parked").asInt()).isZero();
        assertThat(awaitStatus("-out", "skipped", 1).path("parked").asInt()).isZero();
        assertThat(bodies(take(channel, name, 2))).containsExactlyInAnyOrder("from there", "from here");
        assertThat(channel.messageCount(name)).isZero();
    }

    @Test
    void aSubscriptionOutlastsAPauseAndIsRemovedOnlyWhenEmpty() throws Exception {
        String path = "bridges/%2F/" + name;
        String json = "{'from': " + there("'topic': 'NAME', 'selector': 'weight > 1'") + ", 'to': {'queue': 'NAME'}}";
        bridge("", json);
        awaitStatus("", "state", "running");
        management.must("POST", path + "/pause", "");
        try (JMSContext old = artemis.jms()) {
            old.createProducer().setProperty("weight", 1).send(old.createTopic(name), "light");
            old.createProducer().setProperty("weight", 2).send(old.createTopic(name), "heavy");

            // Looking for the message must not use up its two deliveries.
            assertThat(management.call("DELETE", path, "").body()).contains("it holds messages");
            assertThat(management.call("DELETE", path, "").body()).contains("it holds messages");
            assertThat(management
                            .call("PUT", path, json.replace("> 1", "> 5").replace("NAME", name))
                            .body())
                    .contains("it holds messages");
            management.must("POST", path + "/resume", "");
            assertThat(bodies(take(channel, name, 1))).containsExactly("heavy");

            management.must("DELETE", path, "");
            old.createProducer().setProperty("weight", 2).send(old.createTopic(name), "unheard");
            bridge("", json);
            awaitStatus("", "state", "running");
            old.createProducer().setProperty("weight", 2).send(old.createTopic(name), "heard");
            assertThat(bodies(take(channel, name, 1))).containsExactly("heard");
        }
    }

    @Test
    void stoppingABridgeUsesUpNoDeliveries() throws Exception {
        try (JMSContext old = artemis.jms()) {
            Queue queue = old.createQueue(name);
            sendAll(old, queue, numbers(3));
            for (int round = 0; round < 3; round++) {
                bridge("", "{'from': " + there("'queue': 'NAME'") + ", 'to': {'queue': 'NAME-missing'}}");
                await().atMost(PATIENCE)
                        .until(() -> !old.createBrowser(queue).getEnumeration().hasMoreElements());
                management.must("DELETE", "bridges/%2F/" + name, "");
            }
            assertThat(receiveDistinct(old, name, 3)).containsExactlyElementsOf(numbers(3));
        }
    }

    @Test
    void aMessageThatIsTooLargeHaltsTheBridgeAndStaysAtTheSource() throws Exception {
        try (JMSContext old = artemis.jms()) {
            Queue queue = old.createQueue(name);
            old.createProducer().send(queue, new byte[17 << 20]);
            bridge("", "{'from': " + there("'queue': 'NAME'") + ", 'to': {'queue': 'NAME'}}");

            assertThat(awaitStatus("", "state", "halted").path("last_error").asText())
                    .contains("bytes that this server takes");
            assertThat(old.createConsumer(queue).receiveBody(byte[].class, PATIENCE.toMillis()))
                    .hasSize(17 << 20);
        }
    }

    @Test
    void aMessageThatThisServerCannotReadIsParkedWhole() throws Exception {
        Object nested = "innermost";
        for (int level = 0; level < 30; level++) {
            nested = List.of(nested);
        }
        bridge("", "{'from': " + there("'queue': 'NAME'") + ", 'to': {'queue': 'NAME'}}");
        awaitStatus("", "state", "running");
        try (Client client = Client.create()) {
            Sender sender = client.connect(
                            "127.0.0.1",
                            artemis.port(),
                            new ConnectionOptions().user(RealArtemis.USER).password(RealArtemis.PASSWORD))
                    .openSender(name);
            sender.send(org.apache.qpid.protonj2.client.Message.create("deep").annotation("x-opt-deep", nested));
            sender.send(org.apache.qpid.protonj2.client.Message.create("next")).awaitAccepted();
        }
        assertThat(bodies(take(channel, name, 1))).containsExactly("next");
        awaitStatus("", "parked", 1);
        assertThat(bodies(take(channel, name + ".parked", 1)).get(0)).contains("innermost", "deep");
    }

    @Test
    void aFullQueueIsAnOutage() throws Exception {
        for (String body : numbers(100)) {
            publish("", name, headers(Map.of("padding", "x".repeat(200))).contentType("text/plain"), body);
        }
        bridge("", "{'from': {'queue': 'NAME'}, 'to': " + there("'queue': 'small.NAME'") + "}");
        awaitError("is full");
        try (JMSContext old = artemis.jms()) {
            assertThat(receiveDistinct(old, "small." + name, 100)).containsExactlyInAnyOrderElementsOf(numbers(100));
        }
    }

    @Test
    void aRefusalIsShownInTheBrokersWords() throws Exception {
        bridge("", "{'from': " + there("'queue': 'absent.NAME'") + ", 'to': {'queue': 'NAME'}}");
        awaitError("amqp:not-found");
        bridge("", "{'from': {'queue': 'NAME'}, 'to': " + there("'queue': 'absent.NAME'") + "}");
        awaitError("amqp:not-found");
        bridge("", "{'from': " + there("'queue': 'NAME', 'selector': 'a >'") + ", 'to': {'queue': 'NAME'}}");
        awaitError("amqp:invalid-field");
        bridge("", "{'from': {'queue': 'NAME'}, 'to': " + there("'queue': 'q'").replace("hunter2", "wrong") + "}");
        awaitError("refused the login of user 'bridge'");
        bridge("", "{'from': {'queue': 'NAME'}, 'to': " + there("'queue': 'q'").replaceFirst("//.*@", "//") + "}");
        awaitError("no login by ANONYMOUS, only by PLAIN");
    }

    @Test
    void aCertificateLogsInOverTlsOnceTheBrokerIsTrusted(@TempDir Path directory) throws Exception {
        TestCertificate own = artemis.authority.issue("CN=bridge", "RSA");
        Path authority = Files.writeString(
                directory.resolve("ca.pem"), TestCertificate.authority().certificatePem());
        String json = "{'from': {'queue': 'NAME'}, 'to': {'amqp10': 'amqps://%s:%d', 'queue': 'NAME', 'ca-file': '%s',"
                + " 'cert-file': '%s', 'key-file': '%s'}}";
        Path certificate = Files.writeString(directory.resolve("cert.pem"), own.certificatePem());
        Path key = Files.writeString(directory.resolve("key.pem"), own.keyPem());
        publish("", name, headers(Map.of()).contentType("text/plain"), "secret");

        bridge("", json.formatted("127.0.0.1", artemis.tlsPort(), authority, certificate, key));
        assertThat(awaitStatus("", "state", "retrying").path("moved").asInt()).isZero();
        Files.writeString(authority, artemis.authority.certificatePem());
        awaitStatus("", "moved", 1);
        try (JMSContext old = artemis.jms()) {
            assertThat(receiveDistinct(old, name, 1)).containsExactly("secret");
        }

        bridge("", json.formatted("localhost", artemis.tlsPort(), authority, certificate, key));
        awaitError("No name matching localhost");
    }

    /** The messages go from Artemis to a queue here and back, so a fault hits a source and a target at once. */
    private void startRoundTrip(ManagementApiClient api) throws Exception {
        String local = "{'queue': '" + name + "', 'declare': true}";
        String slowly = ", 'prefetch': 5}";
        api.must(
                "PUT",
                "bridges/%2F/" + name + "-out",
                "{'from': " + local + ", 'to': " + there("'queue': '" + name + "-back'") + slowly);
        api.must(
                "PUT",
                "bridges/%2F/" + name + "-in",
                "{'from': " + there("'queue': '" + name + "'") + ", 'to': " + local + slowly);
        sendPartOfLoad(0, 1);
        await().atMost(PATIENCE)
                .until(() ->
                        api.json("bridges/%2F/" + name + "-out").path("moved").asInt() > 0);
        sendPartOfLoad(1, LOAD - 1);
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(5))
                .until(() ->
                        api.json("bridges/%2F/" + name + "-out").path("moved").asInt() > 1);
    }

    private void sendPartOfLoad(int from, int to) {
        try (JMSContext old = artemis.jms()) {
            sendAll(old, old.createQueue(name), numbers(LOAD).subList(from, to));
        }
    }

    private void assertRoundTripEnds() {
        sendPartOfLoad(LOAD - 1, LOAD);
        try (JMSContext old = artemis.jms()) {
            assertThat(receiveDistinct(old, name + "-back", LOAD)).containsExactlyElementsOf(numbers(LOAD));
        }
    }

    @Test
    void nothingIsLostWhenArtemisIsKilled() throws Exception {
        startRoundTrip(management);
        artemis.kill();
        artemis.start();
        assertRoundTripEnds();
    }

    @Test
    @Tag("heavy")
    void nothingIsLostWhenTheNodeThatRunsTheBridgesIsKilled() throws Exception {
        try (TestCluster cluster = new TestCluster("a", "b", "c")) {
            cluster.start();
            cluster.awaitSettled();
            TestCluster.Node leader = cluster.leaderOf("/");
            startRoundTrip(cluster.others(leader).get(0).api);
            leader.kill();
            assertRoundTripEnds();
        }
    }
}

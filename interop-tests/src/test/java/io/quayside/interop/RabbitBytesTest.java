package io.quayside.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a Java client could neither send nor read must cross between the brokers unchanged. */
class RabbitBytesTest extends BridgeCase {
    private static final short ALL_BUT_EXPIRATION_AND_USER_ID = (short) 0b1111_1110_1110_1100;
    private static final short USER_ID = 1 << 4;
    private static final short ONLY_HEADERS = 1 << 13;

    /** {@link RawAmqp} writes each character as one byte, so this is not UTF-8. */
    private static final String BINARY = "a\u00FF\u00C0b";

    private final Endpoints rabbit = RealRabbitMq.endpoints();
    private Connection rabbitConnection;
    private Channel there;

    @BeforeEach
    void declareQueueThere() throws Exception {
        rabbitConnection = rabbit.rabbit().newConnection();
        there = rabbitConnection.createChannel();
        there.queueDeclare(name, true, false, false, null);
    }

    @AfterEach
    void disconnectThere() throws IOException {
        rabbitConnection.close();
    }

    private void bridge(boolean inwards) throws Exception {
        String remote = "{'rabbitmq': 'amqp://127.0.0.1:" + rabbit.amqpPort() + "', 'queue': 'NAME'}";
        bridge(
                "",
                (inwards ? "{'from': %s, 'to': {'queue': 'NAME'}}" : "{'from': {'queue': 'NAME'}, 'to': %s}")
                        .formatted(remote));
        awaitStatus("", "moved", 1);
    }

    private static byte[] sized(Object... fields) throws IOException {
        byte[] content = RawAmqp.encode(fields);
        return RawAmqp.encode(content.length, content);
    }

    /** In the order of their names, since RabbitMQ may sort them. */
    private static byte[] headerFields() throws IOException {
        return RawAmqp.encode(
                BINARY,
                (byte) 'S',
                sized(BINARY),
                "nanoseconds",
                (byte) 'T',
                1_700_000_000_000_000_001L,
                "nested",
                (byte) 'F',
                sized("z", (byte) 'B', (byte) 200, BINARY, (byte) 'A', sized((byte) 'i', -1)),
                "unsigned",
                (byte) 'u',
                (short) -1);
    }

    private static byte[] propertiesAfterHeaders(Object userId) throws IOException {
        return RawAmqp.encode(
                (byte) 2, (byte) 0, BINARY, BINARY, BINARY, 1_700_000_000_000_000_001L, BINARY, userId, BINARY, BINARY);
    }

    private void send(Endpoints to, String exchange, String key, byte[] properties) throws IOException {
        try (RawAmqp raw = RawAmqp.open(to.amqpPort(), 0)) {
            raw.method(1, 85, 10, (byte) 0);
            raw.await(85, 11);
            raw.method(1, 60, 40, (short) 0, exchange, key, (byte) 0);
            raw.frame(RawAmqp.HEADER, 1, RawAmqp.encode((short) 60, (short) 0, 0L, properties));
            raw.await(60, 80);
        }
    }

    private byte[] receiveProperties(Endpoints from) throws IOException {
        try (RawAmqp raw = RawAmqp.open(from.amqpPort(), 0)) {
            raw.method(1, 60, 70, (short) 0, name, (byte) 1);
            raw.await(60, 71);
            byte[] frame = raw.read().array();
            return Arrays.copyOfRange(frame, 1 + 2 * Short.BYTES + Long.BYTES, frame.length);
        }
    }

    @ParameterizedTest
    @CsvSource({"true, false", "true, true", "false, false", "false, true"})
    void everyByteOfEveryPropertyArrives(boolean inwards, boolean withUserId) throws Exception {
        byte[] none = {};
        send(
                inwards ? rabbit : server,
                "",
                name,
                RawAmqp.encode(
                        (short) (ALL_BUT_EXPIRATION_AND_USER_ID | (withUserId ? USER_ID : 0)),
                        BINARY,
                        BINARY,
                        sized(headerFields()),
                        propertiesAfterHeaders(withUserId ? "guest" : none)));

        bridge(inwards);

        boolean keepsUserId = withUserId && !inwards;
        assertThat(receiveProperties(inwards ? server : rabbit))
                .startsWith(RawAmqp.encode(
                        (short) (ALL_BUT_EXPIRATION_AND_USER_ID | (keepsUserId ? USER_ID : 0)), BINARY, BINARY))
                .containsSequence(headerFields())
                .endsWith(propertiesAfterHeaders(keepsUserId ? "guest" : none));
    }

    @Test
    void aRoutingKeyThatIsNoTextArrivesAsAHeader() throws Exception {
        there.exchangeDeclare(name, "fanout");
        there.queueBind(name, name, "");
        send(rabbit, name, BINARY, RawAmqp.encode((short) 0));

        bridge(true);

        assertThat(take(channel, name, 1).get(0).getProps().getHeaders())
                .containsEntry("x-routing-key-bytes", BINARY.getBytes(StandardCharsets.ISO_8859_1));
    }

    @Test
    void aFieldTypeThatRabbitMqLacksIsWrittenAsTheOneThatItHas() throws Exception {
        send(server, "", name, RawAmqp.encode(ONLY_HEADERS, sized("short", (byte) 'U', (short) -2)));

        bridge(false);

        assertThat(take(there, name, 1).get(0).getProps().getHeaders()).containsEntry("short", (short) -2);
    }
}

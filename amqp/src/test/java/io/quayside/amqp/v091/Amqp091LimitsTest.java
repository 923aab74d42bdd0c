package io.quayside.amqp.v091;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.quayside.amqp.AmqpListener;
import io.quayside.net.Forwarder;
import io.quayside.testsupport.LoopbackServer;
import io.quayside.testsupport.RawAmqp;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Where Quayside refuses AMQP 0-9-1 input sooner than RabbitMQ does, or lacks a feature and says so. */
@Timeout(60)
class Amqp091LimitsTest {
    @AutoClose
    private static final LoopbackServer SERVER =
            new LoopbackServer(broker -> new AmqpListener(broker, Forwarder.NONE, "test"));

    private final int port = SERVER.port();

    private static Connection rabbit() throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(SERVER.url("amqp"));
        return factory.newConnection();
    }

    @Test
    void anOversizedBodyIsRefusedOnItsAnnouncedSize() throws Exception {
        try (RawAmqp raw = RawAmqp.open(port, 0)) {
            raw.announce("any", 1L << 40, new byte[2]);

            assertThat(raw.awaitChannelClose())
                    .startsWith("406 PRECONDITION_FAILED - message size 1099511627776 is larger than");
        }
    }

    @Test
    void aBodyLongerThanAnnouncedIsRefused() throws Exception {
        try (RawAmqp raw = RawAmqp.open(port, 0)) {
            raw.announce("any", 3, new byte[2]);
            raw.frame(RawAmqp.BODY, 1, new byte[4]);

            assertThat(raw.awaitConnectionClose())
                    .isEqualTo("501 FRAME_ERROR - the body is longer than the 3 bytes announced");
        }
    }

    @Test
    void propertiesThatCouldNotBeConvertedAreRefused() throws Exception {
        try (RawAmqp raw = RawAmqp.open(port, 0)) {
            raw.announce("any", 0, RawAmqp.encode((short) 0x2000, 3, "a", (byte) '?'));

            assertThat(raw.awaitChannelClose())
                    .isEqualTo("406 PRECONDITION_FAILED - a field table holds the unknown type 0x3f");
        }
    }

    @Test
    void whatIsPipelinedBehindARefusalHasNoEffect() throws Exception {
        try (Connection connection = rabbit();
                RawAmqp raw = RawAmqp.open(port, 0)) {
            Channel channel = connection.createChannel();
            String queue = channel.queueDeclare().getQueue();
            raw.announce(queue, 0, new byte[2]);
            raw.method(1, 50, 30, (short) 0, "absent", (byte) 1);
            raw.announce(queue, 0, new byte[2]);
            raw.awaitChannelClose();
            raw.method(0, 10, 50, (short) 200, "", 0);
            raw.await(10, 51);

            assertThat(channel.messageCount(queue)).isOne();
        }
    }

    @Test
    void aClientThatWritesBeforeItReadsIsStillReadBehindALargeDelivery() throws Exception {
        try (Connection connection = rabbit();
                RawAmqp raw = RawAmqp.open(port, 0)) {
            Channel channel = connection.createChannel();
            String large =
                    channel.queueDeclare("large", true, false, false, null).getQueue();
            String small = channel.queueDeclare().getQueue();
            raw.method(1, 60, 20, (short) 0, large, "", (byte) 0, 0);
            raw.await(60, 21);
            channel.basicPublish("", large, null, new byte[15 << 20]);
            raw.await(60, 60);

            raw.announce(small, 0, new byte[2]);

            assertThat(await().until(() -> channel.basicGet(small, true), Objects::nonNull)
                            .getBody())
                    .isEmpty();
        }
    }

    @Test
    void featuresThatAreMissingAreRefusedByName() throws Exception {
        Connection connection = rabbit();
        assertThatThrownBy(() -> connection
                        .createChannel()
                        .queueDeclare("stream", true, false, false, Map.of("x-queue-type", "lazy")))
                .rootCause()
                .hasMessageContaining("invalid arg 'x-queue-type'")
                .hasMessageContaining("'lazy' is not classic or quorum or stream");
        assertThatThrownBy(() -> connection.createChannel().exchangeDeclare("random", "x-random"))
                .rootCause()
                .hasMessageContaining("unknown exchange type 'x-random'");
        connection.close();
    }
}

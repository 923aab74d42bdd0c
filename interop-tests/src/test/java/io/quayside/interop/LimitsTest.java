package io.quayside.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.quayside.examples.Server;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Where Quayside refuses AMQP 0-9-1 input sooner than RabbitMQ does, or lacks a feature and says so. */
class LimitsTest {
    private final int port = QuaysideJar.shared().amqpPort();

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
        try (Connection connection = QuaysideJar.shared().rabbit().newConnection();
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
        try (Connection connection = QuaysideJar.shared().rabbit().newConnection();
                RawAmqp raw = RawAmqp.open(port, 0)) {
            Channel channel = connection.createChannel();
            String large = channel.queueDeclare(QuaysideJar.uniqueName(), true, false, false, null)
                    .getQueue();
            String small = channel.queueDeclare().getQueue();
            raw.method(1, 60, 20, (short) 0, large, "", (byte) 0, 0);
            raw.await(60, 21);
            channel.basicPublish("", large, null, new byte[15 << 20]);
            raw.await(60, 60);

            raw.announce(small, 0, new byte[2]);

            assertThat(OnBothServers.next(OnBothServers.consume(channel, small)).getBody())
                    .isEmpty();
        }
    }

    @Test
    void featuresThatAreMissingAreRefusedByName() throws Exception {
        Connection connection = QuaysideJar.shared().rabbit().newConnection();
        assertThatThrownBy(() -> connection
                        .createChannel()
                        .queueDeclare("stream", true, false, false, Map.of("x-queue-type", "stream")))
                .rootCause()
                .hasMessageContaining("invalid arg 'x-queue-type'")
                .hasMessageContaining("'stream' is not classic or quorum");
        assertThatThrownBy(() -> connection.createChannel().exchangeDeclare("random", "x-random"))
                .rootCause()
                .hasMessageContaining("unknown exchange type 'x-random'");
        connection.close();
    }

    @Test
    void queuesThatWouldExhaustTheHeapAreRefusedUntilSomeAreDeleted() throws Exception {
        try (Server small = QuaysideJar.start(List.of("-Xmx64m"), "--in-memory")) {
            assertThatThrownBy(() -> {
                        try (Connection connection = small.endpoints().rabbit().newConnection()) {
                            Channel channel = connection.createChannel();
                            for (int i = 0; i < 100_000; i++) {
                                channel.queueDeclare("q" + i, true, false, false, null);
                            }
                        }
                    })
                    .rootCause()
                    .hasMessageContaining("holds no more queues");
            try (Connection connection = small.endpoints().rabbit().newConnection()) {
                Channel channel = connection.createChannel();
                channel.queueDelete("q0");
                assertThat(channel.queueDeclare("next", true, false, false, null)
                                .getQueue())
                        .isEqualTo("next");
            }
        }
    }
}

package io.quayside.interop.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import io.quayside.interop.fixtures.RabbitComparisonCase;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StreamsTest extends RabbitComparisonCase {
    private static final String OFFSET = "x-stream-offset";

    @BeforeEach
    void declareStream() throws IOException {
        queue = declare(Map.of("x-queue-type", "stream"));
    }

    @AfterEach
    void deleteStream() throws Exception {
        try (Connection another = server.factory().newConnection()) {
            another.createChannel().queueDelete(queue);
        }
    }

    /** Acknowledges each message as it comes. */
    private BlockingQueue<Delivery> read(Map<String, Object> arguments) throws IOException {
        BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
        Channel reader = connection.createChannel();
        reader.basicQos(2);
        reader.basicConsume(
                queue,
                false,
                arguments,
                (tag, delivery) -> {
                    inbox.add(delivery);
                    reader.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
                },
                tag -> {});
        return inbox;
    }

    @Test
    void everyReaderStartsWhereItAsksAndTakesNothingAway() throws Exception {
        enqueue("0", "1", "2", "3");
        BlockingQueue<Delivery> fromFirst = read(Map.of(OFFSET, "first"));
        BlockingQueue<Delivery> fromTwo = read(Map.of(OFFSET, 2L));
        BlockingQueue<Delivery> fromAnHourAgo = read(Map.of(OFFSET, "1h"));
        BlockingQueue<Delivery> fromLast = read(Map.of(OFFSET, "last"));
        // RabbitMQ answers a consume before its reader has found its place, so this makes sure that it has.
        assertThat(bodies(fromLast, 1)).containsExactly("3");

        enqueue("4");

        assertThat(bodies(fromFirst, 5)).containsExactly("0", "1", "2", "3", "4");
        assertThat(bodies(fromTwo, 3)).containsExactly("2", "3", "4");
        assertThat(bodies(fromAnHourAgo, 5)).containsExactly("0", "1", "2", "3", "4");
        assertThat(bodies(fromLast, 1)).containsExactly("4");
    }

    @Test
    @SuppressWarnings("JavaUtilDate") // The client's type for a timestamp.
    void aReaderWithNoOffsetOrWithAFutureTimeGetsTheNextMessage() throws Exception {
        enqueue("old");
        List<BlockingQueue<Delivery>> readers = List.of(
                read(Map.of()),
                read(Map.of(OFFSET, "next")),
                read(Map.of(OFFSET, Date.from(Instant.now().plus(Duration.ofHours(1))))));

        await().until(() -> {
            enqueue("new");
            return readers.stream().noneMatch(BlockingQueue::isEmpty);
        });

        for (BlockingQueue<Delivery> reader : readers) {
            assertThat(bodies(reader, 1)).containsExactly("new");
        }
        assertThat(bodies(read(Map.of(OFFSET, new Date(0))), 1)).containsExactly("old");
    }

    @Test
    void aReaderWaitsForAnOffsetPastTheEnd() throws Exception {
        enqueue("0");
        BlockingQueue<Delivery> inbox = read(Map.of(OFFSET, 3L));

        enqueue("1", "2", "3");

        assertThat(bodies(inbox, 1)).containsExactly("3");
    }

    @Test
    void aDeliveryHasItsOffsetItsRouteAndItsPropertiesAndNeverExpires() throws Exception {
        String exchange = exchange("topic");
        channel.queueBind(queue, exchange, "#");
        enqueue("first");
        AMQP.BasicProperties sent = new AMQP.BasicProperties.Builder()
                .headers(Map.of("region", "eu", OFFSET, 99L))
                .messageId("m1")
                .expiration("0")
                .build();
        publish(exchange, "order.paid", sent, "second");

        Delivery delivery = next(read(Map.of(OFFSET, 1L)));

        assertThat(delivery.getProperties().getHeaders())
                .containsEntry(OFFSET, 1L)
                .containsKey("region");
        assertThat(delivery.getProperties().getMessageId()).isEqualTo("m1");
        assertThat(delivery.getEnvelope().getExchange()).isEqualTo(exchange);
        assertThat(delivery.getEnvelope().getRoutingKey()).isEqualTo("order.paid");
        assertThat(delivery.getEnvelope().isRedeliver()).isFalse();
    }

    @Test
    void aRejectedMessageDoesNotComeAgain() throws Exception {
        enqueue("0", "1");
        BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
        channel.basicQos(1);
        channel.basicConsume(queue, false, Map.of(OFFSET, "first"), (tag, delivery) -> inbox.add(delivery), tag -> {});
        assumeThat(versionIsAtLeast(3, 13))
                .as("earlier versions close the connection")
                .isTrue();

        channel.basicNack(next(inbox).getEnvelope().getDeliveryTag(), false, true);

        assertThat(bodies(inbox, 1)).containsExactly("1");
    }

    @Test
    void filterValuesSelectMessages() throws Exception {
        assumeThat(versionIsAtLeast(3, 13)).isTrue();
        for (String region : List.of("eu", "us", "asia")) {
            publish("", queue, headers(Map.of("x-stream-filter-value", region)), region);
        }
        enqueue("none");

        assertThat(bodies(read(Map.of(OFFSET, "first", "x-stream-filter", List.of("us", "asia"))), 2))
                .containsExactly("us", "asia");
        assertThat(bodies(read(Map.of(OFFSET, "first", "x-stream-filter", "us", "x-stream-match-unfiltered", true)), 2))
                .containsExactly("us", "none");
    }

    @Test
    void aStreamKeepsToItsLimitOnBytes() throws Exception {
        channel.queueDelete(queue);
        queue = declare(
                Map.of("x-queue-type", "stream", "x-max-length-bytes", 2000, "x-stream-max-segment-size-bytes", 1000));

        enqueue(Collections.nCopies(20, "x".repeat(500)).toArray(String[]::new));

        await().untilAsserted(() -> assertThat((Long) next(read(Map.of(OFFSET, 0L)))
                        .getProperties()
                        .getHeaders()
                        .get(OFFSET))
                .isGreaterThanOrEqualTo(10L));
    }

    @Test
    void whatAStreamCannotDoIsRefused() throws Exception {
        assertThat(channelError(() -> channel.basicConsume(queue, false, (tag, delivery) -> {}, tag -> {})))
                .contains("406 60.20", "prefetch count is not set");
        assertThat(channelError(() -> read(channel, "7 days"))).contains("406 60.20", "invalid arg 'x-stream-offset'");
        assertThat(channelError(() -> declare(Map.of("x-queue-type", "stream", "x-message-ttl", 5))))
                .contains("406 50.10", "invalid arg 'x-message-ttl'");
        assertThat(channelError(() -> declare(Map.of("x-queue-type", "stream", "x-max-age", "7 days"))))
                .contains("406 50.10", "invalid arg 'x-max-age'");
        assertThat(channelError(
                        () -> channel.queueDeclare(queue + "2", false, false, false, Map.of("x-queue-type", "stream"))))
                .contains("406 50.10", "invalid property 'non-durable'");
        assertThat(connectionError(on -> on.basicGet(queue, false)))
                .contains("reply-code=540", "basic.get not supported by stream");
        assertThat(connectionError(on -> on.queuePurge(queue)))
                .contains("reply-code=540", "queue.purge not supported by stream");
        assertThat(connectionError(on -> {
                    on.basicQos(1);
                    on.basicConsume(queue, true, (tag, delivery) -> {}, tag -> {});
                }))
                .contains("reply-code=540", "automatic acknowledgement not supported");
    }

    private void read(Channel on, String offset) throws IOException {
        on.basicQos(1);
        on.basicConsume(queue, false, Map.of(OFFSET, offset), (tag, delivery) -> {}, tag -> {});
    }

    private String connectionError(ThrowingConsumer<Channel> action) throws Exception {
        Connection doomed = server.factory().newConnection();
        Channel on = doomed.createChannel();
        assertThatThrownBy(() -> action.accept(on));
        await().until(() -> !doomed.isOpen());
        return doomed.getCloseReason().getMessage();
    }
}

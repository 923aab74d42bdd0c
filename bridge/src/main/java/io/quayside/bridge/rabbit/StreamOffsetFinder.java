package io.quayside.bridge.rabbit;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.DefaultConsumer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Finds offsets in a stream on RabbitMQ, by starting a consumer and looking at its first message. Not thread-safe. */
public final class StreamOffsetFinder implements AutoCloseable {
    private static final String WANTED = RabbitSource.TAG + "-wanted";
    private static final String OLDEST = RabbitSource.TAG + "-oldest";
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final Connection connection;
    private final String stream;

    public StreamOffsetFinder(RabbitConnector connector, String stream) throws IOException {
        this.connection = connector.connect(TIMEOUT);
        this.stream = stream;
    }

    /** RabbitMQ's count is some seconds old. The other methods fail unless the stream has a message. */
    public long count() throws IOException {
        Channel channel = connection.createChannel();
        try {
            return channel.messageCount(stream);
        } finally {
            channel.abort();
        }
    }

    /** The first message from this second on. */
    @SuppressWarnings("JavaUtilDate") // RabbitMQ's client takes no other type for a timestamp.
    public OptionalLong firstSince(long epochSecond) throws IOException {
        return firstFrom(Date.from(Instant.ofEpochSecond(epochSecond)));
    }

    /** The first of the messages that RabbitMQ last wrote together. */
    public OptionalLong startOfLastChunk() throws IOException {
        return firstFrom("last");
    }

    public boolean reaches(long offset) throws IOException {
        return firstFrom(offset).isPresent();
    }

    /**
     * RabbitMQ does not say that it has no such message. But a channel serves its consumers of a stream together, so that is
     * known once a later consumer has been given the oldest message.
     */
    private OptionalLong firstFrom(Object start) throws IOException {
        Channel channel = connection.createChannel();
        try {
            channel.basicQos(1);
            CompletableFuture<OptionalLong> wanted = consume(channel, WANTED, start);
            if (!wanted.isDone()) {
                boolean isAnswered = CompletableFuture.anyOf(wanted, consume(channel, OLDEST, "first"))
                        .thenApply(any -> true)
                        .completeOnTimeout(false, TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                        .join();
                if (!isAnswered) {
                    throw new IOException("RabbitMQ delivers none of its messages");
                }
                channel.basicCancel(OLDEST);
            }
            // RabbitMQ 3 goes on listing a stream's consumer that only its channel has ended.
            channel.basicCancel(WANTED);
            return wanted.getNow(OptionalLong.empty());
        } finally {
            channel.abort();
        }
    }

    private CompletableFuture<OptionalLong> consume(Channel channel, String tag, Object start) throws IOException {
        CompletableFuture<OptionalLong> first = new CompletableFuture<>();
        DeliveryAssembler.of(connection)
                .register(tag, received -> first.complete(StreamPosition.offsetOf(received.message())));
        channel.basicConsume(
                stream, false, tag, false, false, Map.of(StreamPosition.OFFSET, start), new DefaultConsumer(channel));
        return first;
    }

    @Override
    public void close() {
        RabbitConnector.close(connection);
    }
}

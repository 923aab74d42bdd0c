package io.quayside.bridge.rabbit;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.message.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads a stream on RabbitMQ in batches, for one thread that waits for each. */
public final class StreamBatches implements AutoCloseable {
    private static final int PREFETCH = 4000;
    private static final long MAX_HELD_BYTES = 8 << 20;

    public record Item(long offset, Message message) {}

    private final Connection connection;
    private final Channel channel;
    private final MemoryAccount memory;
    private final List<Item> waiting = new ArrayList<>();
    private long lastOffset;
    private long lastTag;
    private long takenTag;
    private long heldBytes;
    private long takenBytes;
    private @Nullable String endedBecause;

    /** @param from the first offset that is wanted, or negative for the oldest message */
    public StreamBatches(RabbitConnector connector, String stream, long from, MemoryAccount memory) throws IOException {
        this.memory = memory;
        this.lastOffset = Math.max(0, from) - 1;
        this.connection = connector.connect();
        try {
            channel = connection.createChannel();
            channel.basicQos(PREFETCH);
            DeliveryAssembler.of(connection).register(RabbitSource.TAG, this::delivered);
            channel.basicConsume(
                    stream,
                    false,
                    RabbitSource.TAG,
                    false,
                    false,
                    Map.of(StreamPosition.OFFSET, from < 0 ? "first" : from),
                    (tag, neverCalled) -> {},
                    tag -> end("the stream was deleted, or its node is down"),
                    (tag, signal) -> end(RabbitConnector.describe(signal)));
        } catch (IOException | ShutdownSignalException e) {
            close();
            throw new IOException(RabbitConnector.describe(e));
        }
    }

    /** Runs on the connection's reading thread, and holds it up while memory is short. */
    private synchronized void delivered(RabbitDeliveries.Received received) {
        if (endedBecause != null) {
            return;
        }
        Message message = received.message();
        // A message whose properties cannot be read states no offset.
        lastOffset = StreamPosition.offsetOf(message).orElse(lastOffset + 1);
        lastTag = received.envelope().tag();
        waiting.add(new Item(lastOffset, message));
        count(message.size());
        try {
            while (endedBecause == null && heldBytes > 0 && (heldBytes > MAX_HELD_BYTES || memory.isOverAllowance())) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Makes room in place of the last batch, and returns the next. It is empty if no message comes in time. */
    public List<Item> next(long timeoutMillis) throws IOException, InterruptedException {
        if (takenTag > 0) {
            channel.basicAck(takenTag, true);
        }
        return take(System.nanoTime() + timeoutMillis * 1_000_000);
    }

    private synchronized List<Item> take(long untilNanos) throws IOException, InterruptedException {
        count(-takenBytes);
        while (waiting.isEmpty() && endedBecause == null && untilNanos - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, untilNanos - System.nanoTime());
        }
        takenBytes = heldBytes;
        if (endedBecause != null) {
            throw new IOException(endedBecause);
        }
        List<Item> batch = List.copyOf(waiting);
        waiting.clear();
        takenTag = batch.isEmpty() ? 0 : lastTag;
        return batch;
    }

    private synchronized void count(long bytes) {
        heldBytes += bytes;
        memory.add(bytes);
        notifyAll();
    }

    private synchronized void end(String why) {
        endedBecause = why;
        takenBytes = 0;
        count(-heldBytes);
    }

    @Override
    public void close() {
        end("it is closed");
        RabbitConnector.close(connection);
    }
}

package io.quayside.core.stream;

import static java.util.Objects.requireNonNull;

import io.quayside.core.declare.QueueManager;
import io.quayside.core.message.Message;
import io.quayside.core.publish.Enqueuer;
import io.quayside.core.queue.CachedBody;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.Call;
import io.quayside.core.state.VhostContext;
import io.quayside.core.topology.PeerQueues;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves messages between a stream and {@linkplain PeerQueues#outboxOf its outbox}. Each leaves one and enters the other in one batch. */
public record StreamOutboxes(VhostContext vhost, Enqueuer enqueuer, QueueManager queues) {
    /** Bounds the number of messages in a slice. */
    private static final int MIN_BYTES_PER_MESSAGE = 1024;

    private static final int BYTES_PER_SLICE = 4 << 20;

    /** The outbox goes in the turn that empties it, so no new message overtakes one that was waiting. */
    public void close(Call<Boolean> call, String name) {
        Queue stream = vhost.topology().queue(name);
        Queue outbox = stream == null ? null : vhost.topology().outboxOf(stream);
        if (stream == null || outbox == null) {
            call.answerAfterAll(true);
        } else if (outbox.leasedCount() > 0) {
            call.answerAfterAll(false);
        } else {
            moveReady(
                    outbox,
                    message -> enqueuer.storeInStream(
                            message, stream, 0, vhost.timers().now()),
                    0,
                    () -> {
                        if (!outbox.isRetired() && outbox.readyCount() + outbox.leasedCount() == 0) {
                            queues.delete(outbox);
                        }
                        call.answerAfterAll(outbox.isRetired());
                    });
        }
    }

    /** For the messages that were delayed or prepared, and have waited in the stream's own queue. */
    void divertReady(Queue stream, Runnable then) {
        moveReady(stream, message -> enqueuer.store(message, List.of(stream), 0), 0, then);
    }

    /** Moves the rest of a slice, which may need several reads, and runs {@code then} in the turn of the last move. */
    private void moveReady(Queue source, Consumer<Message> destination, long bytesSoFar, Runnable then) {
        for (long bytes = bytesSoFar;
                bytes < BYTES_PER_SLICE && !source.isRetired() && !source.isDamaged() && source.readyCount() > 0; ) {
            Entry entry = source.ready().front();
            CachedBody body = entry == null ? null : vhost.reads().bodyInMemory(entry);
            if (entry == null || body == null) {
                long moved = bytes;
                read(source, entry, () -> moveReady(source, destination, moved, then));
                return;
            }
            Message message = body.message();
            vhost.recorder().settle(source, entry);
            destination.accept(message);
            bytes += Math.max(MIN_BYTES_PER_MESSAGE, entry.size());
        }
        then.run();
    }

    private void read(Queue source, @Nullable Entry front, Runnable then) {
        if (front == null) {
            vhost.reads().readPage(requireNonNull(source.ready().frontPage()), then);
            return;
        }
        source.pin(front);
        vhost.reads()
                .readBodies(() -> Stream.concat(Stream.of(front), source.ready().nearFront()), source, unreadable -> {
                    vhost.reads().setAsideIfUnreadable(source, front, unreadable);
                    then.run();
                });
    }
}

package io.quayside.bridge.pump;

import io.quayside.core.api.Delivery;
import io.quayside.core.message.Message;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A bridge's target. It is called on the pump's thread, and must not block that thread. */
public interface BridgeTarget {
    int UNTHROTTLED = Integer.MAX_VALUE;

    interface Opener {
        /** @param loop runs a task on the pump's thread */
        BridgeTarget open(Executor loop);
    }

    /**
     * Called before the first batch, and after each failure once nothing is in flight. Only this method may reconnect,
     * or a later batch could overtake a batch that failed.
     */
    default CompletableFuture<?> connect() {
        return CompletableFuture.completedFuture(true);
    }

    /** Completes with a result for each message. If the future fails, the whole batch is retried. */
    CompletableFuture<List<SendResult>> send(List<Delivery> batch);

    /**
     * The message's group. Two batches with messages of one group are never in flight together. Null if the connection
     * itself keeps the order.
     */
    default @Nullable String groupOf(Message message) {
        return null;
    }

    /**
     * The delay before each retry of a message that has failed, after the last of which the message is parked. Empty to
     * use the pump's limit on attempts, with delays that double.
     */
    default Optional<List<Duration>> retryDelays() {
        return Optional.empty();
    }

    /** The most batches that may be sent in any one second, retries included. */
    default int maxSendsPerSecond() {
        return UNTHROTTLED;
    }

    void close();
}

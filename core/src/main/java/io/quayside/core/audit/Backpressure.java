package io.quayside.core.audit;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lets the parts that pass events on slow the clients that cause events. Thread-safe. */
public final class Backpressure {
    private final Set<Object> behind = new HashSet<>();
    private volatile @Nullable CompletableFuture<Void> relief;

    /** A receiver that is behind must soon say that it no longer is, even if it cannot pass its events on. */
    public synchronized void setBehind(Object receiver, boolean isBehind) {
        if (isBehind) {
            behind.add(receiver);
            relief = relief == null ? new CompletableFuture<>() : relief;
        } else if (behind.remove(receiver) && behind.isEmpty()) {
            CompletableFuture<Void> awaited = requireNonNull(relief);
            relief = null;
            awaited.complete(null);
        }
    }

    /** Completes when no receiver is behind. Null if none is behind now. What depends on it must not block. */
    public @Nullable CompletableFuture<Void> relief() {
        return relief;
    }

    /** For a thread that serves one client. */
    public void awaitRelief() {
        CompletableFuture<Void> awaited = relief;
        if (awaited != null) {
            awaited.join();
        }
    }
}

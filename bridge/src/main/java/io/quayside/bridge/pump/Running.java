package io.quayside.bridge.pump;

import java.util.concurrent.CompletableFuture;

/** A bridge at work. */
public interface Running {
    /** Finishes what is in flight first, so that nothing is sent twice. */
    CompletableFuture<?> stop();

    Meter meter();
}

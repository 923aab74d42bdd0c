package io.quayside.core;

import io.quayside.core.journal.JournalSizes;
import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * How much more publishers may write before the disk alarm. A writer never waits for the disk, so reading this gives the
 * last measurement, and starts the next in the background. Thread-safe.
 */
final class SpareDiskGauge implements LongSupplier {
    private static final long FRESH_MILLIS = 100;

    private final InstantSource clock;
    private final AtomicBoolean measuring = new AtomicBoolean();
    private volatile @Nullable BrokerBackend backend;
    private volatile long spareBytes = Long.MAX_VALUE;
    private volatile long measuredAt;

    SpareDiskGauge(InstantSource clock) {
        this.clock = clock;
    }

    /** Until this call the disk counts as endless, because vhosts start before their backend has opened. */
    void measure(BrokerBackend opened) {
        backend = opened;
    }

    @Override
    public long getAsLong() {
        BrokerBackend opened = backend;
        if (opened != null
                && Math.abs(clock.millis() - measuredAt) >= FRESH_MILLIS
                && measuring.compareAndSet(false, true)) {
            ForkJoinPool.commonPool().execute(() -> refresh(opened));
        }
        return spareBytes;
    }

    private void refresh(BrokerBackend opened) {
        try {
            spareBytes = opened.freeBytes().orElse(Long.MAX_VALUE) - JournalSizes.DEFAULT.reserveBytes();
        } catch (IOException e) {
            // The journals measure the same disk, and report its failure.
            spareBytes = Long.MAX_VALUE;
        } finally {
            measuredAt = clock.millis();
            measuring.set(false);
        }
    }
}

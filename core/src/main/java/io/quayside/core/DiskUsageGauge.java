package io.quayside.core;

import io.quayside.core.api.LocalVhost;
import io.quayside.core.tenant.DiskUsage;
import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Measures how full the disk is. A writer never waits for the disk, so reading this gives the last measurement, and starts
 * the next in the background. Thread-safe.
 */
final class DiskUsageGauge implements Supplier<DiskUsage> {
    private static final long FRESH_MILLIS = 100;

    private final InstantSource clock;
    private final AtomicBoolean measuring = new AtomicBoolean();
    private volatile @Nullable Broker broker;
    private volatile DiskUsage latest = DiskUsage.ENDLESS;
    private volatile long measuredAt;

    DiskUsageGauge(InstantSource clock) {
        this.clock = clock;
    }

    /** Until this call the disk counts as endless, because vhosts start before their broker has opened. */
    void measure(Broker opened) {
        broker = opened;
    }

    @Override
    public DiskUsage get() {
        Broker opened = broker;
        if (opened != null
                && Math.abs(clock.millis() - measuredAt) >= FRESH_MILLIS
                && measuring.compareAndSet(false, true)) {
            ForkJoinPool.commonPool().execute(() -> refresh(opened));
        }
        return latest;
    }

    private void refresh(Broker opened) {
        try {
            latest = new DiskUsage(
                    opened.localVhosts().stream()
                            .mapToLong(LocalVhost::storedBytes)
                            .sum(),
                    opened.freeBytes().orElse(Long.MAX_VALUE) - opened.reservedDiskBytes());
        } catch (IOException e) {
            // The journals measure the same disk, and report its failure.
            latest = DiskUsage.ENDLESS;
        } finally {
            measuredAt = clock.millis();
            measuring.set(false);
        }
    }
}

package io.quayside.core.journal;

import java.util.concurrent.locks.LockSupport;

/**
 * Spaces out syncs while work keeps arriving during them. On a quick disk they would otherwise cover a few messages
 * each, and take a third of the CPU. Clients that all wait for one sync leave nothing behind it, and are not held up.
 */
final class Gathering {
    private static final long SPACING_NANOS = 1_000_000;
    private static final int BUSY = 4;

    private int pressure;
    private long beganAt;

    void beforeWriting() {
        if (pressure >= BUSY) {
            LockSupport.parkNanos(beganAt + SPACING_NANOS - System.nanoTime());
        }
        beganAt = System.nanoTime();
    }

    void afterSync(boolean workIsWaiting) {
        pressure = workIsWaiting ? Math.min(2 * BUSY, pressure + 1) : Math.max(0, pressure - 2);
    }
}

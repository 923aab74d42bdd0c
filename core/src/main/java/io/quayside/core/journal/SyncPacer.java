package io.quayside.core.journal;

import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Spaces out syncs while clients stream messages. On a fast disk each sync would otherwise cover a few messages, and syncs
 * would take a third of the CPU. Spacing slows clients that wait for their confirms. So each time that a spaced sync finds the
 * clients waiting, or covers few messages, the pacer leaves twice as many syncs unspaced before it tries again.
 *
 * <p>For the appending thread, except for {@link #noteArrival}.
 */
final class SyncPacer {
    private static final long SPACING_NANOS = 2_000_000;

    /** With fewer messages in a spaced sync, the server has CPU to spare, and a quick confirm is worth more. */
    private static final int MIN_MESSAGES = 32;

    /** Clients that were silent for this long before a sync were probably waiting for it. */
    private static final long MAX_SILENCE_NANOS = SPACING_NANOS / 3;

    private static final int MAX_SYNCS_BETWEEN_TRIES = 1000;

    private final LongSupplier nanos;
    private final LongConsumer sleep;

    private volatile long lastArrivalNanos;
    private long beganNanos;
    private int syncsBetweenTries = 1;

    /** Counts only the syncs during which more work arrived, so that a lone client is never delayed. */
    private int syncsUntilTry = 1;

    SyncPacer() {
        this(System::nanoTime, LockSupport::parkNanos);
    }

    /** @param sleep is given nanoseconds */
    SyncPacer(LongSupplier nanos, LongConsumer sleep) {
        this.nanos = nanos;
        this.sleep = sleep;
    }

    /** The journal has been given work. */
    void noteArrival() {
        lastArrivalNanos = nanos.getAsLong();
    }

    void beforeWriting() {
        if (syncsUntilTry == 0) {
            sleep.accept(Math.max(0, beganNanos + SPACING_NANOS - nanos.getAsLong()));
        }
        beganNanos = nanos.getAsLong();
    }

    /** @param messages how many the sync covered */
    void afterSync(long messages) {
        long silenceNanos = beganNanos - lastArrivalNanos;
        if (syncsUntilTry > 0) {
            syncsUntilTry -= silenceNanos < 0 ? 1 : 0;
        } else if (messages >= MIN_MESSAGES && silenceNanos <= MAX_SILENCE_NANOS) {
            syncsBetweenTries /= 2;
        } else {
            syncsBetweenTries = Math.min(2 * syncsBetweenTries + 1, MAX_SYNCS_BETWEEN_TRIES);
            syncsUntilTry = syncsBetweenTries;
        }
    }
}

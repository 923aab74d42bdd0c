package io.quayside.cluster.vhost;

import java.util.concurrent.TimeUnit;

/**
 * Decides when a leader may begin another round with its followers while earlier rounds are unfinished. A round costs
 * every node a sync and several thread switches, whatever its size. So rounds overlap only as far as the network's delay
 * calls for: on a fast network each waits for the one before it, and carries more. Not thread-safe.
 */
final class RoundPacer {
    static final long NEVER = Long.MAX_VALUE;

    private static final long SPACING_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** Clients that send this much are streaming, and gain more from fewer rounds than they lose by a longer wait. */
    private static final int BULK_BYTES = 32 << 10;

    private static final long BULK_SPACING_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final int MAX_UNFINISHED = 32;
    private static final long SAMPLE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** The quickest recent round shows the network's delay, without the queueing that a busy processor adds. */
    private long quickestNanos = MAX_UNFINISHED * SPACING_NANOS;

    private long quickestInSampleNanos = Long.MAX_VALUE;
    private long sampleBeganNanos;
    private long nextDueNanos;

    RoundPacer(long nowNanos) {
        sampleBeganNanos = nowNanos;
    }

    /** Returns {@link #NEVER} if a round must finish first. */
    long nanosUntilNext(int unfinished, long nowNanos) {
        if (unfinished == 0) {
            return 0;
        } else if (unfinished >= Math.min(MAX_UNFINISHED, 1 + quickestNanos / SPACING_NANOS)) {
            return NEVER;
        }
        return Math.max(0, nextDueNanos - nowNanos);
    }

    /** @param isFull whether the round could carry no more, so that a longer wait would not make the next one larger */
    void began(long nowNanos, int bytes, boolean isFull) {
        long bulkSpacing = bytes >= BULK_BYTES && !isFull ? Math.min(BULK_SPACING_NANOS, quickestNanos / 2) : 0;
        nextDueNanos = nowNanos + Math.max(SPACING_NANOS, bulkSpacing);
    }

    void finished(long beganNanos, long nowNanos) {
        long tookNanos = nowNanos - beganNanos;
        quickestNanos = Math.min(quickestNanos, tookNanos);
        quickestInSampleNanos = Math.min(quickestInSampleNanos, tookNanos);
        if (nowNanos - sampleBeganNanos >= SAMPLE_NANOS) {
            quickestNanos = quickestInSampleNanos;
            quickestInSampleNanos = Long.MAX_VALUE;
            sampleBeganNanos = nowNanos;
        }
    }
}

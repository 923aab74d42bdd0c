package io.quayside.amqp.transport;

/**
 * Decides when to pause between the reads of one client, so that each read, and each wake-up and sync that follows it, covers many
 * messages. It pauses only for a client that writes very often without waiting for answers, and stops if that slows the client.
 */
final class ReadPacing {
    private static final long WINDOW_NANOS = 20_000_000;
    private static final long MAX_PAUSE_NANOS = 1_000_000;

    /** In one window, of the reads that had no answer before the next. */
    private static final int MIN_UNANSWERED_READS = 40;

    /** A read of this size is efficient already, and the client may be waiting for space in its socket buffer. */
    private static final int LARGE_READ_BYTES = 64 * 1024;

    /** The share of its unpaused rate that a client must keep. */
    private static final double MIN_RATE_KEPT = 0.8;

    /** After this long, the client must be seen streaming again. */
    private static final long MAX_PAUSING_NANOS = 25 * WINDOW_NANOS;

    private static final int MAX_WINDOWS_BETWEEN_TRIES = 250;

    /** The present period is one window without pauses, or all the windows with them. */
    private long periodStart;

    private long periodBytes;
    private long windowStart;
    private int unansweredReads;
    private boolean isAnswered = true;

    /** In bytes a nanosecond. 0 while there are no pauses. */
    private double unpausedRate;

    private int windowsBetweenTries;
    private int windowsUntilTry;

    void noteWrite() {
        isAnswered = true;
    }

    /** Returns 0 for no pause. */
    long pauseAfterRead(long bytes, long nowNanos) {
        periodBytes += bytes;
        unansweredReads += isAnswered ? 0 : 1;
        isAnswered = false;
        if (Math.abs(nowNanos - windowStart) >= WINDOW_NANOS) {
            endWindow(nowNanos);
        }
        return unpausedRate == 0 || bytes >= LARGE_READ_BYTES
                ? 0
                : (long) Math.min(MAX_PAUSE_NANOS, LARGE_READ_BYTES / 2.0 / unpausedRate);
    }

    private void endWindow(long now) {
        long periodNanos = now - periodStart;
        double rate = (double) periodBytes / periodNanos;
        windowStart = now;
        if (unpausedRate == 0) {
            windowsUntilTry = Math.max(0, windowsUntilTry - 1);
            boolean isStreaming =
                    periodNanos > 0 && periodNanos < 2 * WINDOW_NANOS && unansweredReads >= MIN_UNANSWERED_READS;
            startPeriod(isStreaming && windowsUntilTry == 0 ? rate : 0, now);
        } else if (rate < MIN_RATE_KEPT * unpausedRate) {
            windowsBetweenTries = Math.min(2 * windowsBetweenTries + 1, MAX_WINDOWS_BETWEEN_TRIES);
            windowsUntilTry = windowsBetweenTries;
            startPeriod(0, now);
        } else if (periodNanos >= MAX_PAUSING_NANOS) {
            windowsBetweenTries = 0;
            startPeriod(0, now);
        }
    }

    private void startPeriod(double newUnpausedRate, long now) {
        unpausedRate = newUnpausedRate;
        periodStart = now;
        periodBytes = 0;
        unansweredReads = 0;
    }
}

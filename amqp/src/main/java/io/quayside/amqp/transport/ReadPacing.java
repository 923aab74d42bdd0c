package io.quayside.amqp.transport;

/**
 * Decides when to pause between the reads of one client, so that each read, and each wake-up and sync that follows it, covers many
 * messages. It pauses only for a client that writes very often without waiting for answers, and stops if that slows the client.
 */
final class ReadPacing {
    private static final long WINDOW_NANOS = 20_000_000;
    private static final long MAX_PAUSE_NANOS = 1_000_000;

    /** Linux may not acknowledge what has not been read, and 200 small writes fill a send buffer of 128 KiB, which stalls the client. */
    private static final int MAX_WRITES_IN_PAUSE = 40;

    /** In one window, of the reads that had no answer before the next. */
    private static final int MIN_UNANSWERED_READS = 40;

    /** A read of this size is efficient already, and the client may be waiting for space in its socket buffer. */
    private static final int LARGE_READ_BYTES = 64 * 1024;

    /** The share of its unpaused rate that a client must keep. */
    private static final double MIN_RATE_KEPT = 0.8;

    /**
     * A client that the pauses slow is slow at most reads. A client that has only lost its processor for a moment is slow at one, though
     * its average may fall as far.
     */
    private static final double MIN_SHARE_OF_READS_AT_RATE = 0.6;

    /** After this many, the client must be seen streaming again. */
    private static final int MAX_PAUSED_WINDOWS = 100;

    private static final int MAX_WINDOWS_BETWEEN_TRIES = 250;

    private long lastReadNanos;
    private boolean isAnswered = true;

    private long windowStart;
    private long windowBytes;

    /** Stands for the size of one write. */
    private long smallestRead = Long.MAX_VALUE;

    private int reads;
    private int readsAtRate;
    private int unansweredReads;

    /** In bytes a nanosecond. 0 while there are no pauses. */
    private double unpausedRate;

    private long pauseNanos;
    private int pausedWindows;
    private int windowsBetweenTries;
    private int windowsUntilTry;

    void noteWrite() {
        isAnswered = true;
    }

    /** Returns 0 for no pause. */
    long pauseAfterRead(long bytes, long nowNanos) {
        windowBytes += bytes;
        smallestRead = Math.min(smallestRead, bytes);
        reads++;
        readsAtRate += keepsRate(bytes, nowNanos - lastReadNanos) ? 1 : 0;
        unansweredReads += isAnswered ? 0 : 1;
        isAnswered = false;
        lastReadNanos = nowNanos;
        if (Math.abs(nowNanos - windowStart) >= WINDOW_NANOS) {
            endWindow(nowNanos - windowStart);
            startWindow(nowNanos);
        }
        return unpausedRate == 0 || bytes >= LARGE_READ_BYTES ? 0 : pauseNanos;
    }

    private boolean keepsRate(long bytes, long nanos) {
        return bytes >= MIN_RATE_KEPT * unpausedRate * nanos;
    }

    private void endWindow(long nanos) {
        if (unpausedRate == 0) {
            windowsUntilTry = Math.max(0, windowsUntilTry - 1);
            boolean isStreaming = nanos > 0 && nanos < 2 * WINDOW_NANOS && unansweredReads >= MIN_UNANSWERED_READS;
            if (isStreaming && windowsUntilTry == 0) {
                startPausing((double) windowBytes / nanos);
            }
        } else if (keepsRate(windowBytes, nanos) || readsAtRate >= MIN_SHARE_OF_READS_AT_RATE * reads) {
            windowsBetweenTries /= 2;
            unpausedRate = ++pausedWindows < MAX_PAUSED_WINDOWS ? unpausedRate : 0;
        } else {
            windowsBetweenTries = Math.min(2 * windowsBetweenTries + 1, MAX_WINDOWS_BETWEEN_TRIES);
            windowsUntilTry = windowsBetweenTries;
            unpausedRate = 0;
        }
    }

    private void startPausing(double rate) {
        long bytesInPause = Math.min(LARGE_READ_BYTES / 2, MAX_WRITES_IN_PAUSE * smallestRead);
        unpausedRate = rate;
        pauseNanos = (long) Math.min(MAX_PAUSE_NANOS, bytesInPause / rate);
        pausedWindows = 0;
    }

    private void startWindow(long nowNanos) {
        windowStart = nowNanos;
        windowBytes = 0;
        smallestRead = Long.MAX_VALUE;
        reads = 0;
        readsAtRate = 0;
        unansweredReads = 0;
    }
}

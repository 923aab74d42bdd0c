package io.quayside.bridge.pump;

/**
 * How much a bridge does at once.
 *
 * @param prefetch the most messages that it holds
 * @param windowMillis how long a batch may wait to fill
 * @param concurrency the most batches in flight
 * @param attempts how often the target may fail on a message before that is parked
 * @param onePerGroup whether a batch may hold only one message of each group
 */
public record Pace(int prefetch, int batch, long windowMillis, int concurrency, int attempts, boolean onePerGroup) {
    /** For a connection that keeps the order by itself. */
    public static Pace pipelined(int prefetch) {
        return new Pace(prefetch, 250, 0, prefetch, 1, false);
    }
}

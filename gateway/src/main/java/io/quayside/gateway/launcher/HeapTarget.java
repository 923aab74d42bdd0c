package io.quayside.gateway.launcher;

import java.util.OptionalLong;

/**
 * Works out how small G1's heap could be without G1 growing it again.
 *
 * @param initialBytes the JVM's InitialHeapSize
 * @param minBytes the JVM's MinHeapSize
 * @param gcTimeRatio the JVM's GCTimeRatio
 */
record HeapTarget(long minBytes, long initialBytes, long maxBytes, long gcTimeRatio) {
    /** Shrinking takes a full collection, which stops the server for about a millisecond for each MiB in use. */
    private static final long MAX_USED_BYTES = 96 << 20;

    private static final long STEP_BYTES = 4 << 20;

    /** Pauses vary, so the target keeps their share this far below the share at which G1 grows the heap. */
    private static final double HEADROOM = 0.8;

    /** A smaller gain is not worth a pause. */
    private static final double MAX_KEPT_SHARE = 0.9;

    /**
     * Returns the size to shrink the heap to, or empty to leave it alone.
     *
     * @param usedBytes the size of the regions that the last collection left in use
     * @param pausedShare the share of the recent time that collections took
     */
    OptionalLong shrunkBytes(long committedBytes, long usedBytes, double pausedShare) {
        if (usedBytes > MAX_USED_BYTES) {
            return OptionalLong.empty();
        }
        // From below a quarter of its initial size, G1 grows a heap to over half of that size in one step.
        long least = Math.max(Math.max(minBytes, initialBytes / 4 + STEP_BYTES), 2 * usedBytes);
        for (long bytes = least; bytes <= committedBytes * MAX_KEPT_SHARE; bytes += STEP_BYTES) {
            // A pause takes as long in a smaller heap, but comes more often.
            if (pausedShare * committedBytes / bytes <= HEADROOM * shareThatGrows(bytes)) {
                return OptionalLong.of(bytes);
            }
        }
        return OptionalLong.empty();
    }

    /** G1 scales its goal down for a heap that is under half of its maximum, but not below 1%. */
    private double shareThatGrows(long heapBytes) {
        return Math.max(0.01, Math.min(1, 2.0 * heapBytes / maxBytes) / (1 + gcTimeRatio));
    }
}

package io.quayside.core.queue;

/**
 * How a server divides its memory.
 *
 * @param cachedBodyBytes bodies that are also on disk
 * @param transientBodyBytes bodies that are nowhere else; past this, the oldest go to disk
 * @param leaseBytes entries that are leased or returned; past this, those who hold many leases get no more
 * @param totalBytes all that queues hold; past this, publishers wait
 * @param inFlightBytes what is on its way in from all clients, and again on its way out
 * @param largeMessageBytes large messages that are not yet on disk, again those not yet written to consumers,
 *     and again the messages of open transactions
 */
public record MemoryBudget(
        long cachedBodyBytes,
        long transientBodyBytes,
        long pageBytes,
        long leaseBytes,
        long totalBytes,
        long inFlightBytes,
        long largeMessageBytes) {
    /** More would only repeat the operating system's cache. */
    private static final long MAX_CACHE_BYTES = 64L << 20;

    /** Queues, exchanges and bindings themselves. Past this, no more are made. */
    public long topologyBytes() {
        return totalBytes * 2 / 3;
    }

    /** What vhosts remember of the sends that producers may repeat. */
    public long producerHistoryBytes() {
        return totalBytes / 16;
    }

    /** What is left over is for connections, and for the collector to work in. */
    public static MemoryBudget ofHeap(long bytes) {
        return new MemoryBudget(
                Math.min(bytes / 10, MAX_CACHE_BYTES),
                bytes / 10,
                Math.min(bytes / 20, MAX_CACHE_BYTES),
                bytes / 8,
                bytes / 2,
                bytes / 16,
                bytes / 6);
    }
}

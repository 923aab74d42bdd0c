package io.quayside.core.queue;

/** How a vhost divides its share of the heap. What is left over is for connections, and for the collector to work in. */
public record MemoryBudget(long heapBytes) {
    private static final long MAX_CACHE_BYTES = 64L << 20;

    /** Bodies that are also on disk. More would only repeat the operating system's cache. */
    public long cachedBodyBytes() {
        return Math.min(heapBytes / 10, MAX_CACHE_BYTES);
    }

    /** Bodies that are nowhere else. Past this, the oldest go to disk. */
    long transientBodyBytes() {
        return heapBytes / 10;
    }

    long pageBytes() {
        return Math.min(heapBytes / 20, MAX_CACHE_BYTES);
    }

    /** Entries outside pages: leased, returned or delayed. Past this, those who hold many leases get no more. */
    long heldEntryBytes() {
        return heapBytes / 8;
    }

    /** Everything together. Past this, publishers wait. */
    long totalBytes() {
        return heapBytes / 2;
    }

    /** Bytes on their way in from all clients, and again on their way out. */
    public long inFlightBytes() {
        return heapBytes / 16;
    }
}

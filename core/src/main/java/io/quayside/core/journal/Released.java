package io.quayside.core.journal;

import io.quayside.core.disk.IdRange;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Roughly where entries have left their queues since the last checkpoint. It only tells the sweep where to look: a
 * message that fanned out is counted for each queue, and may still be live.
 */
public final class Released {
    private static final int CHUNK_BITS = 10;

    /** Stands for an unknown amount: more than any segment, and safe to add up. */
    static final long UNKNOWN_BYTES = 1L << 40;

    private final NavigableMap<Long, long[]> bytesByChunk = new TreeMap<>();
    private IdRange unknown = IdRange.EMPTY;
    private long totalBytes;

    public void add(long messageId, int size) {
        bytesByChunk.computeIfAbsent(messageId >>> CHUNK_BITS, chunk -> new long[1])[0] += size;
        totalBytes += size;
    }

    /** Entries among {@code ids} were dropped without being read. */
    public void addUnread(IdRange ids) {
        unknown = unknown.span(ids);
    }

    long totalBytes() {
        return unknown.isEmpty() ? totalBytes : UNKNOWN_BYTES;
    }

    long bytesAmong(IdRange ids) {
        if (unknown.overlaps(ids)) {
            return UNKNOWN_BYTES;
        }
        return bytesByChunk.subMap(ids.first() >>> CHUNK_BITS, true, ids.last() >>> CHUNK_BITS, true).values().stream()
                .mapToLong(bytes -> bytes[0])
                .sum();
    }
}

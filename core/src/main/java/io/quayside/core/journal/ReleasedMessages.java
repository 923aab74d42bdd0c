package io.quayside.core.journal;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.disk.IdRange;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Roughly which messages have left their queues since the last checkpoint. This only tells the sweep where to look: a
 * message that fanned out is counted for each queue, and may still be live.
 */
public final class ReleasedMessages {
    private static final int CHUNK_BITS = 10;
    private static final int MAX_SPREAD_CHUNKS = 4096;

    /** Stands for an unknown amount. It is larger than any segment, and small enough that sums do not overflow. */
    static final long UNKNOWN_BYTES = 1L << 40;

    private final NavigableMap<Long, long[]> bytesByChunk = new TreeMap<>();
    private IdRange unknown = IdRange.EMPTY;
    private long totalBytes;

    // Messages mostly leave in order.
    private long lastChunk = -1;
    private long[] bytesOfLastChunk = {};

    public void add(long messageId, long size) {
        if (messageId >>> CHUNK_BITS != lastChunk) {
            lastChunk = messageId >>> CHUNK_BITS;
            bytesOfLastChunk = bytesByChunk.computeIfAbsent(lastChunk, chunk -> new long[1]);
        }
        bytesOfLastChunk[0] += size;
        totalBytes += size;
    }

    /** Messages of this size in all have left from somewhere among {@code ids}. */
    public void addSpread(IdRange ids, long size) {
        long first = ids.first() >>> CHUNK_BITS;
        long last = ids.last() >>> CHUNK_BITS;
        if (last - first > MAX_SPREAD_CHUNKS) {
            addUnread(ids);
            return;
        }
        // The sweep needs an upper bound, and any chunk may have had them all.
        for (long chunk = first; chunk <= last; chunk++) {
            bytesByChunk.computeIfAbsent(chunk, same -> new long[1])[0] += size;
        }
        totalBytes += size;
    }

    /** Entries among {@code ids} were dropped without being read. */
    public void addUnread(IdRange ids) {
        unknown = unknown.span(ids);
    }

    void write(Encoder out) {
        out.number(unknown.first())
                .number(unknown.last())
                .list(
                        bytesByChunk.entrySet(),
                        (to, chunk) -> to.number(chunk.getKey()).number(chunk.getValue()[0]));
    }

    static ReleasedMessages read(Decoder in) {
        ReleasedMessages released = new ReleasedMessages();
        released.addUnread(new IdRange(in.number(), in.number()));
        for (long left = in.number(); left > 0; left--) {
            released.add(in.number() << CHUNK_BITS, in.number());
        }
        return released;
    }

    long totalBytes() {
        return unknown.isEmpty() ? totalBytes : UNKNOWN_BYTES;
    }

    long bytesIn(IdRange ids) {
        if (unknown.overlaps(ids)) {
            return UNKNOWN_BYTES;
        }
        return bytesByChunk.subMap(ids.first() >>> CHUNK_BITS, true, ids.last() >>> CHUNK_BITS, true).values().stream()
                .mapToLong(bytes -> bytes[0])
                .sum();
    }
}

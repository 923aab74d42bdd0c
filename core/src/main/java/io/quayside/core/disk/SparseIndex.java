package io.quayside.core.disk;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import java.util.Arrays;

/**
 * Says where to start reading a segment for a blob. Ids only rise, so one mark for every few kilobytes is enough. One thread may
 * add while others read.
 */
final class SparseIndex {
    private static final int BYTES_BETWEEN_MARKS = 32 * 1024;

    private long[] ids = new long[4];
    private long[] offsets = new long[4];
    private int markCount;
    private long lastMarkOffset = -BYTES_BETWEEN_MARKS;
    private volatile long lastId;

    static SparseIndex decode(byte[] bytes) {
        Decoder in = new Decoder(bytes);
        SparseIndex index = new SparseIndex();
        for (long left = in.number(); left > 0; left--) {
            index.mark(in.number(), in.number());
        }
        index.lastId = in.number();
        return index;
    }

    synchronized byte[] encode() {
        Encoder out = new Encoder().number(markCount);
        for (int i = 0; i < markCount; i++) {
            out.number(ids[i]).number(offsets[i]);
        }
        return out.number(lastId).toArray();
    }

    void add(long id, long offset) {
        if (id <= lastId) {
            throw new IllegalArgumentException("blob " + id + " cannot follow blob " + lastId);
        }
        if (offset - lastMarkOffset >= BYTES_BETWEEN_MARKS) {
            mark(id, offset);
            lastMarkOffset = offset;
        }
        lastId = id;
    }

    private synchronized void mark(long id, long offset) {
        if (markCount == ids.length) {
            ids = Arrays.copyOf(ids, 2 * markCount);
            offsets = Arrays.copyOf(offsets, 2 * markCount);
        }
        ids[markCount] = id;
        offsets[markCount++] = offset;
    }

    synchronized IdRange ids() {
        return markCount == 0 ? IdRange.EMPTY : new IdRange(ids[0], Math.max(ids[0], lastId));
    }

    /** An offset at or before the blob, whose id must be within {@link #ids}. */
    synchronized long offsetBefore(long id) {
        int found = Arrays.binarySearch(ids, 0, markCount, id);
        return offsets[found >= 0 ? found : -found - 2];
    }
}

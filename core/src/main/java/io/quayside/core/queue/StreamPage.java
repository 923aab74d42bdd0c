package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import io.quayside.core.disk.IdRange;
import io.quayside.core.fact.StreamFact;
import io.quayside.core.journal.PageSlots;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive messages of a stream. Each has a slot with its id and, in place of an expiry, the time at which it was
 * appended. This object is their summary, which stays in memory. Ids need not rise, because a delayed message is appended
 * late.
 */
public final class StreamPage {
    static final int CAPACITY = 2048;
    static final int SUMMARY_BYTES = 160;

    final long firstOffset;
    int count;
    long bytes;
    long firstAt;
    long lastAt;
    private long lowestId = Long.MAX_VALUE;
    private long highestId;

    /** The id of the stored copy, or 0 if the page must be stored again. */
    long storedPageId;

    /** Null once the page is on disk only. It never takes a message after that. */
    @Nullable
    PageSlots slots;

    StreamPage(long firstOffset, long firstAt) {
        this.firstOffset = firstOffset;
        this.firstAt = firstAt;
    }

    static StreamPage restored(StreamFact.PageKept kept) {
        StreamPage page = new StreamPage(kept.firstOffset(), kept.firstAt());
        page.storedPageId = kept.pageId();
        page.count = kept.count();
        page.bytes = kept.bytes();
        page.lowestId = kept.lowestId();
        page.highestId = kept.highestId();
        page.lastAt = kept.lastAt();
        return page;
    }

    StreamFact.PageKept summary(long queueId) {
        return new StreamFact.PageKept(
                queueId, storedPageId, firstOffset, count, bytes, lowestId, highestId, firstAt, lastAt);
    }

    void add(long id, long at, int fingerprint, int size, int bodyBytes) {
        requireNonNull(slots).add(id, at, fingerprint, size, bodyBytes, true, 0);
        count++;
        bytes += size;
        lastAt = at;
        lowestId = Math.min(lowestId, id);
        highestId = Math.max(highestId, id);
        storedPageId = 0;
    }

    public long firstOffset() {
        return firstOffset;
    }

    /** The offset after the page's last message. */
    public long endOffset() {
        return firstOffset + count;
    }

    public long storedPageId() {
        return storedPageId;
    }

    public @Nullable PageSlots slotsInMemory() {
        return slots;
    }

    IdRange ids() {
        return new IdRange(lowestId, highestId);
    }
}

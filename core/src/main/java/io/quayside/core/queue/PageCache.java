package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import io.quayside.core.journal.Batch;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.memory.MemoryAccount;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tracks which pages of a vhost's queues are in memory. Pages that have not been used lately are evicted first. */
final class PageCache {
    private static final long BYTES_STORED_AHEAD_PER_TURN = 256 << 10;

    private final Set<ReadyPage> resident = new LinkedHashSet<>();
    /** The pages that {@link #storeAhead} has yet to look at. Null unless a checkpoint is being prepared. */
    private @Nullable Deque<ReadyPage> toStoreAhead;

    private long slotBytes;
    private long count;
    private long extraSummaryBytes;
    long lastPageId;

    void register(ReadyPage page) {
        count++;
        if (page.slots != null) {
            markResident(page);
        }
    }

    /** @param change 1 for a new page, and -1 for a dropped page */
    void count(HeldPage page, int change) {
        count += change;
        extraSummaryBytes += (long) change * page.extraSummaryBytes();
    }

    /** Returns the id that the slots are stored under. */
    long store(PageSlots slots, Batch overflow) {
        overflow.storePage(++lastPageId, slots.encode());
        return lastPageId;
    }

    void markResident(ReadyPage page) {
        resident.add(page);
        slotBytes += page.slots().heapBytes();
    }

    void addSlotBytes(long bytes) {
        slotBytes += bytes;
    }

    void unregister(ReadyPage page) {
        count--;
        if (page.slots != null) {
            evict(page);
        }
    }

    /** Adds the page to the batch, unless its stored copy is still valid. */
    void store(ReadyPage page, Batch overflow) {
        if (page.storedPageId == 0) {
            page.storedPageId = store(requireNonNull(page.slots), overflow);
        }
    }

    /**
     * Stores a few changed pages ahead of a checkpoint, which would otherwise store them all at once while every client
     * waits. Each page is visited once, so the work ends however fast pages change. Returns whether more pages are
     * left.
     */
    boolean storeAhead(Batch overflow) {
        Deque<ReadyPage> left = toStoreAhead == null ? new ArrayDeque<>(resident) : toStoreAhead;
        for (long bytes = 0; bytes < BYTES_STORED_AHEAD_PER_TURN && !left.isEmpty(); ) {
            ReadyPage page = left.remove();
            // A lane's last page is skipped, since it would only change again.
            if (page.storedPageId == 0 && page.lane.tail != page && resident.contains(page)) {
                bytes += page.slots().heapBytes();
                store(page, overflow);
            }
        }
        toStoreAhead = left.isEmpty() ? null : left;
        return toStoreAhead != null;
    }

    /** @param otherBytes what streams hold of the same account */
    void shrink(MemoryAccount account, long otherBytes, Batch overflow) {
        long limit = account.allowance() - otherBytes;
        while (slotBytes > limit && !resident.isEmpty()) {
            ReadyPage oldest = resident.iterator().next();
            if (oldest.recentlyUsed) {
                oldest.recentlyUsed = false;
                resident.remove(oldest);
                resident.add(oldest);
            } else {
                store(oldest, overflow);
                evict(oldest);
            }
        }
        account.set(slotBytes + otherBytes);
    }

    private void evict(ReadyPage page) {
        resident.remove(page);
        slotBytes -= requireNonNull(page.slots).heapBytes();
        page.slots = null;
        if (page.lane.tail == page) {
            page.lane.tail = null;
        }
    }

    long slotBytes() {
        return slotBytes;
    }

    long summaryBytes() {
        return count * Page.SUMMARY_BYTES + extraSummaryBytes;
    }
}

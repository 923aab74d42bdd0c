package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import io.quayside.core.journal.Batch;
import java.util.LinkedHashSet;
import java.util.Set;

/** Which pages are in memory, across a vhost's queues. One that has not been used lately leaves first. */
final class Pages {
    private final Set<Page> resident = new LinkedHashSet<>();
    private long slotBytes;
    private long count;
    long lastPageId;

    void created(Page page) {
        count++;
        if (page.slots != null) {
            cameIn(page);
        }
    }

    void cameIn(Page page) {
        resident.add(page);
        slotBytes += page.slots().heapBytes();
    }

    void grew(long bytes) {
        slotBytes += bytes;
    }

    void dropped(Page page) {
        count--;
        if (page.slots != null) {
            release(page);
        }
    }

    /** Makes sure that the journal has, or is about to get, the page as it is now. */
    void store(Page page, Batch overflow) {
        if (page.storedAs == 0) {
            page.storedAs = ++lastPageId;
            overflow.storePage(page.storedAs, requireNonNull(page.slots).encode());
        }
    }

    void shrink(MemoryPools.Share share, Batch overflow) {
        long limit = share.allowance();
        while (slotBytes > limit && !resident.isEmpty()) {
            Page oldest = resident.iterator().next();
            if (oldest.recentlyUsed) {
                oldest.recentlyUsed = false;
                resident.remove(oldest);
                resident.add(oldest);
            } else {
                store(oldest, overflow);
                release(oldest);
            }
        }
        share.report(slotBytes);
    }

    private void release(Page page) {
        resident.remove(page);
        slotBytes -= requireNonNull(page.slots).heapBytes();
        page.slots = null;
        if (page.lane.tail == page) {
            page.lane.tail = null;
        }
    }

    long bytes() {
        return slotBytes + count * Page.SUMMARY_BYTES;
    }
}

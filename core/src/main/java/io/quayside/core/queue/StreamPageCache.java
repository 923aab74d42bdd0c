package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import io.quayside.core.journal.Batch;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.memory.MemoryAccount;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The pages of a vhost's streams that are in memory. Those are only the pages that are being filled: readers read the others
 * for themselves, and so evict nothing.
 */
final class StreamPageCache {
    private final PageCache ids;
    private final Set<StreamPage> open = new LinkedHashSet<>();
    private final Set<StreamPage> full = new LinkedHashSet<>();
    private long slotBytes;
    private long pageCount;

    /** @param ids numbers the stored pages of queues and streams alike */
    StreamPageCache(PageCache ids) {
        this.ids = ids;
    }

    void register(StreamPage page) {
        pageCount++;
    }

    void open(StreamPage page) {
        page.slots = new PageSlots(4);
        slotBytes += page.slots.heapBytes();
        open.add(page);
    }

    void addSlotBytes(long bytes) {
        slotBytes += bytes;
    }

    /** The page takes no more messages. */
    void close(StreamPage page) {
        if (open.remove(page)) {
            full.add(page);
        }
    }

    void unregister(StreamPage page) {
        pageCount--;
        forgetSlots(page);
    }

    /** Adds the page to the batch, unless its stored copy is still valid. */
    void store(StreamPage page, Batch overflow) {
        if (page.storedPageId == 0) {
            page.storedPageId = ids.store(requireNonNull(page.slots), overflow);
        }
    }

    void shrink(MemoryAccount account, Batch overflow) {
        while (!full.isEmpty()) {
            evict(full.iterator().next(), overflow);
        }
        while (!open.isEmpty() && slotBytes > account.allowance() / 2) {
            evict(open.iterator().next(), overflow);
        }
    }

    private void evict(StreamPage page, Batch overflow) {
        store(page, overflow);
        forgetSlots(page);
    }

    private void forgetSlots(StreamPage page) {
        if (page.slots != null) {
            slotBytes -= page.slots.heapBytes();
            page.slots = null;
            open.remove(page);
            full.remove(page);
        }
    }

    long slotBytes() {
        return slotBytes;
    }

    long summaryBytes() {
        return pageCount * StreamPage.SUMMARY_BYTES;
    }
}

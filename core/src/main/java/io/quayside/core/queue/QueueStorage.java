package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import io.quayside.core.disk.DamageException;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Journal;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.journal.ReleasedMessages;
import io.quayside.core.memory.VhostMemory;
import io.quayside.core.report.SeriesTracker;
import io.quayside.core.time.Timers;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** What the queues of one vhost share: caches, memory accounts, timers, and access to the journal's pages. */
public final class QueueStorage {
    private static final int DISCARDED_PAGES_PER_TURN = 16;
    private static final int MAX_LEASES_UNDER_PRESSURE = 2048;

    final Timers timers;
    /** The default does nothing, for the salvage of a damaged vhost. */
    Listener listener = new Listener() {};

    final PageCache pages = new PageCache();
    final StreamPageCache streamPages = new StreamPageCache(pages);
    final HeldEntryPager pager = new HeldEntryPager();
    long heldEntries;

    /** The heap bytes of all indexes of message groups. */
    long groupIndexBytes;

    /** How many of the held entries are leased, or have been. */
    long deliveredEntries;

    /** How many deliveries from streams are unsettled. */
    long streamLeases;

    /** See {@link #storedBytes()}. Held entries and pages keep it up to date. */
    long storedBytes;

    private final SeriesTracker changes = new SeriesTracker();
    private final Journal journal;
    private final VhostMemory memory;
    private final BodyCache bodies = new BodyCache();
    private ReleasedMessages released = new ReleasedMessages();

    /** Cached by {@link #reportMemory}, because every delivery needs it. */
    private long leaseAllowance;

    /** The slots of purged or deleted queues whose bodies have yet to be released. */
    private final Deque<PageSlots> discarded = new ArrayDeque<>();

    /** The events that the writer must act on. */
    public interface Listener {
        /** The queue's ready entries have changed. */
        default void readyChanged(Queue queue) {}

        /** A lease or a delay has ended, or a ready entry has expired. */
        default void entryDue(Queue queue, Entry entry) {}

        /** The sticky group that waited for this message may be delivered again. */
        default void groupReleased(Queue queue, long messageId) {}

        /** The stream may hold more than its retention allows. */
        default void streamDue(Queue stream) {}

        /** An entry in the page may have expired. */
        default void pageDue(Page page) {}

        /** One of the queue's pages has been set aside, since it cannot be read. */
        default void damaged(Queue queue, String what) {}
    }

    public QueueStorage(Timers timers, Journal journal, VhostMemory memory) {
        this.timers = timers;
        this.journal = journal;
        this.memory = memory;
    }

    public void setListener(Listener listener) {
        this.listener = listener;
    }

    public SeriesTracker changes() {
        return changes;
    }

    public VhostMemory memory() {
        return memory;
    }

    /** The size of all messages, with their headers, each counted once for every queue that has it. */
    public long storedBytes() {
        return storedBytes;
    }

    public long now() {
        return timers.now();
    }

    public BodyCache bodies() {
        return bodies;
    }

    public long lastPageId() {
        return pages.lastPageId;
    }

    public void resumeAfterPageId(long pageId) {
        pages.lastPageId = Math.max(pages.lastPageId, pageId);
    }

    public ReleasedMessages released() {
        return released;
    }

    public ReleasedMessages takeReleased() {
        ReleasedMessages taken = released;
        released = new ReleasedMessages();
        return taken;
    }

    /** The limit falls as leases use up their memory allowance, but never to 0. */
    public int maxLeasesPerConsumer() {
        long bytes = leaseBytes();
        if (bytes <= leaseAllowance / 2) {
            return Integer.MAX_VALUE;
        }
        return bytes <= leaseAllowance ? MAX_LEASES_UNDER_PRESSURE : 1;
    }

    private long leaseBytes() {
        return (deliveredEntries + streamLeases) * Entry.HEAP_BYTES;
    }

    /**
     * Brings the vhost's accounts for leases and for queue state up to date.
     *
     * @param otherStateBytes the vhost's other state that cannot move to disk
     */
    public void reportMemory(long otherStateBytes) {
        memory.leases.set(leaseBytes());
        leaseAllowance = memory.leases.allowance();

        long undeliveredBytes = (heldEntries - deliveredEntries) * Entry.HEAP_BYTES;
        long unpageableBytes =
                journal.supportsPaging() ? 0 : bodies.bytes() + pages.slotBytes() + streamPages.slotBytes();
        memory.queueState.set(pages.summaryBytes()
                + streamPages.summaryBytes()
                + groupIndexBytes
                + undeliveredBytes
                + unpageableBytes
                + otherStateBytes);
    }

    /** Releases a slice of the bodies of purged entries, and returns whether more are left. */
    public boolean releaseDiscardedBodies() {
        for (int i = 0; i < DISCARDED_PAGES_PER_TURN && !discarded.isEmpty(); i++) {
            PageSlots slots = discarded.remove();
            for (int slot = 0; slot < slots.length(); slot++) {
                if (!slots.isRemoved(slot)) {
                    release(slots.id(slot), slots.size(slot));
                }
            }
        }
        return !discarded.isEmpty();
    }

    /** Evicts the bodies, pages and entries that exceed their allowances. */
    public void shrink(Batch overflow) {
        if (journal.supportsPaging()) {
            bodies.shrink(memory.bodyCache, memory.transientCache, overflow);
            streamPages.shrink(memory.pageCache, overflow);
            pages.shrink(memory.pageCache, streamPages.slotBytes(), overflow);
            pager.shrink(memory.entryCache, overflow);
        }
    }

    /** Does a slice of the next checkpoint's work, and returns whether more is left. */
    public boolean prepareCheckpoint(Batch overflow) {
        return pages.storeAhead(overflow);
    }

    /** Installs the slots that were read, unless the page is back in memory or has changed since the read began. */
    public void install(Page page, long storedPageId, PageSlots slots) {
        if (page.isOnDiskOnly() && page.storedPageId == storedPageId) {
            page.install(slots);
        }
    }

    /** Waits for the disk only in replay, because live facts name only entries that are in memory. */
    void fetchNow(Page page) {
        if (page.isOnDiskOnly()) {
            readPageNow(page.storedPageId)
                    .ifPresentOrElse(slots -> install(page, page.storedPageId, slots), () -> onUnreadablePage(page));
        }
    }

    /** Like {@link #fetchNow}, but installs the page only if it holds the entry. Returns whether it does. */
    boolean fetchNowIfItHolds(HeldPage page, long messageId) {
        Optional<PageSlots> slots = readPageNow(page.storedPageId);
        boolean holds = slots.isPresent() && slots.get().find(messageId) >= 0;
        if (holds) {
            page.install(slots.get());
        } else if (slots.isEmpty()) {
            onUnreadablePage(page);
        }
        return holds;
    }

    /** Stores a page that holds something other than entries, and returns the page's id. */
    public long storePage(PageSlots slots, Batch overflow) {
        return pages.store(slots, overflow);
    }

    /** Empty if the page is damaged. This waits for the disk, so it is for recovery only. */
    public Optional<PageSlots> readPageNow(long pageId) {
        try {
            return Optional.of(journal.readPageNow(pageId));
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof DamageException && !journal.isReplicated()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /**
     * Handles a page whose stored copy is damaged. If its slots are in memory, they are simply stored again.
     *
     * @throws UncheckedIOException on a node of a cluster, where the other nodes have sound copies and should take over
     */
    public void onUnreadablePage(Page page) {
        if (!page.isOnDiskOnly()) {
            page.storedPageId = 0;
            return;
        }
        long pageId = page.storedPageId;
        int messages = page.count;
        page.queue().isolateDamaged(page);
        reportDamage(page.queue(), pageId, messages);
    }

    void reportDamage(Queue queue, long pageId, int messages) {
        String what = "page " + pageId + ", with the places of " + messages + " messages, cannot be read";
        if (journal.isReplicated()) {
            throw new UncheckedIOException(new DamageException("in queue '" + queue.name() + "', " + what));
        }
        listener.damaged(queue, what);
    }

    /** True if a stream's messages must stay in memory, because there is no disk to read them from. */
    public boolean keepsStreamsInMemory() {
        return !journal.supportsPaging();
    }

    /** Ends one reference to a cached body, if the body can be read back from disk. */
    public void forgetStoredBody(long id) {
        bodies.releaseIfOnDisk(id);
    }

    /** How many bytes this vhost may spend on objects that could be in pages. Unlimited if the journal cannot page. */
    public long pageableAllowance() {
        return journal.supportsPaging() ? memory.entryCache.allowance() : Long.MAX_VALUE;
    }

    void releaseUnread(Page page) {
        released.addUnread(page.ids());
    }

    void release(long id, int size) {
        bodies.release(id);
        if (journal.supportsPaging()) {
            released.add(id, size);
        }
    }

    void drop(StreamPage page) {
        if (keepsStreamsInMemory()) {
            discarded.add(requireNonNull(page.slots));
        } else {
            released.addSpread(page.ids(), page.bytes);
        }
        streamPages.unregister(page);
    }

    /** Forgets a page, and releases the messages that are left in it. */
    void drop(ReadyPage page) {
        if (page.isOnDiskOnly()) {
            releaseUnread(page);
        } else if (page.count > 0) {
            discarded.add(page.slots());
        }
        page.clear();
        pages.unregister(page);
    }
}

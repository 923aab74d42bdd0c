package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.time.Timers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Up to {@link #CAPACITY} consecutive entries that have never been delivered. Their slots may be on disk only. */
final class ReadyPage extends Page {
    static final int CAPACITY = 1024;

    /** The page's key in its lane. No entry has a lower id. */
    final long key;

    private int transientCount;
    private long transientBodyBytes;
    private long transientStoredBytes;

    boolean hasGroups;

    @Nullable
    PageSlots slots;

    /** The first slot that has not been removed. */
    private int head;

    boolean recentlyUsed;

    ReadyPage(PriorityLane lane, long firstId) {
        super(lane);
        this.key = firstId;
        this.firstId = firstId;
    }

    static ReadyPage restored(PriorityLane lane, Fact.PageKept kept) {
        ReadyPage page = new ReadyPage(lane, kept.firstId());
        page.restore(kept);
        lane.storage.storedBytes += page.storedBytes;
        page.hasGroups = kept.hasGroups();
        page.scheduleDeadline();
        return page;
    }

    @Override
    void addToCheckpoint(Checkpoint checkpoint) {
        checkpoint.pages().add(new Checkpoint.StoredPage(storedPageId, ids(), count * PageSlots.SLOT_BYTES));
        int lasting = count - transientCount;
        if (lasting > 0 && queue().survivesRestart()) {
            checkpoint
                    .facts()
                    .add(new Fact.PageKept(
                            queue().id(),
                            lane.priority,
                            storedPageId,
                            firstId,
                            lastId,
                            lasting,
                            bodyBytes - transientBodyBytes,
                            storedBytes - transientStoredBytes,
                            earliestDeadline,
                            earliestRetained,
                            hasGroups));
        }
    }

    @Override
    public boolean isOnDiskOnly() {
        return slots == null && count > 0;
    }

    @Override
    public List<Entry> expired() {
        long now = lane.storage.timers.now();
        List<Entry> expired = new ArrayList<>();
        earliestDeadline = Timers.NEVER;
        earliestRetained = Timers.NEVER;
        for (int slot = head; count > 0 && slot < slots().length(); slot++) {
            if (slots().isRemoved(slot)) {
                continue;
            }
            long expiry = slots().expiry(slot);
            if (queue().deadline(expiry) <= now) {
                expired.add(entry(slot));
            } else {
                noteDeadline(expiry);
            }
        }
        expired.sort(Comparator.comparingLong(Entry::expiresAt));
        scheduleDeadline();
        return expired;
    }

    @Override
    public List<Entry> withFingerprint(int fingerprint) {
        return liveSlots()
                .filter(slot -> slots().fingerprint(slot) == fingerprint)
                .mapToObj(this::entry)
                .toList();
    }

    PageSlots slots() {
        recentlyUsed = true;
        return requireNonNull(slots);
    }

    Entry first() {
        return entry(head);
    }

    Stream<Entry> entries() {
        return liveSlots().mapToObj(this::entry);
    }

    Stream<Entry> entriesAfter(long id) {
        return liveSlotsFrom(slots().firstFrom(id + 1)).mapToObj(this::entry);
    }

    @Nullable
    Entry firstAfter(long id) {
        PageSlots from = slots();
        int slot = Math.max(head, from.firstFrom(id + 1));
        while (slot < from.length() && from.isRemoved(slot)) {
            slot++;
        }
        return slot < from.length() ? entry(slot) : null;
    }

    @Nullable
    Entry find(long id) {
        int slot = slotOf(id);
        return slot < 0 ? null : entry(slot);
    }

    void add(Entry entry) {
        entry.addTo(slots());
        lastId = entry.id;
        count++;
        transientCount += entry.journaled ? 0 : 1;
        bodyBytes += entry.bodyBytes;
        transientBodyBytes += entry.journaled ? 0 : entry.bodyBytes;
        addStoredBytes(entry.size);
        transientStoredBytes += entry.journaled ? 0 : entry.size;
        hasGroups |= entry.group != 0;
        storedPageId = 0;
        if (noteDeadline(entry.expiry)) {
            scheduleDeadline();
        }
    }

    void remove(Entry entry) {
        slots().remove(slotOf(entry.id));
        count--;
        transientCount -= entry.journaled ? 0 : 1;
        bodyBytes -= entry.bodyBytes;
        transientBodyBytes -= entry.journaled ? 0 : entry.bodyBytes;
        addStoredBytes(-entry.size);
        transientStoredBytes -= entry.journaled ? 0 : entry.size;
        // The summary records removals from the front, so the stored copy stays valid until half of it is removed.
        if (entry.id != firstId || count == slots().length() / 2) {
            storedPageId = 0;
        }
        skipRemoved();
    }

    @Override
    void install(PageSlots stored) {
        // The stored copy still has the entries that left from the front, and transient entries from before a restart.
        for (int slot = 0; slot < stored.length(); slot++) {
            if (stored.id(slot) < firstId || (transientCount == 0 && !stored.isJournaled(slot))) {
                stored.remove(slot);
            }
        }
        slots = stored;
        head = 0;
        skipRemoved();
        // A summary from format version 3 has counted only the bodies.
        addStoredBytes(liveSlots().mapToLong(stored::size).sum() - storedBytes);
        lane.storage.pages.markResident(this);
    }

    @Override
    void clear() {
        addStoredBytes(-storedBytes);
        super.clear();
    }

    private void addStoredBytes(long bytes) {
        storedBytes += bytes;
        lane.storage.storedBytes += bytes;
    }

    private IntStream liveSlots() {
        return liveSlotsFrom(head);
    }

    private IntStream liveSlotsFrom(int first) {
        return count == 0
                ? IntStream.empty()
                : IntStream.range(first, slots().length()).filter(slot -> !slots().isRemoved(slot));
    }

    private int slotOf(long id) {
        return id == firstId ? head : slots().find(id);
    }

    private Entry entry(int slot) {
        PageSlots from = slots();
        return new Entry(
                from.id(slot),
                lane,
                from.size(slot),
                from.bodyBytes(slot),
                from.isJournaled(slot),
                from.fingerprint(slot),
                from.group(slot),
                from.expiry(slot));
    }

    private void skipRemoved() {
        PageSlots from = slots();
        while (count > 0 && from.isRemoved(head)) {
            head++;
        }
        firstId = count > 0 ? from.id(head) : firstId;
    }
}

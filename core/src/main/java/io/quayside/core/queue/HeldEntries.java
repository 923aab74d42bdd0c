package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.queue.Entry.State;
import io.quayside.core.time.Timers;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps and counts the entries of one queue that are in no {@link ReadyPage}. Each is an object, or is in a
 * {@link HeldPage}.
 */
@SuppressWarnings("EnumOrdinal") // An array, because this runs for every message.
final class HeldEntries {
    private static final int STATES = State.values().length;

    private final Queue queue;
    private final QueueStorage storage;
    private final Map<Long, Entry> objects = new HashMap<>();
    private int pageableObjects;

    /** Null until the queue first pages out an entry, which most never do. */
    private @Nullable HeldPages pages;

    /** Null until a sticky group is first held back. */
    private @Nullable HeldBackGroups heldBackGroups;

    // These three also count the entries in held pages.
    private final int[] countByState = new int[STATES];
    private long upcomingBodyBytes;
    private long leasedBodyBytes;

    HeldEntries(Queue queue, QueueStorage storage) {
        this.queue = queue;
        this.storage = storage;
    }

    int count(State state) {
        return countByState[state.ordinal()];
    }

    /** Counts the entries that are delayed, or sent in a prepared branch. */
    int upcoming() {
        return count(State.DELAYED) + count(State.PREPARED_SEND);
    }

    long upcomingBodyBytes() {
        return upcomingBodyBytes;
    }

    long leasedBodyBytes() {
        return leasedBodyBytes;
    }

    @Nullable
    Entry object(long messageId) {
        return objects.get(messageId);
    }

    boolean isObject(long messageId) {
        return objects.containsKey(messageId);
    }

    Collection<Entry> objects() {
        return Collections.unmodifiableCollection(objects.values());
    }

    Collection<HeldPage> pages() {
        return pages == null ? List.of() : pages.all();
    }

    @Nullable
    HeldPage pageOfReceived(long messageId) {
        return pages == null || isObject(messageId) ? null : pages.holdingReceived(messageId);
    }

    /** Reads the entry's held page, if it is in one. This waits for the disk, so it is for replay only. */
    @Nullable
    Entry findInPages(long messageId) {
        if (pages != null) {
            for (HeldPage page : pages.thatMayHold(messageId)) {
                if (storage.fetchNowIfItHolds(page, messageId)) {
                    return objects.get(messageId);
                }
            }
        }
        return null;
    }

    /** See {@link Queue#deferDelayed}. */
    boolean deferDelayed(Entry entry) {
        return pages != null && pages.defer(entry);
    }

    /** Deferred entries get their timers back one at a time, so that they fall due in order. */
    private void resumeFirstDeferred() {
        Entry first = pages == null ? null : pages.firstDeferredIfFree();
        if (first != null) {
            setTimer(first, Math.min(first.hiddenUntil, storage.timers.now()));
        }
    }

    /** Replaces the entry's timer. With {@link Timers#NEVER}, it only cancels it. */
    private void setTimer(Entry entry, long due) {
        if (entry.timer != null) {
            entry.timer.cancel();
        }
        entry.timer =
                due == Timers.NEVER ? null : storage.timers.at(due, () -> storage.listener.entryDue(queue, entry));
    }

    void holdGroupBack(Entry entry, UUID group) {
        heldBackGroups = heldBackGroups == null ? new HeldBackGroups() : heldBackGroups;
        heldBackGroups.add(entry, group);
    }

    boolean isHeldBack(UUID group, Entry entry) {
        return heldBackGroups != null && heldBackGroups.hasDelayBefore(group, entry.id);
    }

    /** Releases the sticky group that waits for this entry, if there is one. */
    void releaseGroup(Entry entry) {
        if (entry.heldBackGroup != null) {
            requireNonNull(heldBackGroups).remove(entry);
            storage.listener.groupReleased(queue, entry.id);
        }
    }

    void add(Entry entry, State state) {
        entry.state = state;
        objects.put(entry.id, entry);
        recount(entry, 1);
        setTimer(entry, entry.deadline());
        entry.lane.onHeld(entry);
        entry.lane.afterChange(entry);
        if (state == State.READY) {
            storage.listener.readyChanged(queue);
        }
    }

    /** Returns false if the entry is not among the objects. */
    boolean remove(Entry entry) {
        if (objects.isEmpty() || objects.remove(entry.id) == null) {
            return false;
        }
        recount(entry, -1);
        setTimer(entry, Timers.NEVER);
        if (pages != null && pages.removeDeferred(entry)) {
            resumeFirstDeferred();
        }
        entry.lane.onReleased(entry);
        return true;
    }

    /** @param entries in id order. All have the same lane and state, and either all or none are journaled */
    void pageOut(List<Entry> entries, Batch overflow) {
        PageSlots slots = HeldPage.slotsOf(entries);
        HeldPage page = HeldPage.of(entries, storage.pages.store(slots, overflow));
        addPage(page);
        page.lane.fifoGroups().ifPresent(groups -> groups.beforePageOut(page, slots));
        for (Entry entry : entries) {
            remove(entry);
            entry.lane.afterChange(entry);
        }
    }

    void pageIn(HeldPage page, PageSlots slots, List<Entry> entries) {
        page.lane.fifoGroups().ifPresent(groups -> groups.beforePageIn(page, slots));
        removePage(page);
        entries.forEach(entry -> add(entry, page.state));
        resumeFirstDeferred();
    }

    void addPage(HeldPage page) {
        pages = pages == null ? new HeldPages() : pages;
        pages.add(page);
        page.lane.fifoGroups().ifPresent(groups -> groups.onHeldPageAdded(page));
        recount(page, 1);
        page.scheduleDeadline();
    }

    /** Forgets these pages without reading them. */
    void dropPages(List<HeldPage> dropped) {
        dropped.forEach(this::removePage);
        queue.ready().lanes().forEach(lane -> lane.fifoGroups().ifPresent(GroupScheduler::forgetClearedPages));
        resumeFirstDeferred();
    }

    private void removePage(HeldPage page) {
        requireNonNull(pages).remove(page);
        recount(page, -1);
        page.clear();
    }

    void addToCheckpoint(Checkpoint checkpoint) {
        pages().forEach(page -> page.addToCheckpoint(checkpoint));
        // Sorted, so that leases which end at the same time still end in id order after a restart.
        objects.values().stream().sorted(Entry.BY_ID).forEach(entry -> entry.addToCheckpoint(checkpoint));
    }

    private void recount(HeldPage page, int change) {
        recount(page.state, change * page.count, change * page.bodyBytes);
        storage.pages.count(page, change);
        storage.storedBytes += change * page.storedBytes;
        if (page.state == State.READY) {
            page.lane.count(page, change);
        }
    }

    private void recount(Entry entry, int change) {
        recount(entry.state, change, (long) change * entry.bodyBytes);
        storage.storedBytes += (long) change * entry.size;
        int weight = change * entry.weight();
        if (HeldEntryPager.canPage(entry.state)) {
            pageableObjects += change;
            storage.pager.count(queue, weight, pageableObjects);
        }
        storage.heldEntries += weight;
        storage.deliveredEntries += entry.delivered ? weight : 0;
    }

    private void recount(State state, int entries, long bodyBytes) {
        countByState[state.ordinal()] += entries;
        upcomingBodyBytes += state == State.DELAYED || state == State.PREPARED_SEND ? bodyBytes : 0;
        leasedBodyBytes +=
                state == State.TAKEN || state == State.LEASED || state == State.PREPARED_RECEIVE ? bodyBytes : 0;
    }
}

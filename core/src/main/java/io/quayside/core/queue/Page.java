package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import io.quayside.core.journal.Slots;
import io.quayside.core.time.Timers;
import org.jspecify.annotations.Nullable;

/** Up to {@link #CAPACITY} neighbouring entries that have never been delivered. The slots may be on disk alone. */
public final class Page {
    static final int CAPACITY = 1024;
    static final int SUMMARY_BYTES = 160;

    final Lane lane;

    /** Its key in the lane: no entry has a lower id. */
    final long key;

    long firstId;
    long lastId;
    int count;
    int transientCount;

    /** No entry expires before this. It is only brought up to date when it passes. */
    long earliestExpiry = Timers.NEVER;

    Timers.@Nullable Timer timer;

    /** The id of the stored copy, or 0 if the slots have changed since. */
    long storedAs;

    @Nullable
    Slots slots;

    /** The first slot that has not been removed. */
    int head;

    boolean recentlyUsed;

    Page(Lane lane, long firstId) {
        this.lane = lane;
        this.key = firstId;
        this.firstId = firstId;
    }

    public Queue queue() {
        return lane.queue;
    }

    public boolean isOnDiskOnly() {
        return slots == null && count > 0;
    }

    public long storedAs() {
        return storedAs;
    }

    Slots slots() {
        recentlyUsed = true;
        return requireNonNull(slots);
    }

    Entry entry(int slot) {
        Slots from = slots();
        return new Entry(from.id(slot), lane, from.size(slot), from.isJournaled(slot), from.expiresAt(slot));
    }

    void add(long id, long expiresAt, int size, boolean journaled) {
        slots().add(id, expiresAt, size, journaled);
        lastId = id;
        count++;
        transientCount += journaled ? 0 : 1;
        storedAs = 0;
    }

    void remove(int slot) {
        Slots from = slots();
        from.remove(slot);
        count--;
        transientCount -= from.isJournaled(slot) ? 0 : 1;
        storedAs = 0;
        skipRemoved();
    }

    void install(Slots stored) {
        // A restart forgets transient messages, and does so by the summary alone. Their slots go now.
        for (int slot = 0; transientCount == 0 && slot < stored.length(); slot++) {
            if (!stored.isJournaled(slot)) {
                stored.remove(slot);
            }
        }
        slots = stored;
        head = 0;
        skipRemoved();
    }

    private void skipRemoved() {
        Slots from = slots();
        while (count > 0 && from.isRemoved(head)) {
            head++;
        }
        firstId = count > 0 ? from.id(head) : firstId;
    }
}

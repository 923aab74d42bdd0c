package io.quayside.core.queue;

import io.quayside.core.disk.IdRange;
import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.time.Expiry;
import io.quayside.core.time.Timers;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Entries of one lane that are stored together and can leave memory. This object is their summary, which stays. */
public abstract sealed class Page permits ReadyPage, HeldPage {
    static final int SUMMARY_BYTES = 192;

    final PriorityLane lane;

    long firstId;
    long lastId;
    int count;
    long bodyBytes;

    /** The whole size of the messages. */
    long storedBytes;

    /** The id of the stored copy, or 0 if the page must be stored again. */
    long storedPageId;

    /** No entry has a fixed deadline before this time. It is brought up to date only when it passes. */
    long earliestDeadline = Timers.NEVER;

    /** Like {@link #earliestDeadline}, for the time at which an entry's retention began. */
    long earliestRetained = Timers.NEVER;

    private Timers.@Nullable Timer timer;

    Page(PriorityLane lane) {
        this.lane = lane;
    }

    public abstract boolean isOnDiskOnly();

    /** The expired entries, earliest first. The caller must remove them. The page must have been read. */
    public abstract List<Entry> expired();

    /** The page must have been read. */
    public abstract List<Entry> withFingerprint(int fingerprint);

    /**
     * Records the groups of these entries. Returns true if delivery needed nothing more, so the entries can stay on
     * disk.
     */
    public boolean indexGroups(PageSlots stored) {
        return false;
    }

    /** Takes the slots that were read from disk. */
    abstract void install(PageSlots stored);

    /** Adds the page, which must have been stored, to a checkpoint. */
    abstract void addToCheckpoint(Checkpoint checkpoint);

    public Queue queue() {
        return lane.queue;
    }

    public long storedPageId() {
        return storedPageId;
    }

    /** The earliest time at which an entry may expire, or a lease or a delay may end. */
    public long dueAt() {
        return earliestRetained == Timers.NEVER
                ? earliestDeadline
                : Math.min(earliestDeadline, queue().deadline(Expiry.retainedFrom(earliestRetained)));
    }

    /** Restores the part of the summary that all kinds of page have. */
    void restore(Fact.PageKept summary) {
        storedPageId = summary.pageId();
        firstId = summary.firstId();
        lastId = summary.lastId();
        count = summary.count();
        bodyBytes = summary.bodyBytes();
        storedBytes = summary.storedBytes();
        earliestDeadline = summary.earliestExpiry();
        earliestRetained = summary.earliestRetained();
    }

    IdRange ids() {
        return new IdRange(firstId, lastId);
    }

    /** Forgets the remaining entries, and cancels the page's timer. */
    void clear() {
        count = 0;
        earliestDeadline = Timers.NEVER;
        earliestRetained = Timers.NEVER;
        scheduleDeadline();
    }

    /**
     * Returns true if the deadline is the page's earliest of its kind, fixed or retained.
     *
     * @param deadline see {@link Expiry}
     */
    boolean noteDeadline(long deadline) {
        boolean retained = Expiry.isRetained(deadline);
        long time = Math.abs(deadline);
        if (time >= (retained ? earliestRetained : earliestDeadline)) {
            return false;
        }
        if (retained) {
            earliestRetained = time;
        } else {
            earliestDeadline = time;
        }
        return true;
    }

    void scheduleDeadline() {
        if (timer != null) {
            timer.cancel();
        }
        long due = dueAt();
        timer = due == Timers.NEVER ? null : lane.storage.timers.at(due, () -> lane.storage.listener.pageDue(this));
    }
}

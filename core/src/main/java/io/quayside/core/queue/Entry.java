package io.quayside.core.queue;

import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.message.Death;
import io.quayside.core.time.Timers;
import org.jspecify.annotations.Nullable;

/** One queue's hold on a message, as an object: only while it is leased, returned, delayed or next in line. */
public final class Entry {
    static final int HEAP_BYTES = 320;

    public enum State {
        READY,
        /** Hidden until its session settles it or closes. */
        TAKEN,
        /** Hidden until {@link #hiddenUntil}. */
        LEASED,
        /** Not yet visible for the first time. */
        DELAYED,
        /** On its way to being a dead letter. */
        REJECTED,
        /**
         * Out of reach until the next start: expired or pushed out, and on its way to being a dead letter, or
         * unreadable.
         */
        SET_ASIDE
    }

    final long id;
    final Lane lane;
    final int size;
    final int bodyBytes;
    final boolean journaled;
    final long expiresAt;

    State state = State.READY;
    boolean delivered;
    int failures;
    long token;
    long hiddenUntil;
    long firstLeasedAt;
    Timers.@Nullable Timer timer;

    /** Why it is {@link State#REJECTED}. */
    Death.Reason cause = Death.Reason.REJECTED;

    Entry(long id, Lane lane, int size, int bodyBytes, boolean journaled, long expiresAt) {
        this.id = id;
        this.lane = lane;
        this.size = size;
        this.bodyBytes = bodyBytes;
        this.journaled = journaled;
        this.expiresAt = expiresAt;
    }

    static Entry restored(Lane lane, Fact.EntryKept kept) {
        Entry entry = new Entry(kept.messageId(), lane, kept.size(), kept.bodyBytes(), true, kept.expiresAt());
        entry.hiddenUntil = kept.hiddenUntil();
        entry.delivered = kept.delivered();
        entry.failures = kept.failures();
        entry.token = kept.token();
        entry.firstLeasedAt = kept.firstLeasedAt();
        if (kept.hiddenUntil() != 0) {
            entry.state = kept.delivered() ? State.LEASED : State.DELAYED;
        }
        return entry;
    }

    /** Adds the entry to a checkpoint. A lease that lasts as long as a session ends with the server. */
    void keep(Checkpoint checkpoint) {
        checkpoint.held().add(id, expiresAt, size, bodyBytes, journaled);
        if (lane.queue.stores(this)) {
            long until = state == State.LEASED || state == State.DELAYED ? hiddenUntil : 0;
            checkpoint
                    .facts()
                    .add(new Fact.EntryKept(
                            lane.queue.id(),
                            id,
                            lane.priority,
                            size,
                            bodyBytes,
                            expiresAt,
                            until,
                            delivered,
                            failures,
                            token,
                            firstLeasedAt));
            if (state == State.REJECTED) {
                checkpoint.facts().add(new Fact.Rejected(lane.queue.id(), id, cause));
            }
        }
    }

    /** When something must next be decided about it, if nothing happens before. */
    long deadline() {
        return switch (state) {
            case READY -> expiresAt;
            case LEASED, DELAYED -> hiddenUntil;
            case TAKEN, REJECTED, SET_ASIDE -> Timers.NEVER;
        };
    }

    public long id() {
        return id;
    }

    public int size() {
        return size;
    }

    public boolean isJournaled() {
        return journaled;
    }

    public long expiresAt() {
        return expiresAt;
    }

    public State state() {
        return state;
    }

    public Death.Reason cause() {
        return cause;
    }

    public boolean wasDelivered() {
        return delivered;
    }

    /** How many of its deliveries ended without success. */
    public int failures() {
        return failures;
    }

    /** Names its latest lease. */
    public long token() {
        return token;
    }

    /** When it was first leased until a deadline, or 0. */
    public long firstLeasedAt() {
        return firstLeasedAt;
    }
}

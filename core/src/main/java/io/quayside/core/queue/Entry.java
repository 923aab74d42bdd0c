package io.quayside.core.queue;

import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.message.Death;
import io.quayside.core.message.ReturnHistory;
import io.quayside.core.time.Timers;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A message's place in one queue. It is an object only while it is leased, returned, delayed or about to be delivered.
 * Otherwise it is a slot in a page.
 */
public final class Entry {
    static final int HEAP_BYTES = 344;

    /** Consumers come and go, so an entry remembers only the latest consumers that declined it. */
    private static final int MAX_DECLINERS = 1024;

    static final Comparator<Entry> BY_ID = Comparator.comparingLong(Entry::id);

    public enum State {
        READY,
        /** Leased to a session, until the session settles it or closes. */
        TAKEN,
        /** Leased until {@link #hiddenUntil}. */
        LEASED,
        /** Hidden until {@link #hiddenUntil}, and leased to nobody. */
        DELAYED,
        /** Sent in a prepared branch, and hidden until that commits. A delay of its own then lasts until {@link #hiddenUntil}. */
        PREPARED_SEND,
        /** Received in a prepared branch, and leased until that ends. */
        PREPARED_RECEIVE,
        /** Waiting to be dead-lettered. */
        REJECTED,
        /**
         * Hidden until the next start. The entry is unreadable, or it expired or overflowed and is waiting to be
         * dead-lettered.
         */
        SET_ASIDE
    }

    final long id;
    final PriorityLane lane;
    final int size;
    final int bodyBytes;
    final boolean journaled;
    final int fingerprint;

    /** A digest of the message group's name, or 0 if the message has no group. */
    final long group;

    /** See {@link Expiry}. */
    final long expiry;

    State state = State.READY;
    boolean delivered;
    int failures;
    long token;
    long hiddenUntil;
    long firstLeasedAt;
    ReturnHistory returns = ReturnHistory.NONE;

    /** Orders the entries of a lane by when they last became ready outside a page. */
    long returnNumber;

    Timers.@Nullable Timer timer;

    /** Why the entry is {@link State#REJECTED}. */
    Death.Reason cause = Death.Reason.REJECTED;

    /** The consumers that must not get this entry again. No consumer survives a restart, so the list is not stored. */
    private List<Object> declinedBy = List.of();

    /** A digest of the sticky group that waits for this entry. See {@link HeldBackGroups}. */
    @Nullable
    UUID heldBackGroup;

    Entry(
            long id,
            PriorityLane lane,
            int size,
            int bodyBytes,
            boolean journaled,
            int fingerprint,
            long group,
            long expiry) {
        this.id = id;
        this.lane = lane;
        this.size = size;
        this.bodyBytes = bodyBytes;
        this.journaled = journaled;
        this.fingerprint = fingerprint;
        this.group = group;
        this.expiry = expiry;
    }

    static Entry restored(PriorityLane lane, Fact.EntryKept kept, boolean journaled) {
        Entry entry = new Entry(
                kept.messageId(),
                lane,
                kept.size(),
                kept.bodyBytes(),
                journaled,
                kept.fingerprint(),
                kept.group(),
                kept.expiry());
        entry.hiddenUntil = kept.hiddenUntil();
        entry.delivered = kept.delivered();
        entry.failures = kept.failures();
        entry.token = kept.token();
        entry.firstLeasedAt = kept.firstLeasedAt();
        entry.returns = kept.returns();
        if (kept.hiddenUntil() != 0) {
            entry.state = kept.delivered() ? State.LEASED : State.DELAYED;
        } else if (lane.queue.isDelayQueue()) {
            // Format version 3 stored a due entry as ready, but nothing takes ready entries from a delay queue.
            entry.hiddenUntil = 1;
            entry.state = State.DELAYED;
        }
        return entry;
    }

    /** Adds the entry to a checkpoint. A session's lease ends with the server, so it is not stored. */
    void addToCheckpoint(Checkpoint checkpoint) {
        addTo(checkpoint.held());
        if (lane.queue.stores(this)) {
            checkpoint.facts().add(toFact());
            if (state == State.REJECTED) {
                checkpoint.facts().add(new Fact.Rejected(lane.queue.id(), id, cause));
            } else if (state == State.DELAYED && delivered) {
                checkpoint.facts().add(new Fact.Postponed(lane.queue.id(), id, hiddenUntil));
            }
            if (heldBackGroup != null) {
                checkpoint.facts().add(new Fact.GroupHeldBack(lane.queue.id(), id, heldBackGroup));
            }
        }
    }

    Fact.EntryKept toFact() {
        // An entry that is leaving a delay queue falls due again after a restart, in the same order.
        boolean isHidden = state == State.LEASED
                || state == State.DELAYED
                || state == State.PREPARED_SEND
                || lane.queue.isDelayQueue();
        long until = isHidden ? hiddenUntil : 0;
        return new Fact.EntryKept(
                lane.queue.id(),
                id,
                lane.priority,
                size,
                bodyBytes,
                fingerprint,
                group,
                expiry,
                until,
                delivered,
                failures,
                token,
                firstLeasedAt,
                returns);
    }

    /** The heap that the entry takes, in units of {@link #HEAP_BYTES}. */
    int weight() {
        return 1 + returns.bytes() / HEAP_BYTES;
    }

    /** Pages store neither the consumers that declined an entry, nor that a sticky group waits for it. */
    boolean mustStayInMemory() {
        return heldBackGroup != null || !declinedBy.isEmpty();
    }

    void addTo(PageSlots slots) {
        slots.add(id, expiry, fingerprint, size, bodyBytes, journaled, group);
    }

    /** When the entry expires, or its lease or delay ends. */
    long deadline() {
        return switch (state) {
            case READY -> expiresAt();
            case LEASED, DELAYED -> hiddenUntil;
            case TAKEN, PREPARED_SEND, PREPARED_RECEIVE, REJECTED, SET_ASIDE -> Timers.NEVER;
        };
    }

    public void declineFor(Object consumer) {
        declinedBy = Stream.concat(declinedBy.stream(), Stream.of(consumer))
                .skip(declinedBy.size() / MAX_DECLINERS)
                .toList();
    }

    /** For use when the message of {@code earlier} has been stored again under this entry's id. */
    public void copyDeclinesFrom(Entry earlier) {
        declinedBy = earlier.declinedBy;
    }

    /** The target for storing this message again at the back of its queue: behind every ready entry, with the same expiry. */
    public Fact.Target targetAtBack() {
        return new Fact.Target(lane.queue.id(), lane.queue.ready().lowestLaneInUse(), expiry, 0, group);
    }

    public boolean isDeclinedBy(Object consumer) {
        return declinedBy.contains(consumer);
    }

    public boolean hasGroup() {
        return group != 0;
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
        return lane.queue.deadline(expiry);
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

    /** How many deliveries of this entry have failed. */
    public int failures() {
        return failures;
    }

    public ReturnHistory returns() {
        return returns;
    }

    /** Identifies the entry's latest lease. */
    public long token() {
        return token;
    }

    /** When the entry's lease or delay ends. */
    public long hiddenUntil() {
        return hiddenUntil;
    }

    /** When the entry first got a timed lease, or 0 if it never has. */
    public long firstLeasedAt() {
        return firstLeasedAt;
    }
}

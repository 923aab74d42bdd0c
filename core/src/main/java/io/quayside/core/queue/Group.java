package io.quayside.core.queue;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The entries of one lane that share a group. */
final class Group {
    static final Comparator<Group> BY_TURN = Comparator.comparingLong(group -> group.turn);

    static final Comparator<Group> BY_HEAD =
            Comparator.<Group>comparingLong(group -> group.headAtTurn).thenComparing(BY_TURN);

    private static final int HEAP_BYTES = 312;

    final long key;

    /** Those in pages. An id may outlast its entry, if that left from the middle. */
    final RisingIds paged = new RisingIds();

    /** Those that are objects, but for the {@link #taken} ones. */
    final NavigableSet<Entry> held = new TreeSet<>(Entry.BY_ID);

    /** In a FIFO queue: its oldest entry in the held pages that are indexed. */
    GroupIdTable.@Nullable Row pagedOut;

    /** Whether {@link #pagedOut} is ready, and in a page whose groups have been given turns. */
    boolean offersPagedOut;

    /** How many {@link #claimant} holds. While that is any, nobody else gets one. */
    int taken;

    @Nullable
    Object claimant;

    /** Where it waits for its turn, if it has something to offer. */
    @Nullable
    Set<Group> rota;

    long turn;

    /** The id of its oldest entry when it got that turn. */
    long headAtTurn;

    /** How many more deliveries keep that turn, while they come from the page that ends with {@link #runEnd}. */
    int run;

    long runEnd;

    /** What the depot has been told that it takes. */
    int countedBytes;

    /** The same for the {@link HeldPageIndex}, while it waits for a held page. */
    int countedWaitingBytes;

    Group(long key) {
        this.key = key;
    }

    /** Its oldest entry, unless that is in a page. */
    @Nullable
    Entry heldFirst() {
        return !held.isEmpty() && held.first().id == headId() ? held.first() : null;
    }

    /** The held page that its oldest entry is in, if it is in one. */
    @Nullable
    HeldPage heldPageOfHead() {
        return pagedOut != null && pagedOut.id() == headId() ? pagedOut.page() : null;
    }

    /** The id of its oldest entry, or {@link Long#MAX_VALUE} if it has none. */
    long headId() {
        long id = paged.isEmpty() ? Long.MAX_VALUE : paged.first();
        id = held.isEmpty() ? id : Math.min(id, held.first().id);
        return pagedOut == null ? id : Math.min(id, pagedOut.id());
    }

    /** Nothing overtakes an entry that is leased, delayed or dying. */
    boolean hasOffer() {
        Entry first = heldFirst();
        if (first != null) {
            return first.state == Entry.State.READY;
        }
        return heldPageOfHead() == null ? !paged.isEmpty() : offersPagedOut;
    }

    boolean keepsItsTurn() {
        return run > 0 && !paged.isEmpty() && paged.first() <= runEnd;
    }

    /** True if the object is not needed. It is made again when a held page with more of the group is read. */
    boolean isEmpty() {
        return taken == 0 && held.isEmpty() && paged.isEmpty() && !offersPagedOut;
    }

    int heapBytes() {
        return isEmpty() ? 0 : HEAP_BYTES + paged.heapBytes();
    }
}

package io.quayside.core.queue;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The entries of one lane that share a group. */
final class Group {
    static final Comparator<Group> BY_TURN = Comparator.comparingLong(group -> group.turn);

    private static final int HEAP_BYTES = 296;

    final long key;

    /** Those in pages. An id may outlast its entry, if that left from the middle. */
    final RisingIds paged = new RisingIds();

    /** Those that are objects, but for the {@link #taken} ones. */
    final NavigableSet<Entry> held = new TreeSet<>(Entry.BY_ID);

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

    Group(long key) {
        this.key = key;
    }

    /** Its oldest entry, unless that is in a page. */
    @Nullable
    Entry heldFirst() {
        return !held.isEmpty() && (paged.isEmpty() || held.first().id <= paged.first()) ? held.first() : null;
    }

    long headId() {
        Entry first = heldFirst();
        return first == null ? paged.first() : first.id;
    }

    /** Nothing overtakes an entry that is leased, delayed or dying. */
    boolean hasOffer() {
        Entry first = heldFirst();
        return first == null ? !paged.isEmpty() : first.state == Entry.State.READY;
    }

    boolean keepsItsTurn() {
        return run > 0 && !paged.isEmpty() && paged.first() <= runEnd;
    }

    boolean isEmpty() {
        return taken == 0 && held.isEmpty() && paged.isEmpty();
    }

    int heapBytes() {
        return isEmpty() ? 0 : HEAP_BYTES + paged.heapBytes();
    }
}

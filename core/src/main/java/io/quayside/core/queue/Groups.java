package io.quayside.core.queue;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Serves a lane's groups in turn. In a FIFO queue a group also keeps its order, and so waits for what it has out.
 *
 * <p>This is an index, and none of it is stored. Pages are sorted into it from the front, and only while few groups are
 * waiting for a turn, so a backlog of a million groups stays in pages.
 */
final class Groups {
    static final int ENOUGH_OPEN = 10_000;

    /**
     * With more groups than this, their pages may not all fit in memory. A group then takes a run of this many from a
     * page that was read for it, or each delivery would cost the reading and writing of a page.
     */
    private static final int RUN = 64;

    private static final int READ_AHEAD = 1024;
    private static final int READ_AHEAD_IN_GROUP = 10;

    private static final NavigableSet<Group> NONE = Collections.unmodifiableNavigableSet(new TreeSet<>(Group.BY_TURN));

    private final Lane lane;
    private final boolean ordered;
    private final Map<Long, Group> byKey = new HashMap<>();

    /** Those with something for anyone, the next one first. */
    private final NavigableSet<Group> open = new TreeSet<>(Group.BY_TURN);

    /** Those with something for their claimant alone. */
    private final Map<Object, NavigableSet<Group>> claimed = new HashMap<>();

    /** Every paged entry up to this id is in its group. */
    private long sortedUpTo;

    private long lastTurn;
    private boolean hasStaleIds;
    private @Nullable ReadyPage wanted;

    Groups(Lane lane, boolean ordered) {
        this.lane = lane;
        this.ordered = ordered;
    }

    /**
     * Null if there is nothing for this taker, or if {@link #pageToRead} must be read first.
     *
     * @param keepsToGroup whether more of a group that it holds comes before other groups' turns
     */
    @Nullable
    Entry next(Object taker, boolean keepsToGroup) {
        return firstHead(() -> nextGroup(taker, keepsToGroup));
    }

    /** The same for a cursor, which has passed the groups up to the first turn among the open ones, and up to the second among its taker's. */
    @Nullable
    Entry nextAfter(long turn, long ownTurn, Object taker) {
        return firstHead(() -> groupAfter(turn, ownTurn, taker));
    }

    /** The heads that come after this turn, as far as their pages are in memory. */
    Stream<Entry> headsAfter(long turn) {
        return open.tailSet(mark(turn), false).stream()
                .limit(READ_AHEAD)
                .flatMap(group ->
                        Optional.ofNullable(group.heldFirst()).or(() -> lane.findInMemory(group.headId())).stream());
    }

    private @Nullable Entry firstHead(Supplier<@Nullable Group> candidates) {
        wanted = null;
        for (Group group = candidates.get(); group != null; group = candidates.get()) {
            Entry held = group.heldFirst();
            if (held != null) {
                boolean mayHaveEarlier = ordered && held.id > sortedUpTo && !isSorted();
                if (!mayHaveEarlier) {
                    return held;
                }
                ReadyPage unsorted = lane.pageAfter(sortedUpTo);
                if (unsorted.isOnDiskOnly()) {
                    wanted = unsorted;
                    return null;
                }
                sort(unsorted);
                continue;
            }
            ReadyPage page = lane.pageThatMayHold(group.paged.first());
            if (page != null && page.isOnDiskOnly()) {
                if (byKey.size() > RUN && !group.keepsItsTurn()) {
                    group.run = RUN;
                    group.runEnd = page.lastId;
                }
                wanted = page;
                return null;
            }
            Entry entry = page == null ? null : page.find(group.paged.first());
            if (entry != null) {
                return entry;
            }
            group.paged.removeFirst();
            review(group);
        }
        return null;
    }

    private @Nullable Group nextGroup(Object taker, boolean keepsToGroup) {
        sortAhead();
        Group anyones = first(open);
        Group own = first(claimedBy(taker));
        return own != null && (keepsToGroup || anyones == null || own.turn < anyones.turn) ? own : anyones;
    }

    private @Nullable Group groupAfter(long turn, long ownTurn, Object taker) {
        ReadyPage unsorted = sortAhead();
        Group anyones = open.higher(mark(turn));
        Group own = claimedBy(taker).higher(mark(ownTurn));
        wanted = own == null && anyones == null ? unsorted : null;
        return own != null && (anyones == null || own.turn < anyones.turn) ? own : anyones;
    }

    private NavigableSet<Group> claimedBy(Object taker) {
        return claimed.getOrDefault(taker, NONE);
    }

    private static Group mark(long turn) {
        Group mark = new Group(0);
        mark.turn = turn;
        return mark;
    }

    /** Sorts the pages that are in memory, and returns the one on disk that should be next, if one should. */
    @Nullable
    ReadyPage sortAhead() {
        while (open.size() < ENOUGH_OPEN && !isSorted()) {
            ReadyPage page = lane.pageAfter(sortedUpTo);
            if (page.isOnDiskOnly()) {
                return page;
            }
            sort(page);
        }
        return null;
    }

    /** The page on disk that kept the last {@link #next} from finding an entry. */
    @Nullable
    ReadyPage pageToRead() {
        return wanted;
    }

    boolean hasNothingOpen() {
        return open.isEmpty() && isSorted();
    }

    Set<Object> claimantsWithOffers() {
        return claimed.keySet();
    }

    /** What is likely to go out soon, as far as its pages are in memory. */
    Stream<Entry> upcoming() {
        List<Group> soon = Stream.concat(claimed.values().stream().flatMap(Set::stream), open.stream())
                .limit(READ_AHEAD / READ_AHEAD_IN_GROUP)
                .toList();
        int each = READ_AHEAD / Math.max(1, soon.size());
        return soon.stream()
                .flatMap(group -> Stream.concat(
                        group.held.stream().limit(each),
                        Arrays.stream(group.paged.firstFew(each))
                                .mapToObj(lane::findInMemory)
                                .flatMap(Optional::stream)))
                .sorted(Entry.BY_ID);
    }

    boolean isSorted() {
        return lane.endsBefore(sortedUpTo + 1);
    }

    boolean hasPassed(long id) {
        return id <= sortedUpTo;
    }

    /** An entry has gone into the last page, behind others that are all sorted. */
    void appended(Entry entry) {
        if (open.size() < ENOUGH_OPEN) {
            sort(entry);
        }
    }

    void removedFromPage(Entry entry, boolean wasLast) {
        Group group = byKey.get(entry.group);
        if (group != null && group.paged.first() == entry.id) {
            group.paged.removeFirst();
        } else {
            hasStaleIds |= hasPassed(entry.id);
        }
        if (wasLast && hasStaleIds) {
            forgetPages();
        }
    }

    /** The lane has no pages left. */
    void forgetPages() {
        hasStaleIds = false;
        for (Group group : List.copyOf(byKey.values())) {
            group.paged.clear();
            review(group);
        }
    }

    void held(Entry entry) {
        if (ordered && entry.state == Entry.State.TAKEN) {
            groupOf(entry).taken++;
        } else if (ordered || entry.state == Entry.State.READY) {
            groupOf(entry).held.add(entry);
        }
    }

    void released(Entry entry) {
        if (ordered && entry.state == Entry.State.TAKEN) {
            groupOf(entry).taken--;
        } else if (ordered || entry.state == Entry.State.READY) {
            groupOf(entry).held.remove(entry);
        }
    }

    /** The entry's group has had its turn. */
    void served(Entry entry, Object taker) {
        Group group = groupOf(entry);
        leaveRota(group);
        group.claimant = taker;
        group.run = Math.max(0, group.run - 1);
    }

    /** To be called once an entry's change is complete, so that its group keeps its turn if it can. */
    void review(Entry entry) {
        Group group = byKey.get(entry.group);
        if (group != null) {
            review(group);
        }
    }

    private void review(Group group) {
        // A cursor sees a group again only if that has a new turn.
        boolean isWatched = ordered && !lane.queue.cursors.isEmpty();
        if (!group.hasOffer()
                || (group.taken == 0 && group.claimant != null)
                || (isWatched && group.headAtTurn != group.headId())) {
            leaveRota(group);
        }
        group.claimant = group.taken == 0 ? null : group.claimant;
        if (group.rota == null && group.hasOffer()) {
            group.rota = group.claimant == null
                    ? open
                    : claimed.computeIfAbsent(group.claimant, first -> new TreeSet<>(Group.BY_TURN));
            group.turn = group.keepsItsTurn() && !isWatched ? group.turn : ++lastTurn;
            group.headAtTurn = group.headId();
            group.rota.add(group);
            lane.depot.events.stirred(lane.queue);
        }
        lane.depot.indexBytes += group.heapBytes() - group.countedBytes;
        group.countedBytes = group.heapBytes();
        if (group.isEmpty()) {
            byKey.remove(group.key);
        }
    }

    private void leaveRota(Group group) {
        if (group.rota != null) {
            group.rota.remove(group);
            if (group.claimant != null && group.rota.isEmpty()) {
                claimed.remove(group.claimant);
            }
            group.rota = null;
        }
    }

    private void sort(ReadyPage page) {
        page.entries().filter(entry -> !hasPassed(entry.id)).forEach(this::sort);
        sortedUpTo = page.lastId;
    }

    private void sort(Entry entry) {
        Group group = groupOf(entry);
        group.paged.add(entry.id);
        sortedUpTo = entry.id;
        review(group);
    }

    Group groupOf(Entry entry) {
        return byKey.computeIfAbsent(entry.group, Group::new);
    }

    private static @Nullable Group first(Set<Group> rota) {
        return rota.isEmpty() ? null : rota.iterator().next();
    }
}

package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A way through a queue for a consumer that passes over some of it. It offers each ready entry once, and again only if
 * that has been out and come back. In a FIFO queue it offers only the head of each group. It holds no entries, only
 * places, so that many cost little.
 */
public final class Cursor {
    private final Queue queue;
    private final Map<Lane, Place> places = new HashMap<>();

    /** In a FIFO queue: the last turn that it has passed among the groups that each taker holds. */
    private final Map<Object, Long> ownTurns = new HashMap<>();

    private @Nullable Page wanted;

    /** How far it has come in one lane. */
    private static final class Place {
        /** The last id that it has passed; in a FIFO queue, the last turn of a group. */
        long upTo;

        /** Of the entries after the first id and up to the second, those that came back from the return number on. */
        long againAfter;

        long againUpTo;
        long firstReturn;

        boolean hasToGoBack() {
            return againAfter < againUpTo;
        }
    }

    public Cursor(Queue queue) {
        this.queue = queue;
        queue.cursors.add(this);
    }

    /** One that goes on from here by itself. */
    public Cursor fork() {
        Cursor fork = new Cursor(queue);
        places.forEach((lane, place) -> fork.placeIn(lane).upTo = place.hasToGoBack() ? place.againAfter : place.upTo);
        return fork;
    }

    /** Offers everything from this message on again. Not for a FIFO queue. */
    public void rewindTo(long messageId) {
        for (Place place : places.values()) {
            place.upTo = Math.min(place.upTo, messageId - 1);
            place.againUpTo = Math.min(place.againUpTo, place.upTo);
        }
    }

    public void forget(Object taker) {
        ownTurns.remove(taker);
    }

    public void close() {
        queue.cursors.remove(this);
    }

    /** Null if it has passed all that there is, or if {@link #pageToRead} must be read first. */
    public @Nullable Entry next(Object taker) {
        wanted = null;
        for (Lane lane : queue.lanes()) {
            Entry entry = queue.rules().fifo() ? nextHead(lane, taker) : nextIn(lane, placeIn(lane));
            if (entry != null || wanted != null) {
                return entry;
            }
        }
        return null;
    }

    public @Nullable Page pageToRead() {
        return wanted;
    }

    /** Goes past what {@link #next} has just given. */
    public void pass(Entry entry) {
        Place place = placeIn(entry.lane);
        if (queue.rules().fifo()) {
            Group group = requireNonNull(entry.lane.groups).groupOf(entry);
            if (group.claimant == null) {
                place.upTo = group.turn;
            } else {
                ownTurns.put(group.claimant, group.turn);
            }
        } else if (entry.id <= place.upTo) {
            place.againAfter = entry.id;
        } else {
            place.upTo = entry.id;
        }
    }

    /** What it is likely to offer after this one, as far as the slots are in memory. */
    public Stream<Entry> following(Entry entry) {
        if (queue.rules().fifo()) {
            return requireNonNull(entry.lane.groups).headsAfter(placeIn(entry.lane).upTo);
        }
        return Stream.ofNullable(Stretch.after(entry.id, entry.lane)).flatMap(stretch -> stretch.entries().stream());
    }

    void cameBack(Entry entry) {
        Place place = placeIn(entry.lane);
        if (!hasPassed(entry.lane, entry.id)) {
            return;
        } else if (!place.hasToGoBack()) {
            place.againAfter = entry.id;
            place.againUpTo = entry.id;
            place.firstReturn = entry.returnNumber;
        }
        place.againAfter = Math.min(place.againAfter, entry.id - 1);
        place.againUpTo = Math.max(place.againUpTo, entry.id);
    }

    boolean hasPassed(Lane lane, long id) {
        return !queue.rules().fifo() && id <= placeIn(lane).upTo;
    }

    private @Nullable Entry nextHead(Lane lane, Object taker) {
        Groups groups = requireNonNull(lane.groups);
        Entry head = groups.nextAfter(placeIn(lane).upTo, ownTurns.getOrDefault(taker, 0L), taker);
        wanted = groups.pageToRead();
        return head;
    }

    /** What has come back cannot be found by its return number once it is in a page, so all from there is offered again. */
    void beforePagingOut(Lane lane) {
        Place place = placeIn(lane);
        if (place.hasToGoBack()) {
            place.upTo = place.againAfter;
            place.againUpTo = place.againAfter;
        }
    }

    /** Stops at a page of returned entries that is on disk, and asks for it unless an earlier page is wanted already. */
    private @Nullable Entry nextIn(Lane lane, Place place) {
        long from = place.upTo;
        Entry next = nextOutsideReturnedPages(lane, place);
        HeldPage unread = lane.returnedPages.firstToEndAfter(from);
        if (unread == null
                || (next != null && next.id < unread.firstId)
                || (wanted != null && wanted.firstId < unread.firstId)) {
            return next;
        }
        place.upTo = from;
        wanted = unread;
        return null;
    }

    private @Nullable Entry nextOutsideReturnedPages(Lane lane, Place place) {
        while (place.hasToGoBack()) {
            Entry again = lane.returnedAfter(place.againAfter);
            if (again != null && again.id <= place.againUpTo && again.returnNumber >= place.firstReturn) {
                return again;
            }
            place.againAfter = again == null ? place.againUpTo : again.id;
        }
        Entry back = lane.returnedAfter(place.upTo);
        while (!lane.endsBefore(place.upTo + 1)) {
            ReadyPage page = lane.pageAfter(place.upTo);
            if (back != null && back.id < page.firstId) {
                break;
            } else if (page.isOnDiskOnly()) {
                wanted = page;
                return null;
            }
            Entry paged = page.firstAfter(place.upTo);
            if (back != null && back.id <= (paged == null ? page.lastId : paged.id)) {
                break;
            } else if (paged != null) {
                return paged;
            }
            place.upTo = page.lastId;
        }
        return back;
    }

    private Place placeIn(Lane lane) {
        return places.computeIfAbsent(lane, first -> new Place());
    }
}

package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A way through a queue for a consumer that passes over some of it. It offers each ready entry once, and again only if
 * that has been out and come back. In a FIFO queue it offers only the head of each group.
 */
public final class Cursor {
    private static final Comparator<Entry> IN_QUEUE_ORDER =
            Comparator.<Entry>comparingInt(entry -> -entry.lane.priority).thenComparing(Entry.BY_ID);

    private final Queue queue;

    /** The last paged entry that it has passed in each lane; in a FIFO queue, the last turn of a group. */
    private final Map<Lane, Long> passed = new HashMap<>();

    /** The ready entries outside pages that it has not passed. */
    private final NavigableSet<Entry> returned = new TreeSet<>(IN_QUEUE_ORDER);

    private @Nullable Page wanted;

    public Cursor(Queue queue) {
        this.queue = queue;
        queue.cursors.add(this);
        rewind();
    }

    public void rewind() {
        passed.clear();
        queue.lanes().forEach(lane -> lane.returned.forEach(this::cameBack));
    }

    public void close() {
        queue.cursors.remove(this);
    }

    /** Null if it has passed all that there is, or if {@link #pageToRead} must be read first. */
    public @Nullable Entry next(Object taker) {
        wanted = null;
        for (Lane lane : queue.lanes()) {
            Entry entry = queue.rules().fifo() ? nextHead(lane, taker) : nextIn(lane);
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
        if (queue.rules().fifo()) {
            passed.put(entry.lane, requireNonNull(entry.lane.groups).turnOf(entry));
        } else if (!returned.remove(entry)) {
            passed.put(entry.lane, entry.id);
        }
    }

    /** What it is likely to offer after this one, as far as the slots are in memory. */
    public Stream<Entry> following(Entry entry) {
        Lane lane = entry.lane;
        if (queue.rules().fifo()) {
            return requireNonNull(lane.groups).headsAfter(place(lane));
        }
        Page page = lane.endsBefore(place(lane) + 1) ? null : lane.pageAfter(place(lane));
        return Stream.concat(
                returned.stream().limit(Page.CAPACITY / 2),
                page == null || page.isOnDiskOnly() ? Stream.empty() : page.entriesAfter(place(lane)));
    }

    void cameBack(Entry entry) {
        if (!queue.rules().fifo()) {
            returned.add(entry);
        }
    }

    void left(Entry entry) {
        returned.remove(entry);
    }

    boolean hasPassed(Lane lane, long id) {
        return !queue.rules().fifo() && id <= place(lane);
    }

    private @Nullable Entry nextHead(Lane lane, Object taker) {
        Groups groups = requireNonNull(lane.groups);
        Entry head = groups.nextAfter(place(lane), taker);
        wanted = groups.pageToRead();
        return head;
    }

    private @Nullable Entry nextIn(Lane lane) {
        Entry back = returned.isEmpty() || returned.first().lane != lane ? null : returned.first();
        while (!lane.endsBefore(place(lane) + 1)) {
            Page page = lane.pageAfter(place(lane));
            if (back != null && back.id < page.firstId) {
                break;
            } else if (page.isOnDiskOnly()) {
                wanted = page;
                return null;
            }
            Entry paged = page.firstAfter(place(lane));
            if (paged != null) {
                return back != null && back.id < paged.id ? back : paged;
            }
            passed.put(lane, page.lastId);
        }
        return back;
    }

    private long place(Lane lane) {
        return passed.getOrDefault(lane, 0L);
    }
}

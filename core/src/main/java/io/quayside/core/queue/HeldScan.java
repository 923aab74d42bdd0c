package io.quayside.core.queue;

import io.quayside.core.api.HeldMessage.Position;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.queue.Entry.State;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first few of a queue's leased or delayed entries after a position. It looks into only those pages that could
 * hold an earlier entry than the ones found so far, and leaves them on disk.
 */
public final class HeldScan {
    private static final Set<State> LEASED = EnumSet.of(State.TAKEN, State.LEASED, State.PREPARED_RECEIVE);

    private final Set<State> states;
    private final Position from;
    private final int limit;
    private final NavigableMap<Position, Entry> found = new TreeMap<>();
    private final Deque<HeldPage> unread;

    public HeldScan(Queue queue, boolean leased, Position from, int limit) {
        this.states = leased ? LEASED : EnumSet.of(State.DELAYED);
        this.from = from;
        this.limit = limit;
        queue.heldEntries().forEach(this::consider);
        this.unread = queue.held.pages().stream()
                .filter(page -> states.contains(page.state)
                        && new Position(page.latestHiddenUntil, page.lastId).compareTo(from) > 0)
                .sorted(Comparator.comparing(HeldScan::lowerBound))
                .collect(Collectors.toCollection(ArrayDeque::new));
    }

    private static Position lowerBound(HeldPage page) {
        return new Position(page.earliestDeadline, page.firstId);
    }

    /** Null once the scan is complete. */
    public @Nullable Page nextPage() {
        HeldPage next = unread.peek();
        return next == null || (found.size() == limit && lowerBound(next).compareTo(found.lastKey()) > 0) ? null : next;
    }

    /** Takes the content of {@link #nextPage}. */
    public void look(PageSlots stored) {
        unread.element().decode(stored).forEach(this::consider);
    }

    /** Call this after each page, even one that was not looked into because something else had read it back. */
    public void finishPage() {
        unread.remove().installedEntries().forEach(this::consider);
    }

    private void consider(Entry entry) {
        boolean isTimed = entry.state == State.LEASED || entry.state == State.DELAYED;
        Position position = new Position(isTimed ? entry.hiddenUntil : 0, entry.id);
        if (states.contains(entry.state) && position.compareTo(from) > 0) {
            found.put(position, entry);
            if (found.size() > limit) {
                found.pollLastEntry();
            }
        }
    }

    public NavigableMap<Position, Entry> found() {
        return found;
    }
}

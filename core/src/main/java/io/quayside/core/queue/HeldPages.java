package io.quayside.core.queue;

import io.quayside.core.queue.Entry.State;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds one queue's {@link HeldPage}s. Unlike those of ready pages, their ranges of ids can overlap. */
final class HeldPages {
    private final Set<HeldPage> all = new LinkedHashSet<>();
    private final Set<HeldPage> received = new LinkedHashSet<>();
    private final NavigableSet<HeldPage> delayedByEnd = new TreeSet<>(
            Comparator.<HeldPage>comparingLong(page -> page.latestHiddenUntil).thenComparingLong(Page::storedPageId));

    /**
     * Entries that are due, but wait for a page whose delays end earlier. They stay objects until memory is short, so
     * that the pager merges many overlapping pages in one round. Merging them singly would take quadratic time.
     */
    private final NavigableSet<Entry> deferred = new TreeSet<>(HeldEntryPager.NEEDED_FIRST);

    void add(HeldPage page) {
        all.add(page);
        if (page.knowsItsIds()) {
            received.add(page);
        }
        if (page.state == State.DELAYED) {
            delayedByEnd.add(page);
        }
    }

    void remove(HeldPage page) {
        all.remove(page);
        received.remove(page);
        delayedByEnd.remove(page);
    }

    Collection<HeldPage> all() {
        return all;
    }

    @Nullable
    HeldPage holdingReceived(long id) {
        for (HeldPage page : received) {
            if (page.holdsReceived(id)) {
                return page;
            }
        }
        return null;
    }

    /** The likeliest page comes first: a fact is most often about the entry that falls due next. */
    List<HeldPage> thatMayHold(long id) {
        return all.stream()
                .filter(page -> page.mayHold(id))
                .sorted(Comparator.comparingLong(Page::dueAt))
                .toList();
    }

    /** Returns true, and remembers the due entry, if it must wait for a page or behind another entry that waits. */
    boolean defer(Entry due) {
        boolean mustWait = anyEndsBefore(due) || deferred.lower(due) != null;
        if (mustWait) {
            deferred.add(due);
        }
        return mustWait;
    }

    boolean removeDeferred(Entry entry) {
        return deferred.remove(entry);
    }

    /** Null if no entry is deferred, or if the first still waits for a page. */
    @Nullable
    Entry firstDeferredIfFree() {
        return deferred.isEmpty() || anyEndsBefore(deferred.first()) ? null : deferred.first();
    }

    /** True if some page's delays all end before this entry's delay does. */
    private boolean anyEndsBefore(Entry delayed) {
        HeldPage first = delayedByEnd.isEmpty() ? null : delayedByEnd.first();
        return first != null
                && (first.latestHiddenUntil < delayed.hiddenUntil
                        || (first.latestHiddenUntil == delayed.hiddenUntil && first.lastId < delayed.id));
    }
}

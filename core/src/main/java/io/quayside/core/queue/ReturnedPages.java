package io.quayside.core.queue;

import java.util.Collections;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The {@link HeldPage}s of one lane whose entries are ready. An entry is in only one page, so no two pages have the
 * same first or last id.
 */
final class ReturnedPages {
    // Most lanes never have such a page, and so take no memory for maps.
    private NavigableMap<Long, HeldPage> byFirstId = Collections.emptyNavigableMap();
    private NavigableMap<Long, HeldPage> byLastId = Collections.emptyNavigableMap();
    private long entries;

    void add(HeldPage page) {
        if (byFirstId.isEmpty()) {
            byFirstId = new TreeMap<>();
            byLastId = new TreeMap<>();
        }
        byFirstId.put(page.firstId, page);
        byLastId.put(page.lastId, page);
        entries += page.count;
    }

    void remove(HeldPage page) {
        byFirstId.remove(page.firstId);
        byLastId.remove(page.lastId);
        entries -= page.count;
    }

    long entries() {
        return entries;
    }

    @Nullable
    HeldPage first() {
        return entries == 0 ? null : byFirstId.firstEntry().getValue();
    }

    /** Among the pages with an entry after this id, the page with the lowest last id. */
    @Nullable
    HeldPage firstToEndAfter(long id) {
        return entries == 0 || byLastId.lastKey() <= id
                ? null
                : byLastId.higherEntry(id).getValue();
    }

    /** Among the pages with an entry after this id, the page with the lowest first id. This is a slower search. */
    @Nullable
    HeldPage firstReachingPast(long id) {
        return byLastId.tailMap(id, false).values().stream()
                .min(Comparator.comparingLong(page -> page.firstId))
                .orElse(null);
    }
}

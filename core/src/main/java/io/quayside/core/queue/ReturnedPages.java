package io.quayside.core.queue;

import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The {@link HeldPage}s of one lane whose entries are ready. An entry is in one page, so no two share an end. */
final class ReturnedPages {
    private final NavigableMap<Long, HeldPage> byFirstId = new TreeMap<>();
    private final NavigableMap<Long, HeldPage> byLastId = new TreeMap<>();
    private long entries;

    void add(HeldPage page) {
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

    /** Of those with an entry after this id, the one that ends first. */
    @Nullable
    HeldPage firstToEndAfter(long id) {
        return entries == 0 || byLastId.lastKey() <= id
                ? null
                : byLastId.higherEntry(id).getValue();
    }

    /** Of the same pages, the one that begins first. It takes longer to find. */
    @Nullable
    HeldPage firstReachingPast(long id) {
        return byLastId.tailMap(id, false).values().stream()
                .min(Comparator.comparingLong(page -> page.firstId))
                .orElse(null);
    }
}

package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.Slots;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ready entries of one priority, in order: those in pages, and those that came back to their place among them. */
final class Lane {
    final Queue queue;
    final Depot depot;
    final int priority;
    final NavigableSet<Entry> returned = new TreeSet<>(Comparator.comparingLong(Entry::id));

    private final NavigableMap<Long, Page> pages = new TreeMap<>();
    private @Nullable Page head;

    /** The page that takes new entries. Once it is full or has left memory, another is started. */
    @Nullable
    Page tail;

    private long pagedCount;

    /** The bodies of all its entries, paged and returned. */
    long bodyBytes;

    Lane(Queue queue, Depot depot, int priority) {
        this.queue = queue;
        this.depot = depot;
        this.priority = priority;
    }

    long count() {
        return pagedCount + returned.size();
    }

    /** The head page, if the next entry is in it. */
    @Nullable
    Page frontPage() {
        return head != null && (returned.isEmpty() || head.firstId < returned.first().id) ? head : null;
    }

    /** The lane must not be empty. */
    long frontId() {
        Page page = frontPage();
        return page == null ? returned.first().id : page.firstId;
    }

    /** The lane must not be empty. Null if the front page is on disk. */
    @Nullable
    Entry front() {
        Page page = frontPage();
        if (page == null) {
            return returned.first();
        }
        return page.isOnDiskOnly() ? null : page.first();
    }

    Stream<Entry> upcoming() {
        if (head == null || head.isOnDiskOnly()) {
            return returned.stream();
        }
        return frontPage() == null
                ? Stream.concat(returned.stream(), head.entries())
                : Stream.concat(head.entries(), returned.stream());
    }

    /** Whether an entry with this id may be appended. */
    boolean endsBefore(long id) {
        return pages.isEmpty() || pages.lastEntry().getValue().lastId < id;
    }

    void append(long id, long expiresAt, int size, int bodySize, boolean journaled) {
        Page page = tail;
        if (page == null || page.slots().length() == Page.CAPACITY) {
            page = new Page(this, id);
            page.slots = new Slots(4);
            tail = page;
            add(page);
        }
        long bytesBefore = page.slots().heapBytes();
        page.add(id, expiresAt, size, bodySize, journaled);
        depot.pages.grew(page.slots().heapBytes() - bytesBefore);
        pagedCount++;
        bodyBytes += bodySize;
    }

    void add(Page page) {
        pages.put(page.key, page);
        head = head == null ? page : head;
        pagedCount += page.count;
        bodyBytes += page.bodyBytes;
        depot.pages.created(page);
    }

    @Nullable
    Entry findInPages(long id) {
        Page page = pageThatMayHold(id);
        if (page == null) {
            return null;
        }
        depot.fetchNow(page);
        return page.find(id);
    }

    void removeFromPage(Entry entry) {
        Page page = requireNonNull(pageThatMayHold(entry.id));
        page.remove(entry);
        pagedCount--;
        bodyBytes -= entry.bodyBytes;
        if (page.count == 0) {
            pages.remove(page.key);
            head = pages.isEmpty() ? null : pages.firstEntry().getValue();
            depot.drop(page);
        }
    }

    void dropPages() {
        for (Page page : pages.values()) {
            bodyBytes -= page.bodyBytes;
            depot.drop(page);
        }
        pages.clear();
        head = null;
        pagedCount = 0;
    }

    void keep(Checkpoint checkpoint, Batch overflow) {
        for (Page page : pages.values()) {
            depot.pages.store(page, overflow);
            page.keep(checkpoint);
        }
    }

    private @Nullable Page pageThatMayHold(long id) {
        if (head != null && id <= head.lastId) {
            return id >= head.firstId ? head : null;
        }
        Map.Entry<Long, Page> floor = pages.floorEntry(id);
        return floor != null && id <= floor.getValue().lastId ? floor.getValue() : null;
    }
}

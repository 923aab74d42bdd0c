package io.quayside.core.queue;

import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The ready entries of one priority, in order: those in pages, and those that came back to their place among them. */
final class Lane {
    final Queue queue;
    final int priority;
    final NavigableMap<Long, Page> pages = new TreeMap<>();
    final NavigableSet<Entry> returned = new TreeSet<>(Comparator.comparingLong(Entry::id));

    /** The page that takes new entries. Once it is full or has left memory, another is started. */
    @Nullable
    Page tail;

    @Nullable
    Page head;

    Lane(Queue queue, int priority) {
        this.queue = queue;
        this.priority = priority;
    }

    boolean isEmpty() {
        return head == null && returned.isEmpty();
    }

    void add(Page page) {
        pages.put(page.key, page);
        head = head == null ? page : head;
    }

    void remove(Page page) {
        pages.remove(page.key);
        tail = page == tail ? null : tail;
        if (page == head) {
            head = pages.isEmpty() ? null : pages.firstEntry().getValue();
        }
    }

    /** The head page, if the next entry is in it. */
    @Nullable
    Page frontPage() {
        return head != null && (returned.isEmpty() || head.firstId < returned.first().id) ? head : null;
    }

    @Nullable
    Page pageThatMayHold(long id) {
        if (head != null && id <= head.lastId) {
            return id >= head.firstId ? head : null;
        }
        Map.Entry<Long, Page> floor = pages.floorEntry(id);
        return floor != null && id <= floor.getValue().lastId ? floor.getValue() : null;
    }
}

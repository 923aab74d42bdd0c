package io.quayside.core.queue;

import io.quayside.core.journal.Batch;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.queue.Entry.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Writes leased, delayed and returned entries to {@link HeldPage}s when a vhost has too many of them as objects. The
 * entries that will be needed last are written first. Entries that are read back and written again are sorted together
 * with the others, so the pages gradually stop overlapping, however the delays were mixed.
 */
final class HeldEntryPager {
    /** Paging out half of this many takes the writer some 20 ms. */
    private static final long MAX_OBJECTS = 48 * 1024;

    private static final long MIN_OBJECTS = 128;
    private static final int MAX_ENTRIES_PER_PAGE = 512;

    /** Overlapping pages are merged only if many of them can be read back between two rounds of paging out. */
    private static final int PAGES_WITHIN_LIMIT = 32;

    /** A smaller page would save little, because its summary stays in memory. */
    private static final int MIN_ENTRIES_PER_PAGE = 8;

    static final Comparator<Entry> NEEDED_FIRST = Comparator.<Entry>comparingLong(
                    entry -> entry.state == State.READY ? 0 : entry.hiddenUntil)
            .thenComparingLong(Entry::id);

    private final Set<Queue> candidates = new LinkedHashSet<>();
    private long objects;
    private long limit = MAX_OBJECTS;

    /** How many objects the last round of paging out left. Another round is pointless until there are many more. */
    private long objectsLeft;

    /** The heap bytes of the vhost's {@link HeldPageIndex}es. */
    long indexBytes;

    /** Entries with equal keys can share a page. */
    private record PageKey(PriorityLane lane, State state, boolean journaled) {}

    static boolean canPage(State state) {
        return state == State.READY || state == State.LEASED || state == State.DELAYED;
    }

    /**
     * @param change the {@linkplain Entry#weight weight} that is added, which is negative if an entry leaves
     * @param objectsInQueue how many pageable objects the queue has after the change
     */
    void count(Queue queue, int change, int objectsInQueue) {
        objects += change;
        if (objectsInQueue == MIN_ENTRIES_PER_PAGE && change > 0) {
            candidates.add(queue);
        } else if (objectsInQueue == 0) {
            candidates.remove(queue);
        }
    }

    void shrink(MemoryAccount account, Batch overflow) {
        limit = Math.max(MIN_OBJECTS, Math.min(MAX_OBJECTS, account.allowance() / Entry.HEAP_BYTES));
        objectsLeft = Math.min(objectsLeft, objects);
        if (objects > Math.max(limit, objectsLeft + limit / 4)) {
            double fractionKept = limit / 2.0 / objects;
            for (Queue queue : List.copyOf(candidates)) {
                for (List<Entry> similar : pageableIn(queue)) {
                    // A queue's next entry stays, since a consumer may be waiting for its body.
                    int kept = cutAtOrAfter(Math.max(1, (int) (similar.size() * fractionKept)), similar);
                    if (similar.size() - kept >= MIN_ENTRIES_PER_PAGE) {
                        pageOut(queue, similar.subList(kept, similar.size()), overflow);
                    }
                }
            }
            objectsLeft = objects;
        }
        account.set(objects * Entry.HEAP_BYTES);
    }

    private static Iterable<List<Entry>> pageableIn(Queue queue) {
        Map<PageKey, List<Entry>> byKind = new LinkedHashMap<>();
        boolean pagesLeases = queue.ready().lanes().stream()
                .flatMap(lane -> lane.fifoGroups().stream())
                .allMatch(GroupScheduler::hasRoomForPagedLeases);
        for (Entry entry : queue.heldEntries()) {
            if (canPage(entry.state) && !entry.mustStayInMemory() && (pagesLeases || entry.state != State.LEASED)) {
                byKind.computeIfAbsent(
                                new PageKey(entry.lane, entry.state, entry.journaled), first -> new ArrayList<>())
                        .add(entry);
            }
        }
        byKind.values().forEach(similar -> similar.sort(NEEDED_FIRST));
        byKind.replaceAll((kind, similar) -> isFifoLease(similar.get(0)) ? clusteredByGroup(similar) : similar);
        return byKind.values();
    }

    private static boolean isFifoLease(Entry entry) {
        return entry.state == State.LEASED && entry.lane.queue.rules().fifo();
    }

    private static List<Entry> clusteredByGroup(List<Entry> entries) {
        Map<Long, List<Entry>> byGroup = new LinkedHashMap<>();
        entries.forEach(entry ->
                byGroup.computeIfAbsent(entry.group, first -> new ArrayList<>()).add(entry));
        return byGroup.values().stream().flatMap(List::stream).toList();
    }

    /** Keeps a FIFO group's leases in one page, so that leases which end together are dead-lettered in order. */
    private static int cutAtOrAfter(int index, List<Entry> entries) {
        int cut = Math.min(index, entries.size());
        while (cut < entries.size()
                && isFifoLease(entries.get(cut))
                && entries.get(cut).group == entries.get(cut - 1).group) {
            cut++;
        }
        return cut;
    }

    private void pageOut(Queue queue, List<Entry> entries, Batch overflow) {
        int capacity = (int) Math.max(MIN_ENTRIES_PER_PAGE, Math.min(MAX_ENTRIES_PER_PAGE, limit / PAGES_WITHIN_LIMIT));
        for (int from = 0; from < entries.size(); ) {
            int to = from;
            for (int weight = 0; to < entries.size() && weight < capacity; to++) {
                weight += entries.get(to).weight();
            }
            to = cutAtOrAfter(to, entries);
            List<Entry> some = new ArrayList<>(entries.subList(from, to));
            some.sort(Entry.BY_ID);
            queue.held.pageOut(some, overflow);
            from = to;
        }
    }
}

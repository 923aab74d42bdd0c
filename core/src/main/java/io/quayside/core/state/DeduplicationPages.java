package io.quayside.core.state;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.AcceptedMessage;
import io.quayside.core.disk.IdRange;
import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.queue.QueueStorage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The deduplication ids that have moved to disk. The index alone shows that an id is new, and a repeat costs one read.
 */
final class DeduplicationPages {
    private static final int IDS_PER_PAGE = 512;

    private static final int NUMBERS_PER_ID = 7;
    private static final int CACHED_PAGES = 4;

    private final QueueStorage storage;
    private final DeduplicationIndex index = new DeduplicationIndex();

    /** The pages that were read last. Repeats tend to come in the order of their originals. */
    private final Map<Long, long[]> cached = new LinkedHashMap<>();

    /**
     * The results of recent reads. They are kept for a second or two, until the requests that needed them are retried.
     */
    private Map<Probe, Optional<StoredId>> found = new HashMap<>();

    private Map<Probe, Optional<StoredId>> foundEarlier = Map.of();

    /** @param scope identifies the queue or topic, and changes when that queue or topic forgets its ids */
    record Id(long scope, UUID key) {
        /** The key is a digest, so its bits are as good as random. */
        long hash() {
            return key.getMostSignificantBits() ^ scope;
        }
    }

    record StoredId(Id id, long until, AcceptedMessage accepted) {}

    private record Probe(long pageId, Id id) {}

    DeduplicationPages(QueueStorage storage) {
        this.storage = storage;
    }

    boolean isEmpty() {
        return index.isEmpty();
    }

    void store(List<StoredId> ids, Batch overflow) {
        for (int from = 0; from < ids.size(); from += IDS_PER_PAGE) {
            storePage(ids.subList(from, Math.min(ids.size(), from + IDS_PER_PAGE)), overflow);
        }
    }

    private void storePage(List<StoredId> ids, Batch overflow) {
        long[] numbers = new long[ids.size() * NUMBERS_PER_ID];
        int at = 0;
        for (StoredId each : ids) {
            numbers[at++] = each.id().scope();
            numbers[at++] = each.id().key().getMostSignificantBits();
            numbers[at++] = each.id().key().getLeastSignificantBits();
            numbers[at++] = each.until();
            numbers[at++] = each.accepted().messageId().getMostSignificantBits();
            numbers[at++] = each.accepted().messageId().getLeastSignificantBits();
            numbers[at++] = each.accepted().sequence();
        }
        addToIndex(storage.storePage(new PageSlots(0).withNumbers(numbers), overflow), ids);
    }

    private static List<StoredId> decode(long[] numbers) {
        return IntStream.range(0, numbers.length / NUMBERS_PER_ID)
                .mapToObj(each -> decode(numbers, each * NUMBERS_PER_ID))
                .toList();
    }

    private static StoredId decode(long[] numbers, int at) {
        return new StoredId(
                new Id(numbers[at], new UUID(numbers[at + 1], numbers[at + 2])),
                numbers[at + 3],
                new AcceptedMessage(new UUID(numbers[at + 4], numbers[at + 5]), numbers[at + 6]));
    }

    private IdRange addToIndex(long pageId, List<StoredId> ids) {
        LongSummaryStatistics numbers =
                ids.stream().mapToLong(each -> each.accepted().sequence()).summaryStatistics();
        IdRange sequences = new IdRange(numbers.getMin(), numbers.getMax());
        long until = ids.stream().mapToLong(StoredId::until).max().orElse(0);
        index.add(
                new DeduplicationIndex.StoredPage(pageId, until, ids.size(), sequences),
                ids.stream().mapToLong(each -> each.id().hash()).toArray());
        return sequences;
    }

    void expireUnless(Predicate<IdRange> isNeeded) {
        index.expireUnless(isNeeded);
    }

    /** Returns the range of the page's sequence numbers, which is empty if the page has expired. */
    IdRange restore(Fact.DeduplicationPageKept page) {
        return page.until() <= storage.now()
                ? IdRange.EMPTY
                : storage.readPageNow(page.pageId())
                        .map(slots -> addToIndex(page.pageId(), decode(slots.numbers())))
                        .orElse(IdRange.EMPTY);
    }

    /** Keeps the pages on disk. The caller gets the fact that names each page, to add it to the checkpoint. */
    void addToCheckpoint(Checkpoint checkpoint, Consumer<Fact.DeduplicationPageKept> facts) {
        index.pagesInForce(storage.now()).forEach(page -> {
            int bytes = page.ids() * NUMBERS_PER_ID * Long.BYTES;
            checkpoint.pages().add(new Checkpoint.StoredPage(page.pageId(), IdRange.EMPTY, bytes));
            facts.accept(new Fact.DeduplicationPageKept(page.pageId(), page.until()));
        });
    }

    /**
     * The latest message with this id.
     *
     * @throws NotInMemoryException if a page that may hold the id has to be read first
     */
    @Nullable
    AcceptedMessage find(Id id) {
        List<Probe> probes = probesFor(id);
        requireRead(probes);
        AcceptedMessage latest = null;
        for (Probe probe : probes) {
            StoredId stored = requireNonNull(resultOf(probe)).orElse(null);
            if (stored != null
                    && stored.until() > storage.now()
                    && (latest == null || stored.accepted().sequence() > latest.sequence())) {
                latest = stored.accepted();
            }
        }
        return latest;
    }

    /** @throws NotInMemoryException unless {@link #find} can answer for each id without a read */
    void requireInMemory(List<Id> ids) {
        List<Probe> probes = new ArrayList<>(0);
        ids.forEach(id -> probes.addAll(probesFor(id)));
        requireRead(probes);
    }

    private List<Probe> probesFor(Id id) {
        List<Long> pageIds = index.pagesThatMayHold(id.hash(), storage.now());
        return pageIds.isEmpty()
                ? List.of()
                : pageIds.stream().map(pageId -> new Probe(pageId, id)).toList();
    }

    /**
     * If any probe needs a read, all are read, because the reads could push the other probes' pages out of the cache.
     */
    private void requireRead(List<Probe> probes) {
        if (!probes.isEmpty() && probes.stream().anyMatch(probe -> resultOf(probe) == null)) {
            Deque<List<Probe>> byPage = new ArrayDeque<>(probes.stream()
                    .collect(Collectors.groupingBy(Probe::pageId, LinkedHashMap::new, Collectors.toList()))
                    .values());
            throw new NotInMemoryException((reads, then) -> read(byPage, new HashMap<>(), reads, then));
        }
    }

    /** Null if the page has to be read. */
    @SuppressWarnings("NullableOptional") // Unknown is not the same as absent.
    private @Nullable Optional<StoredId> resultOf(Probe probe) {
        long[] page = cached.get(probe.pageId());
        return page != null ? search(page, probe.id()) : found.getOrDefault(probe, foundEarlier.get(probe));
    }

    private static Optional<StoredId> search(long[] numbers, Id id) {
        for (int at = numbers.length - NUMBERS_PER_ID; at >= 0; at -= NUMBERS_PER_ID) {
            if (numbers[at + 1] == id.key().getMostSignificantBits()
                    && decode(numbers, at).id().equals(id)) {
                return Optional.of(decode(numbers, at));
            }
        }
        return Optional.empty();
    }

    /** A page that cannot be read counts as empty. A message may then arrive twice, but no message is lost. */
    private void read(
            Deque<List<Probe>> byPage, Map<Probe, Optional<StoredId>> results, DiskReads reads, Runnable then) {
        List<Probe> probes = byPage.poll();
        if (probes == null) {
            found.putAll(results);
            then.run();
            return;
        }
        long pageId = probes.get(0).pageId();
        reads.readSlots(pageId, slots -> {
            long[] page = slots.map(PageSlots::numbers).orElse(new long[0]);
            probes.forEach(probe -> results.put(probe, search(page, probe.id())));
            cached.put(pageId, page);
            if (cached.size() > CACHED_PAGES) {
                cached.remove(cached.keySet().iterator().next());
            }
            read(byPage, results, reads, then);
        });
    }

    /** Must be called about once a second. */
    void forgetExpired(long now) {
        index.forgetExpired(now);
        foundEarlier = found;
        found = new HashMap<>();
        if (foundEarlier.isEmpty()) {
            cached.clear();
        }
    }

    long heapBytes() {
        return index.heapBytes();
    }
}

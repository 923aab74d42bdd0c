package io.quayside.core.state;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.AcceptedMessage;
import io.quayside.core.disk.IdRange;
import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.queue.EntrySearch;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.HeaderIdRetention;
import io.quayside.core.topology.Resource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The ids that queues and exchanges deduplicate by header. In a queue, an id counts while its message is there. At an
 * exchange, it counts for the exchange's {@link HeaderIdRetention}. An id that no longer counts needs no fact to end,
 * because {@link #findOriginal} checks each id that it finds.
 */
public final class HeaderIdStore {
    private static final long SWEEP_INTERVAL_MILLIS = 10_000;

    private final QueueStorage storage;
    private final Function<String, @Nullable Queue> queues;
    private final Function<String, @Nullable Exchange> exchanges;
    private final Map<Resource, HeaderIds> byOwner = new LinkedHashMap<>();
    private final MessagePresence presence = new MessagePresence();
    private long addedSinceShrink;
    private long heapBytes;
    private long nextSweepAt;

    HeaderIdStore(
            QueueStorage storage,
            Function<String, @Nullable Queue> queues,
            Function<String, @Nullable Exchange> exchanges) {
        this.storage = storage;
        this.queues = queues;
        this.exchanges = exchanges;
    }

    public boolean isEmpty() {
        return byOwner.isEmpty();
    }

    /**
     * The message that another with this id would duplicate, if there is one.
     *
     * @throws NotInMemoryException if a page has to be read first
     */
    public @Nullable AcceptedMessage findOriginal(Resource owner, UUID key) {
        HeaderIds ids = byOwner.get(owner);
        AcceptedMessage latest = ids == null ? null : ids.find(key, storage.now());
        if (ids == null || latest == null) {
            return null;
        }
        boolean counts = owner.isQueue()
                ? presence.isIn(requireNonNull(queues.apply(owner.name())), latest.sequence())
                : mayCount(owner, ids).test(new IdRange(latest.sequence(), latest.sequence()));
        return counts ? latest : null;
    }

    /** The sequence number of the next id that an exchange remembers. */
    public long nextSequence(Resource exchange) {
        HeaderIds ids = byOwner.get(exchange);
        return ids == null ? 1 : ids.lastSequence() + 1;
    }

    /** Tests whether any of the owner's ids in a range of sequence numbers may still count. */
    private Predicate<IdRange> mayCount(Resource owner, HeaderIds ids) {
        if (owner.isQueue()) {
            Queue queue = queues.apply(owner.name());
            return range ->
                    queue != null && queue.rules().deduplicatesByHeader() && new EntrySearch(queue).mayFindAny(range);
        }
        Exchange exchange = exchanges.apply(owner.name());
        HeaderIdRetention retention = exchange == null ? null : exchange.idRetention();
        return range -> retention != null && ids.lastSequence() - range.last() < retention.maxIds();
    }

    void apply(Fact.HeaderIdRecorded fact) {
        of(fact.owner()).add(fact);
        addedSinceShrink++;
        heapBytes += DeduplicationStore.HEAP_BYTES;
    }

    void restore(Fact.HeaderIdPageKept kept) {
        of(kept.owner()).restore(kept.page());
    }

    private HeaderIds of(Resource owner) {
        return byOwner.computeIfAbsent(owner, first -> new HeaderIds(storage));
    }

    void rename(Resource from, Resource to) {
        Optional.ofNullable(byOwner.remove(from)).ifPresent(ids -> byOwner.put(to, ids));
    }

    void forget(Resource owner) {
        byOwner.remove(owner);
    }

    /** After every few thousand new ids, drops those that no longer count, and moves the others to pages. */
    void shrink(Batch overflow) {
        if (addedSinceShrink < HeaderIds.MIN_IDS_TO_PAGE_OUT) {
            return;
        }
        long allowance = storage.pageableAllowance();
        if (addedSinceShrink
                > Math.min(DeduplicationStore.MOST_SENDS_AS_OBJECTS, allowance / DeduplicationStore.HEAP_BYTES)) {
            forgetObjects();
            if (allowance != Long.MAX_VALUE) {
                byOwner.values().forEach(ids -> ids.pageOut(overflow));
            }
            addedSinceShrink = 0;
            recount();
        }
    }

    void forgetExpired(long now) {
        if (now >= nextSweepAt) {
            nextSweepAt = now + SWEEP_INTERVAL_MILLIS;
            presence.forgetUnused();
            forgetObjects();
            byOwner.forEach((owner, ids) -> ids.forgetPagesUnless(mayCount(owner, ids), now));
            byOwner.values().removeIf(HeaderIds::isEmpty);
            recount();
        }
    }

    private void forgetObjects() {
        byOwner.forEach((owner, ids) -> ids.forgetObjectsUnless(mayCount(owner, ids), storage.now()));
    }

    private void recount() {
        heapBytes = byOwner.values().stream().mapToLong(HeaderIds::heapBytes).sum();
    }

    void addToCheckpoint(Checkpoint checkpoint, Predicate<Resource> isStored) {
        byOwner.forEach((owner, ids) -> ids.addToCheckpoint(checkpoint, owner, isStored.test(owner)));
    }

    long heapBytes() {
        return heapBytes;
    }
}

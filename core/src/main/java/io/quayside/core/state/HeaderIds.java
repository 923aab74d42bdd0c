package io.quayside.core.state;

import io.quayside.core.api.AcceptedMessage;
import io.quayside.core.disk.IdRange;
import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.state.DeduplicationPages.StoredId;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The header ids of one queue or exchange. The latest are objects, and the others are in pages. */
final class HeaderIds {
    /** Fewer ids than this take less heap as objects than the index of their pages would. */
    static final int MIN_IDS_TO_PAGE_OUT = 64;

    /** These pages have a single owner, so their ids need no scope. */
    private static final long SCOPE = 0;

    /** The oldest first. */
    private final Map<UUID, StoredId> objects = new LinkedHashMap<>();

    private final DeduplicationPages pages;
    private long lastSequence;

    HeaderIds(QueueStorage storage) {
        this.pages = new DeduplicationPages(storage);
    }

    void add(Fact.HeaderIdRecorded fact) {
        objects.remove(fact.key());
        objects.put(
                fact.key(), new StoredId(new DeduplicationPages.Id(SCOPE, fact.key()), fact.until(), fact.accepted()));
        // An exchange counts from 1 again once all its ids have ended, so a replay must not keep the highest number.
        lastSequence = fact.accepted().sequence();
    }

    void restore(Fact.DeduplicationPageKept page) {
        lastSequence = Math.max(lastSequence, pages.restore(page).last());
    }

    /**
     * The latest message with this id, unless the id has expired.
     *
     * @throws NotInMemoryException if a page has to be read first
     */
    @Nullable
    AcceptedMessage find(UUID key, long now) {
        StoredId latest = objects.get(key);
        if (latest != null) {
            return latest.until() > now ? latest.accepted() : null;
        }
        return pages.find(new DeduplicationPages.Id(SCOPE, key));
    }

    long lastSequence() {
        return lastSequence;
    }

    boolean isEmpty() {
        return objects.isEmpty() && pages.isEmpty();
    }

    /** @param isNeeded tells whether any id with a sequence number in the range may still count */
    void forgetObjectsUnless(Predicate<IdRange> isNeeded, long now) {
        objects.values()
                .removeIf(id -> id.until() <= now
                        || !isNeeded.test(new IdRange(
                                id.accepted().sequence(), id.accepted().sequence())));
    }

    void forgetPagesUnless(Predicate<IdRange> isNeeded, long now) {
        pages.expireUnless(isNeeded);
        pages.forgetExpired(now);
    }

    void pageOut(Batch overflow) {
        if (objects.size() >= MIN_IDS_TO_PAGE_OUT) {
            pages.store(List.copyOf(objects.values()), overflow);
            objects.clear();
        }
    }

    void addToCheckpoint(Checkpoint checkpoint, Resource owner, boolean isStored) {
        List<Fact> facts = isStored ? checkpoint.facts() : new ArrayList<>();
        pages.addToCheckpoint(checkpoint, page -> facts.add(new Fact.HeaderIdPageKept(owner, page)));
        objects.forEach((key, id) -> facts.add(new Fact.HeaderIdRecorded(owner, key, id.until(), id.accepted())));
    }

    long heapBytes() {
        return (long) objects.size() * DeduplicationStore.HEAP_BYTES + pages.heapBytes();
    }
}

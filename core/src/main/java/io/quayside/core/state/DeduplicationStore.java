package io.quayside.core.state;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.AcceptedMessage;
import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Digests;
import io.quayside.core.binary.Encoder;
import io.quayside.core.fact.DeduplicationRecord;
import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.topology.Resource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The outcomes of the last five minutes' sends and receives, in case a client repeats one. The latest are objects, and
 * older sends are in {@link DeduplicationPages}. An owner is the FIFO queue or topic that a record belongs to.
 */
public final class DeduplicationStore {
    static final long WINDOW_MILLIS = Duration.ofMinutes(5).toMillis();

    /** The size of one record, including the copy that exists while a checkpoint is written. */
    static final int HEAP_BYTES = 400;

    static final int MOST_SENDS_AS_OBJECTS = 4096;

    private final QueueStorage storage;
    private final DeduplicationPages pages;

    /**
     * The number that identifies each owner in pages. Pages never change, so an owner forgets its sends by getting a
     * new number.
     */
    private final Map<Resource, Long> scopes = new HashMap<>();

    /**
     * The owners whose scope is newer than every page. Their ids need no read, so a transaction that gives an owner its
     * first scope cannot be interrupted halfway.
     */
    private final Set<Resource> ownersWithoutPages = new HashSet<>();

    /** Each owner's records, the oldest first. */
    private final Map<Resource, Map<UUID, Fact.DeduplicationRecorded>> byOwner = new HashMap<>();

    /**
     * The records of receives, by their first message. A record is useless once that message is gone or received again.
     */
    private final Map<Held, Fact.DeduplicationRecorded> receives = new HashMap<>();

    private long count;

    private record Held(long queueId, long messageId) {}

    public DeduplicationStore(QueueStorage storage) {
        this.storage = storage;
        this.pages = new DeduplicationPages(storage);
    }

    /** A cryptographic digest, because a collision would drop a message. */
    public static UUID key(String... parts) {
        Encoder text = new Encoder().list(List.of(parts), Encoder::text);
        return new Decoder(Digests.sha256(text.toArray())).uuid();
    }

    @Nullable
    public DeduplicationRecord find(Resource owner, UUID key, long now) {
        Fact.DeduplicationRecorded found = byOwner.getOrDefault(owner, Map.of()).get(key);
        return found != null && found.until() > now ? found.record() : null;
    }

    /** @throws NotInMemoryException if a page has to be read first */
    @Nullable
    public AcceptedMessage findSend(Resource owner, UUID key, long now) {
        if (find(owner, key, now) instanceof DeduplicationRecord.OfSend send) {
            return send.accepted();
        }
        return pages.isEmpty() ? null : pagedId(owner, key).map(pages::find).orElse(null);
    }

    public boolean hasPages() {
        return !pages.isEmpty();
    }

    /** @throws NotInMemoryException unless {@link #findSend} can answer for each of these keys of each owner */
    public void requireInMemory(List<Map.Entry<Resource, UUID>> keys) {
        pages.requireInMemory(keys.stream()
                .flatMap(each -> pagedId(each.getKey(), each.getValue()).stream())
                .toList());
    }

    private Optional<DeduplicationPages.Id> pagedId(Resource owner, UUID key) {
        return ownersWithoutPages.contains(owner)
                ? Optional.empty()
                : scopeOf(owner).map(scope -> new DeduplicationPages.Id(scope, key));
    }

    public Optional<Long> scopeOf(Resource owner) {
        return Optional.ofNullable(scopes.get(owner));
    }

    void apply(Fact.DeduplicationScopeSet fact) {
        scopes.put(fact.owner(), fact.scope());
        ownersWithoutPages.remove(fact.owner());
    }

    void restore(Fact.DeduplicationPageKept page) {
        pages.restore(page);
    }

    /** Moves all records of sends to pages, once there are too many. */
    void shrink(Batch overflow) {
        long sends = count - receives.size();
        long allowance = sends == 0 ? Long.MAX_VALUE : storage.pageableAllowance();
        if (allowance == Long.MAX_VALUE || sends <= Math.min(MOST_SENDS_AS_OBJECTS, allowance / HEAP_BYTES)) {
            return;
        }
        ownersWithoutPages.clear();
        List<DeduplicationPages.StoredId> leaving = new ArrayList<>();
        for (Fact.DeduplicationRecorded fact : byOwner.values().stream()
                .flatMap(records -> records.values().stream())
                .toList()) {
            if (fact.record() instanceof DeduplicationRecord.OfSend send) {
                leaving.add(new DeduplicationPages.StoredId(
                        pagedId(fact.owner(), fact.key()).orElseThrow(), fact.until(), send.accepted()));
                forget(fact);
            }
        }
        pages.store(leaving, overflow);
    }

    public void apply(Fact.DeduplicationRecorded fact) {
        if (fact.record() instanceof DeduplicationRecord.OfSend send && !scopes.containsKey(fact.owner())) {
            scopes.put(fact.owner(), newScope(fact.owner(), send.accepted()));
            ownersWithoutPages.add(fact.owner());
        }
        Optional.ofNullable(byOwner.getOrDefault(fact.owner(), Map.of()).get(fact.key()))
                .ifPresent(this::forget);
        firstHeld(fact).ifPresent(held -> {
            forgetReceiveOf(held.queueId(), held.messageId());
            receives.put(held, fact);
        });
        byOwner.computeIfAbsent(fact.owner(), first -> new LinkedHashMap<>()).put(fact.key(), fact);
        count++;
    }

    /** Differs between owners that share their first message, and is the same in a replay. */
    private static long newScope(Resource owner, AcceptedMessage first) {
        return key(
                        owner.isQueue() ? "queue" : "exchange",
                        owner.name(),
                        first.messageId().toString())
                .getMostSignificantBits();
    }

    public void forgetReceiveOf(long queueId, long messageId) {
        if (!receives.isEmpty()) {
            Optional.ofNullable(receives.get(new Held(queueId, messageId))).ifPresent(this::forget);
        }
    }

    /** Needs no fact, because {@link #find} ignores expired records anyway. */
    void forgetExpired(long now) {
        pages.forgetExpired(now);
        byOwner.values().stream()
                .flatMap(records -> records.values().stream().takeWhile(fact -> fact.until() <= now))
                .toList()
                .forEach(this::forget);
    }

    void forget(Resource owner) {
        scopes.remove(owner);
        ownersWithoutPages.remove(owner);
        of(owner).forEach(this::forget);
    }

    /** The owner's records that are in memory. Its records in pages are found through its scope. */
    public List<Fact.DeduplicationRecorded> of(Resource owner) {
        return List.copyOf(byOwner.getOrDefault(owner, Map.of()).values());
    }

    void rename(Resource from, Resource to) {
        scopeOf(from).ifPresent(scope -> apply(new Fact.DeduplicationScopeSet(to, scope)));
        of(from).forEach(fact -> apply(fact.ownedBy(to)));
        forget(from);
    }

    void addToCheckpoint(List<Fact> facts, Predicate<Resource> isStored) {
        scopes.forEach((owner, scope) -> {
            if (isStored.test(owner)) {
                facts.add(new Fact.DeduplicationScopeSet(owner, scope));
            }
        });
        byOwner.forEach((owner, records) -> facts.addAll(isStored.test(owner) ? records.values() : List.of()));
    }

    void addPagesToCheckpoint(Checkpoint checkpoint) {
        pages.addToCheckpoint(checkpoint, checkpoint.facts()::add);
    }

    public long heapBytes() {
        return count * HEAP_BYTES + pages.heapBytes();
    }

    private void forget(Fact.DeduplicationRecorded fact) {
        Map<UUID, Fact.DeduplicationRecorded> records = requireNonNull(byOwner.get(fact.owner()));
        records.remove(fact.key());
        if (records.isEmpty()) {
            byOwner.remove(fact.owner());
        }
        firstHeld(fact).ifPresent(receives::remove);
        count--;
    }

    private static Optional<Held> firstHeld(Fact.DeduplicationRecorded fact) {
        return fact.record() instanceof DeduplicationRecord.OfReceive receive
                ? receive.receipts().stream().findFirst().map(first -> new Held(first.queueId(), first.messageId()))
                : Optional.empty();
    }
}

package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Digests;
import io.quayside.core.binary.Encoder;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.Memo;
import io.quayside.core.topology.Resource;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What became of the sends and receives of the last five minutes that a client may repeat. */
final class Memos {
    static final long WINDOW_MILLIS = Duration.ofMinutes(5).toMillis();

    /** With the room that it takes while a checkpoint is written. */
    private static final int HEAP_BYTES = 400;

    /** The oldest first. */
    private final Map<Resource, Map<UUID, Fact.Remembered>> byOwner = new HashMap<>();

    /** Those of receives, by their first message. One is of no use once that is gone, or is in a later receive. */
    private final Map<Held, Fact.Remembered> receives = new HashMap<>();

    private long count;

    private record Held(long queueId, long messageId) {}

    /** A digest that nobody can find two inputs for, since a collision would drop a message. */
    static UUID key(String... parts) {
        Encoder text = new Encoder().list(List.of(parts), Encoder::text);
        return new Decoder(Digests.sha256(text.toArray())).uuid();
    }

    @Nullable
    Memo find(Resource owner, UUID key, long now) {
        Fact.Remembered found = byOwner.getOrDefault(owner, Map.of()).get(key);
        return found != null && found.until() > now ? found.memo() : null;
    }

    void apply(Fact.Remembered fact) {
        Optional.ofNullable(byOwner.getOrDefault(fact.owner(), Map.of()).get(fact.key()))
                .ifPresent(this::forget);
        firstHeld(fact).ifPresent(held -> {
            forgetReceiveOf(held.queueId(), held.messageId());
            receives.put(held, fact);
        });
        byOwner.computeIfAbsent(fact.owner(), first -> new LinkedHashMap<>()).put(fact.key(), fact);
        count++;
    }

    void forgetReceiveOf(long queueId, long messageId) {
        if (!receives.isEmpty()) {
            Optional.ofNullable(receives.get(new Held(queueId, messageId))).ifPresent(this::forget);
        }
    }

    /** That needs no fact, since {@link #find} goes by the time. */
    void forgetExpired(long now) {
        byOwner.values().stream()
                .flatMap(memos -> memos.values().stream().takeWhile(fact -> fact.until() <= now))
                .toList()
                .forEach(this::forget);
    }

    void forget(Resource owner) {
        of(owner).forEach(this::forget);
    }

    List<Fact.Remembered> of(Resource owner) {
        return List.copyOf(byOwner.getOrDefault(owner, Map.of()).values());
    }

    void rename(Resource from, Resource to) {
        of(from).forEach(fact -> apply(fact.ownedBy(to)));
        forget(from);
    }

    void keep(List<Fact> facts, Predicate<Resource> isStored) {
        byOwner.forEach((owner, memos) -> facts.addAll(isStored.test(owner) ? memos.values() : List.of()));
    }

    long heapBytes() {
        return count * HEAP_BYTES;
    }

    private void forget(Fact.Remembered fact) {
        Map<UUID, Fact.Remembered> memos = requireNonNull(byOwner.get(fact.owner()));
        memos.remove(fact.key());
        if (memos.isEmpty()) {
            byOwner.remove(fact.owner());
        }
        firstHeld(fact).ifPresent(receives::remove);
        count--;
    }

    private static Optional<Held> firstHeld(Fact.Remembered fact) {
        return fact.memo() instanceof Memo.OfReceive receive
                ? receive.receipts().stream().findFirst().map(first -> new Held(first.queueId(), first.messageId()))
                : Optional.empty();
    }
}

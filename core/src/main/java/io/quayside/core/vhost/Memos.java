package io.quayside.core.vhost;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Digests;
import io.quayside.core.binary.Encoder;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.Memo;
import io.quayside.core.topology.Resource;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

    private long count;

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
        Map<UUID, Fact.Remembered> memos = byOwner.computeIfAbsent(fact.owner(), first -> new LinkedHashMap<>());
        count += memos.remove(fact.key()) == null ? 1 : 0;
        memos.put(fact.key(), fact);
    }

    /** That needs no fact, since {@link #find} goes by the time. */
    void forgetExpired(long now) {
        for (Map<UUID, Fact.Remembered> memos : byOwner.values()) {
            for (Iterator<Fact.Remembered> oldest = memos.values().iterator();
                    oldest.hasNext() && oldest.next().until() <= now;
                    count--) {
                oldest.remove();
            }
        }
        byOwner.values().removeIf(Map::isEmpty);
    }

    void forget(Resource owner) {
        count -= byOwner.getOrDefault(owner, Map.of()).size();
        byOwner.remove(owner);
    }

    void rename(Resource from, Resource to) {
        byOwner.getOrDefault(from, Map.of())
                .values()
                .forEach(fact -> apply(new Fact.Remembered(to, fact.key(), fact.until(), fact.memo())));
        forget(from);
    }

    void keep(List<Fact> facts, Predicate<Resource> isStored) {
        byOwner.forEach((owner, memos) -> facts.addAll(isStored.test(owner) ? memos.values() : List.of()));
    }

    long heapBytes() {
        return count * HEAP_BYTES;
    }
}

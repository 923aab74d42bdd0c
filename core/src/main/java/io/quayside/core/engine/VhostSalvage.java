package io.quayside.core.engine;

import io.quayside.core.binary.Encoder;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.LiveIds;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.disk.WriteRetrier;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.FactCodec;
import io.quayside.core.fact.MessageCodec;
import io.quayside.core.fact.StreamFact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.DamagedStoreReader;
import io.quayside.core.journal.JournalSizes;
import io.quayside.core.journal.MemoryJournal;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.memory.VhostMemory;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.state.VhostState;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.AliasRules;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Works out what a damaged vhost still holds, and writes that as a sound vhost. It keeps every entry in memory, at 24
 * bytes each.
 */
public final class VhostSalvage {
    /**
     * The queue for messages that are intact, but whose own queue is no longer known. Some may have been consumed
     * already.
     */
    public static final String QUEUE = "quayside.salvaged";

    private static final int FACTS_A_BATCH = 4096;

    private final DamagedStoreReader store;
    private final Encryption encryption;
    private final Consumer<String> losses;
    private final QueueStorage storage;
    private final VhostState state;
    private final Batch pages = new Batch();

    private long unapplied;

    /**
     * @param damage told of each damaged place
     * @param losses told of each message that is lost, or has lost its queue
     */
    public VhostSalvage(
            Path directory,
            Encryption encryption,
            MessageReader reader,
            Consumer<String> damage,
            Consumer<String> losses)
            throws IOException {
        this.store = new DamagedStoreReader(directory, encryption, damage);
        this.encryption = encryption;
        this.losses = losses;
        VhostMemory unbounded = new VhostMemory(new MemoryTree(MemoryPlan.ofHeap(Long.MAX_VALUE / 8)), "");
        this.storage = new QueueStorage(new Timers(InstantSource.fixed(Instant.EPOCH)), new MemoryJournal(), unbounded);
        this.state = new VhostState(storage, reader, AliasRules.NONE);

        store.replay(fact -> {
            apply(fact);
            if (fact instanceof Fact.Enqueued enqueued
                    && enqueued.targets().stream()
                            .noneMatch(target -> state.topology().queue(target.queueId()) != null)) {
                store.markOrphaned(enqueued.messageId());
            }
        });
        dropEntriesWithoutBodies();
        enqueueOrphans();
    }

    private void apply(Fact fact) {
        try {
            state.apply(fact);
        } catch (RuntimeException restsOnWhatIsLost) {
            unapplied++;
        }
    }

    private void dropEntriesWithoutBodies() {
        List<Fact.Settled> lost = new ArrayList<>();
        forEachEntry((queueId, id) -> {
            if (!store.hasBody(id)) {
                lost.add(new Fact.Settled(queueId, id));
            }
        });
        for (Fact.Settled entry : lost) {
            Queue queue = state.topology().requireKnown(entry.queueId());
            losses.accept("message " + entry.messageId() + " of queue '" + queue.name() + "' is lost");
            if (!queue.isStream() || queue.held(entry.messageId()) != null) {
                state.apply(entry);
            }
        }
        if (unapplied > 0) {
            losses.accept(unapplied + " later changes rest on what is lost, and are left out");
        }
    }

    private void enqueueOrphans() throws IOException {
        long queueId = state.lastQueueId() + 1;
        long lastMessageId = state.lastMessageId();
        AtomicLong count = new AtomicLong();
        Queue earlier = state.topology().sharedQueue(QUEUE);
        store.forEachBody(store::isPlacementUncertain, (id, message) -> {
            if (count.getAndIncrement() == 0 && earlier == null) {
                state.apply(new Fact.QueueDeclared(
                        queueId,
                        QueueDefinition.durable(QUEUE, QueuePreset.DECLARED, Map.of()),
                        message.arrivedAt(),
                        message.arrivedAt()));
            }
            Fact.Target target = new Fact.Target(earlier == null ? queueId : earlier.id(), 0, Timers.NEVER, 0, 0);
            state.apply(new Fact.Enqueued(
                    id,
                    Message.fingerprint(message.uuid()),
                    message.size(),
                    message.body().length,
                    true,
                    List.of(target)));
        });
        state.apply(new Fact.LastIds(
                Math.max(lastMessageId, state.lastMessageId()), state.lastQueueId(), storage.lastPageId()));
        if (count.get() > 0) {
            losses.accept(count + " messages whose queues may be lost go to the queue '" + QUEUE + "'");
        }
    }

    private interface Entries {
        void take(long queueId, long messageId);
    }

    private void forEachEntry(Entries entries) {
        forEachFact(fact -> {
            if (fact instanceof Fact.Enqueued paged) {
                entries.take(paged.targets().get(0).queueId(), paged.messageId());
            } else if (fact instanceof Fact.EntryKept held) {
                entries.take(held.queueId(), held.messageId());
            }
        });
    }

    private void forEachFact(Consumer<Fact> facts) {
        DamagedStoreReader.flatten(state.checkpoint(pages), pages, facts);
    }

    /** Writes a journal with no checkpoint, which a server opens like any other. */
    public void writeTo(Path directory) throws IOException {
        LiveIds live = new LiveIds();
        forEachEntry((queueId, id) -> live.add(id, 0));
        try (SegmentLog journal = SegmentLog.openTruncated(
                directory.resolve("journal"),
                encryption,
                JournalSizes.DEFAULT.segmentBytes(),
                SegmentLog.Durability.WHEN_SEALED,
                WriteRetrier.NO_RETRY,
                1)) {
            store.forEachBody(live::contains, (id, message) -> {
                journal.append(id, MessageCodec.prefix(message), message.body());
                commit(journal, List.of());
            });
            List<Fact> batch = new ArrayList<>();
            Map<Long, Long> nextOffsets = new HashMap<>();
            forEachFact(fact -> {
                batch.add(withGapIfLost(fact, nextOffsets));
                if (batch.size() == FACTS_A_BATCH) {
                    commit(journal, batch);
                    batch.clear();
                }
            });
            commit(journal, batch);
            journal.roll();
        }
    }

    /** A stream's lost message leaves a gap, so that the other messages keep their offsets. */
    private Fact withGapIfLost(Fact fact, Map<Long, Long> nextOffsets) {
        if (fact instanceof StreamFact.Continued continued) {
            nextOffsets.put(continued.queueId(), continued.nextOffset());
        } else if (fact instanceof Fact.Enqueued enqueued) {
            long queueId = enqueued.targets().get(0).queueId();
            long next = nextOffsets.merge(queueId, 1L, Long::sum);
            if (!store.hasBody(enqueued.messageId())) {
                return new StreamFact.Continued(queueId, next);
            }
        }
        return fact;
    }

    private static void commit(SegmentLog journal, List<Fact> facts) {
        try {
            journal.commit(FactCodec.write(new Encoder(), facts).toArray());
            journal.rollIfFull();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

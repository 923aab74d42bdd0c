package io.quayside.core.state;

import io.quayside.core.api.PublishOutcome;
import io.quayside.core.api.SendId;
import io.quayside.core.fact.DeduplicationRecord;
import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Journal;
import io.quayside.core.message.Message;
import io.quayside.core.message.ReturnHistory;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.VhostEvent;
import io.quayside.core.report.VhostEventCounter;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.TopicSubscription;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Applies the writer's decisions as facts, and collects the facts that must outlive a restart into the journal's next
 * batch. A position is a point in the sequence of stored facts. A result waits until its position is committed.
 */
public final class FactRecorder {
    /** How long facts that no client waits for, such as acknowledgements, may wait to share a batch with others. */
    private static final long MAX_BATCHING_MILLIS = 10;

    private static final int MAX_BATCHED_FACTS = 4096;

    /**
     * A fact advances the position by the entries that it changes, so a distance between positions estimates memory.
     */
    public static final int BYTES_PER_POSITION = 64;

    private final VhostState state;
    private final Journal journal;
    private final Timers timers;
    private final TopologyAuditor auditor;

    private final VhostEventCounter events = new VhostEventCounter();
    private Batch batch = new Batch();
    private long position;
    private long workDone;
    private long appendedPosition;
    private long topologyPosition;
    private long overflowPosition;
    private boolean awaited;
    private Timers.@Nullable Timer batchingTimer;

    public FactRecorder(VhostState state, Journal journal, Timers timers, TopologyAuditor auditor) {
        this.state = state;
        this.journal = journal;
        this.timers = timers;
        this.auditor = auditor;
    }

    /** Counts decisions, and so nothing that is replayed. */
    public VhostEventCounter events() {
        return events;
    }

    public TopologyAuditor auditor() {
        return auditor;
    }

    public void record(Fact fact, boolean stored) {
        state.apply(fact);
        int entries =
                fact instanceof Fact.Enqueued enqueued ? enqueued.targets().size() : 1;
        workDone += entries;
        if (stored) {
            batch.record(fact);
            position += entries;
        }
    }

    public void recordTopology(Fact fact, boolean stored) {
        auditor.inspect(fact);
        record(fact, stored);
        topologyPosition = stored ? awaitAll() : topologyPosition;
    }

    public Queue createQueue(QueueDefinition definition) {
        long id = state.lastQueueId() + 1;
        recordTopology(
                new Fact.QueueDeclared(id, definition, timers.now(), timers.now()), definition.survivesRestart());
        countUnlessHidden(definition, VhostEvent.QUEUE_CREATED);
        return state.topology().requireKnown(id);
    }

    private void countUnlessHidden(QueueDefinition queue, VhostEvent event) {
        if (!queue.isHidden()) {
            events.count(event);
        }
    }

    /** True if the message will outlive a restart in this queue. */
    public boolean isJournaled(Message message, Queue queue) {
        return journal.supportsPaging()
                && (message.persistent() || queue.rules().storesTransient() || journal.isReplicated())
                && queue.survivesRestart();
    }

    public void redeclareQueue(Queue queue, QueueDefinition definition) {
        recordTopology(
                new Fact.QueueDeclared(
                        queue.id(), definition, queue.declaration().createdAt(), timers.now()),
                definition.survivesRestart());
    }

    public void setMetadata(Resource resource, ResourceMetadata metadata) {
        if (!metadata.equals(state.topology().directories().metadata(resource))) {
            recordTopology(
                    new Fact.MetadataSet(resource, metadata), state.topology().isStored(resource));
        }
    }

    public void subscribe(TopicSubscription subscription) {
        recordTopology(
                new Fact.Subscribed(subscription),
                state.topology().isStored(Resource.exchange(subscription.exchange())));
    }

    public void unsubscribe(TopicSubscription subscription) {
        recordTopology(
                new Fact.Unsubscribed(subscription.exchange(), subscription.queue()),
                state.topology().isStored(Resource.exchange(subscription.exchange())));
    }

    public void recordForDeduplication(Resource owner, UUID key, DeduplicationRecord record) {
        record(
                new Fact.DeduplicationRecorded(owner, key, timers.now() + DeduplicationStore.WINDOW_MILLIS, record),
                state.topology().isStored(owner));
    }

    /** @param outlivesRestart false for an id that counts only while a transient message is in its queue */
    public void recordHeaderId(Fact.HeaderIdRecorded fact, boolean outlivesRestart) {
        record(fact, outlivesRestart && state.topology().isStored(fact.owner()));
    }

    /** @param stored true if the send wrote to the journal. Its outcome must then be in the same batch */
    public void recordSend(SendId id, PublishOutcome outcome, boolean stored) {
        record(
                new Fact.SendsRecorded(
                        id.producer(), id.sequence(), id.sequence(), outcome, id.oldestUnanswered(), timers.now()),
                stored);
    }

    public void deleteQueue(Queue queue) {
        countUnlessHidden(queue.definition(), VhostEvent.QUEUE_DELETED);
        recordTopology(new Fact.QueueDeleted(queue.id()), queue.survivesRestart());
    }

    public void settle(Queue queue, Entry entry) {
        record(new Fact.Settled(queue.id(), entry.id()), queue.stores(entry));
    }

    public void requeue(Queue queue, Entry entry, int failures) {
        record(new Fact.Requeued(queue.id(), entry.id(), failures), queue.stores(entry));
    }

    public void setReturns(Queue queue, Entry entry, ReturnHistory history) {
        record(new Fact.ReturnRecorded(queue.id(), entry.id(), history), queue.stores(entry));
    }

    /** Hides the entry for this long, and counts no failure. */
    public void postpone(Queue queue, Entry entry, long millis) {
        record(new Fact.Postponed(queue.id(), entry.id(), timers.now() + millis), queue.stores(entry));
    }

    /** Gives the entry's current lease a deadline. */
    public void lease(Queue queue, Entry entry, long millis) {
        lease(queue, entry, entry.token(), millis);
    }

    public void lease(Queue queue, Entry entry, long token, long millis) {
        long firstLeasedAt = entry.firstLeasedAt() == 0 ? timers.now() : entry.firstLeasedAt();
        record(
                new Fact.Leased(queue.id(), entry.id(), token, timers.now() + millis, firstLeasedAt),
                queue.stores(entry));
    }

    public long position() {
        return position;
    }

    /** Counts every change to an entry, stored or not. */
    public long workDone() {
        return workDone;
    }

    public Batch batch() {
        return batch;
    }

    /**
     * The position of the last stored fact. Calling this says that a result waits, so the batch is appended in this
     * turn.
     */
    public long awaitAll() {
        awaited |= position > appendedPosition;
        return position;
    }

    /**
     * The position that a result must wait for, if it depends on {@code own}. On a cluster that is a new batch, whose
     * commit proves that this node still leads. If that batch stays empty, nothing is written for it. See {@link Journal#isReplicated}.
     */
    public long fence(long own) {
        if (!journal.isReplicated()) {
            return own;
        }
        position = Math.max(position, appendedPosition + 1);
        return awaitAll();
    }

    /** The position of the last change to queues and bindings. A transient message's confirm waits only for that. */
    public long topologyPosition() {
        return topologyPosition;
    }

    /**
     * The position of the last batch that moved bodies or pages out of memory. Their memory is free once it is
     * committed.
     */
    public long overflowPosition() {
        return overflowPosition;
    }

    public void appendIfDue() {
        if (awaited || batch.hasContent() || position - appendedPosition >= MAX_BATCHED_FACTS) {
            append();
        } else if (position > appendedPosition && batchingTimer == null) {
            batchingTimer = timers.at(timers.now() + MAX_BATCHING_MILLIS, this::awaitAll);
        }
    }

    public void append() {
        if (batch.hasOverflow()) {
            position += 1 + batch.pageBytes() / BYTES_PER_POSITION;
            overflowPosition = position;
        }
        journal.observeWork(workDone);
        journal.append(position, batch);
        batch = new Batch();
        appendedPosition = position;
        awaited = false;
        if (batchingTimer != null) {
            batchingTimer.cancel();
            batchingTimer = null;
        }
    }
}

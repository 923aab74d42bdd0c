package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.fact.Memo;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Journal;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Placement;
import io.quayside.core.request.SendId;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.Profile;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Applies the writer's decisions, and gathers those that must outlive a restart into the journal's next batch. */
final class Ledger {
    /** How long facts that nobody waits for, such as acknowledgements, may wait for company. */
    private static final long LINGER_MILLIS = 10;

    private static final int MAX_LINGERING_FACTS = 4096;

    /** Positions advance by weight, so the distance between two tells about how much memory lies between them. */
    static final int BYTES_A_POSITION = 64;

    private final VhostState state;
    private final Journal journal;
    private final Timers timers;

    private Batch batch = new Batch();
    private long position;
    private long weight;
    private long appendedPosition;
    private long topologyPosition;
    private long overflowPosition;
    private boolean awaited;
    private Timers.@Nullable Timer linger;

    Ledger(VhostState state, Journal journal, Timers timers) {
        this.state = state;
        this.journal = journal;
        this.timers = timers;
    }

    void record(Fact fact, boolean stored) {
        state.apply(fact);
        int entries =
                fact instanceof Fact.Enqueued enqueued ? enqueued.targets().size() : 1;
        weight += entries;
        if (stored) {
            batch.record(fact);
            position += entries;
        }
    }

    void recordTopology(Fact fact, boolean stored) {
        record(fact, stored);
        topologyPosition = stored ? awaitAll() : topologyPosition;
    }

    Queue create(QueueDefinition definition) {
        long id = state.lastQueueId() + 1;
        recordTopology(
                new Fact.QueueDeclared(id, definition, timers.now(), timers.now()), definition.survivesRestart());
        return state.names().known(id);
    }

    void redeclare(Queue queue, QueueDefinition definition) {
        recordTopology(
                new Fact.QueueDeclared(
                        queue.id(), definition, queue.declaration().createdAt(), timers.now()),
                definition.survivesRestart());
    }

    void profile(Resource resource, Profile profile) {
        if (!profile.equals(state.names().aws().profile(resource))) {
            recordTopology(new Fact.Profiled(resource, profile), state.names().stores(resource));
        }
    }

    void subscribe(TopicSubscription subscription) {
        recordTopology(
                new Fact.Subscribed(subscription), state.names().stores(Resource.exchange(subscription.exchange())));
    }

    void unsubscribe(TopicSubscription subscription) {
        recordTopology(
                new Fact.Unsubscribed(subscription.exchange(), subscription.queue()),
                state.names().stores(Resource.exchange(subscription.exchange())));
    }

    void remember(Resource owner, UUID key, Memo memo) {
        record(
                new Fact.Remembered(owner, key, timers.now() + Memos.WINDOW_MILLIS, memo),
                state.names().stores(owner));
    }

    /** @param stored whether the send has left anything in the journal, with which this must then go to disk */
    void placed(SendId id, Placement placement, boolean stored) {
        record(
                new Fact.SendsPlaced(
                        id.producer(), id.sequence(), id.sequence(), placement, id.oldestUnanswered(), timers.now()),
                stored);
    }

    void delete(Queue queue) {
        recordTopology(new Fact.QueueDeleted(queue.id()), queue.definition().survivesRestart());
    }

    void settle(Queue queue, Entry entry) {
        record(new Fact.Settled(queue.id(), entry.id()), queue.stores(entry));
    }

    void giveBack(Queue queue, Entry entry, int failures) {
        record(new Fact.Returned(queue.id(), entry.id(), failures), queue.stores(entry));
    }

    void postpone(Queue queue, Entry entry, long millis) {
        record(new Fact.Postponed(queue.id(), entry.id(), timers.now() + millis), queue.stores(entry));
    }

    /** Gives the entry's current lease a deadline. */
    void lease(Queue queue, Entry entry, long millis) {
        lease(queue, entry, entry.token(), millis);
    }

    void lease(Queue queue, Entry entry, long token, long millis) {
        long firstLeasedAt = entry.firstLeasedAt() == 0 ? timers.now() : entry.firstLeasedAt();
        record(
                new Fact.Leased(queue.id(), entry.id(), token, timers.now() + millis, firstLeasedAt),
                queue.stores(entry));
    }

    long position() {
        return position;
    }

    /** Counts every change to an entry, stored or not. */
    long weight() {
        return weight;
    }

    Batch batch() {
        return batch;
    }

    /** The position of all that is recorded, for a result that is about to wait for it. */
    long awaitAll() {
        awaited |= position > appendedPosition;
        return position;
    }

    /** What a result that rests on {@code own} must wait for. See {@link Journal#isShared}. */
    long fence(long own) {
        if (!journal.isShared()) {
            return own;
        }
        position = Math.max(position, appendedPosition + 1);
        return awaitAll();
    }

    /** What a transient publish rests on: the queues and bindings that it saw. */
    long topologyPosition() {
        return topologyPosition;
    }

    /** What must be written before the memory that was last given up is really free. */
    long overflowPosition() {
        return overflowPosition;
    }

    void appendIfDue() {
        if (awaited || batch.hasContent() || position - appendedPosition >= MAX_LINGERING_FACTS) {
            append();
        } else if (position > appendedPosition && linger == null) {
            linger = timers.at(timers.now() + LINGER_MILLIS, this::awaitAll);
        }
    }

    void append() {
        if (batch.hasOverflow()) {
            position += 1 + batch.pageBytes() / BYTES_A_POSITION;
            overflowPosition = position;
        }
        journal.append(position, batch);
        batch = new Batch();
        appendedPosition = position;
        awaited = false;
        if (linger != null) {
            linger.cancel();
            linger = null;
        }
    }
}

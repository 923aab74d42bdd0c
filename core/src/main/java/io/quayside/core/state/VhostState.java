package io.quayside.core.state;

import io.quayside.core.fact.DeduplicationRecord;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.StreamFact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.message.MessageReader;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.topology.AliasRules;

/**
 * Everything that facts build: a vhost's topology, the entries of its queues, its producers' histories, its prepared branches, and the ids
 * that it has given out. {@link #apply} is the only way to change it, live and in replay alike.
 */
public final class VhostState {
    private final QueueStorage storage;
    private final TopologyState topology;
    private final ProducerHistories producers;
    private final PreparedBranches branches;
    private long lastMessageId;
    private long lastQueueId;

    public VhostState(QueueStorage storage, MessageReader reader, AliasRules aliases) {
        this.storage = storage;
        this.topology = new TopologyState(storage, reader, aliases);
        this.branches = new PreparedBranches(topology);
        this.producers = new ProducerHistories(storage.memory().producerHistories);
    }

    public void apply(Fact fact) {
        if (fact instanceof Fact.Enqueued enqueued) {
            enqueue(enqueued);
        } else if (fact instanceof Fact.Settled settled) {
            topology.requireKnown(settled.queueId()).settle(settled.messageId());
            topology.deduplication().forgetReceiveOf(settled.queueId(), settled.messageId());
        } else if (fact instanceof Fact.Leased leased) {
            topology.requireKnown(leased.queueId()).lease(leased);
        } else if (fact instanceof Fact.Requeued returned) {
            topology.requireKnown(returned.queueId()).requeue(returned.messageId(), returned.failures());
        } else if (fact instanceof Fact.SendsRecorded sends) {
            producers.apply(sends);
        } else if (fact instanceof StreamFact ofStream) {
            topology.streams().apply(ofStream, topology);
        } else if (fact instanceof Fact.Postponed postponed) {
            topology.requireKnown(postponed.queueId()).postpone(postponed.messageId(), postponed.until());
        } else if (fact instanceof Fact.ReturnRecorded returned) {
            topology.requireKnown(returned.queueId()).setReturns(returned.messageId(), returned.history());
        } else if (fact instanceof Fact.QueuePaused paused) {
            topology.requireKnown(paused.queueId()).setPaused(paused.paused());
        } else if (fact instanceof Fact.GroupHeldBack heldBack) {
            topology.requireKnown(heldBack.queueId()).holdGroupBack(heldBack.messageId(), heldBack.group());
        } else if (fact instanceof Fact.Rejected rejected) {
            topology.requireKnown(rejected.queueId()).reject(rejected.messageId(), rejected.reason());
        } else if (fact instanceof Fact.BranchPrepared prepared) {
            branches.apply(prepared);
        } else if (fact instanceof Fact.OfBranch prepared) {
            branches.apply(prepared);
        } else if (fact instanceof Fact.SendCommitted committed) {
            topology.requireKnown(committed.queueId()).commitSend(committed.messageId());
        } else if (fact instanceof Fact.BranchDecided decided) {
            branches.apply(decided);
        } else if (fact instanceof Fact.BranchEnded ended) {
            branches.apply(ended);
        } else if (fact instanceof Fact.PageKept page) {
            topology.requireKnown(page.queueId()).restore(page);
        } else if (fact instanceof Fact.HeldPageKept page) {
            topology.requireKnown(page.summary().queueId()).restore(page);
        } else if (fact instanceof Fact.DeduplicationPageKept page) {
            topology.deduplication().restore(page);
        } else if (fact instanceof Fact.HeaderIdRecorded remembered) {
            topology.headerIds().apply(remembered);
        } else if (fact instanceof Fact.HeaderIdPageKept page) {
            topology.headerIds().restore(page);
        } else if (fact instanceof Fact.DeduplicationScopeSet scope) {
            topology.deduplication().apply(scope);
        } else if (fact instanceof Fact.EntryKept entry) {
            topology.requireKnown(entry.queueId()).restore(entry);
        } else if (fact instanceof Fact.UntrackedDelivery untracked) {
            topology.requireKnown(untracked.queueId()).setUntrackedDelivery(untracked);
        } else if (fact instanceof Fact.Purged purged) {
            Queue queue = topology.requireKnown(purged.queueId());
            queue.purge(purged.spared(), purged.sparesLeased());
            topology.deduplication().forget(queue.definition().resource());
        } else if (fact instanceof Fact.DeduplicationRecorded remembered) {
            topology.deduplication().apply(remembered);
            if (remembered.record() instanceof DeduplicationRecord.OfSend send) {
                // A FIFO topic gives a sequence number even to a message that no queue takes.
                lastMessageId = Math.max(lastMessageId, send.accepted().sequence());
            }
        } else if (fact instanceof Fact.LastIds lastIds) {
            lastMessageId = lastIds.messageId();
            lastQueueId = lastIds.queueId();
            storage.resumeAfterPageId(lastIds.pageId());
        } else if (fact instanceof Fact.QueueDeclared declared) {
            lastQueueId = Math.max(lastQueueId, declared.queueId());
            topology.apply(fact);
        } else {
            topology.apply(fact);
        }
    }

    private void enqueue(Fact.Enqueued enqueued) {
        lastMessageId = enqueued.messageId();
        for (Fact.Target target : enqueued.targets()) {
            // In replay, a target that did not outlive the restart is unknown.
            Queue queue = topology.queue(target.queueId());
            if (queue != null) {
                queue.add(enqueued, target);
            }
        }
    }

    public void forgetExpired(long now) {
        topology.deduplication().forgetExpired(now);
        topology.headerIds().forgetExpired(now);
        producers.forgetExpired(now);
    }

    /** Brings the vhost's memory accounts up to date. */
    public void reportMemory() {
        storage.reportMemory(
                topology.deduplication().heapBytes() + topology.headerIds().heapBytes() + branches.heapBytes());
    }

    /** Moves what is over budget out of memory. */
    public void shrink(Batch overflow) {
        storage.shrink(overflow);
        topology.deduplication().shrink(overflow);
        topology.headerIds().shrink(overflow);
    }

    /** The state as it is now. Changed pages go to {@code overflow}, which must reach the journal first. */
    public Checkpoint checkpoint(Batch overflow) {
        Checkpoint checkpoint = new Checkpoint(storage.takeReleased());
        topology.addToCheckpoint(checkpoint, overflow);
        branches.addToCheckpoint(checkpoint.facts());
        producers.addToCheckpoint(checkpoint.facts());
        topology.deduplication().addPagesToCheckpoint(checkpoint);
        checkpoint.facts().add(new Fact.LastIds(lastMessageId, lastQueueId, storage.lastPageId()));
        return checkpoint;
    }

    public TopologyState topology() {
        return topology;
    }

    public ProducerHistories producers() {
        return producers;
    }

    public PreparedBranches branches() {
        return branches;
    }

    public long lastMessageId() {
        return lastMessageId;
    }

    public long lastQueueId() {
        return lastQueueId;
    }
}

package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.fact.Memo;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.message.MessageReader;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Queue;

/** Everything that facts build: a vhost's namespace, the entries of its queues, its producers' histories, and the ids that it has given out. */
final class VhostState {
    private final Depot depot;
    private final Namespace names;
    private final ProducerHistories producers;
    private long lastMessageId;
    private long lastQueueId;

    VhostState(Depot depot, MessageReader reader) {
        this.depot = depot;
        this.names = new Namespace(depot, reader);
        this.producers = new ProducerHistories(depot.memory().producerHistories);
    }

    void apply(Fact fact) {
        if (fact instanceof Fact.Enqueued enqueued) {
            enqueue(enqueued);
        } else if (fact instanceof Fact.Settled settled) {
            names.known(settled.queueId()).settle(settled.messageId());
            names.aws().memos.forgetReceiveOf(settled.queueId(), settled.messageId());
        } else if (fact instanceof Fact.Leased leased) {
            names.known(leased.queueId()).lease(leased);
        } else if (fact instanceof Fact.Returned returned) {
            names.known(returned.queueId()).giveBack(returned.messageId(), returned.failures());
        } else if (fact instanceof Fact.SendsPlaced sends) {
            producers.apply(sends);
        } else if (fact instanceof Fact.Postponed postponed) {
            names.known(postponed.queueId()).postpone(postponed.messageId(), postponed.until());
        } else if (fact instanceof Fact.GroupHeldBack heldBack) {
            names.known(heldBack.queueId()).holdGroupBack(heldBack.messageId(), heldBack.group());
        } else if (fact instanceof Fact.Rejected rejected) {
            names.known(rejected.queueId()).reject(rejected.messageId(), rejected.reason());
        } else if (fact instanceof Fact.PageKept page) {
            names.known(page.queueId()).restore(page);
        } else if (fact instanceof Fact.HeldPageKept page) {
            names.known(page.summary().queueId()).restore(page);
        } else if (fact instanceof Fact.DeduplicationPageKept page) {
            names.aws().memos.restore(page);
        } else if (fact instanceof Fact.DeduplicationScopeSet scope) {
            names.aws().memos.apply(scope);
        } else if (fact instanceof Fact.EntryKept entry) {
            names.known(entry.queueId()).restore(entry);
        } else if (fact instanceof Fact.Exposed exposed) {
            names.known(exposed.queueId()).expose(exposed);
        } else if (fact instanceof Fact.Purged purged) {
            Queue queue = names.known(purged.queueId());
            queue.purge(purged.spared(), purged.sparesLeased());
            names.aws().memos.forget(queue.definition().resource());
        } else if (fact instanceof Fact.Remembered remembered) {
            names.aws().memos.apply(remembered);
            if (remembered.memo() instanceof Memo.OfSend send) {
                // A FIFO topic numbers even a message that no queue takes.
                lastMessageId = Math.max(lastMessageId, send.sent().sequence());
            }
        } else if (fact instanceof Fact.Counted counted) {
            lastMessageId = counted.messageId();
            lastQueueId = counted.queueId();
            depot.resumeAfterPageId(counted.pageId());
        } else if (fact instanceof Fact.QueueDeclared declared) {
            lastQueueId = Math.max(lastQueueId, declared.queueId());
            names.apply(fact);
        } else {
            names.apply(fact);
        }
    }

    private void enqueue(Fact.Enqueued enqueued) {
        lastMessageId = enqueued.messageId();
        for (Fact.Target target : enqueued.targets()) {
            // In replay, a target that did not outlive the restart is unknown.
            Queue queue = names.queue(target.queueId());
            if (queue != null) {
                queue.add(enqueued, target);
            }
        }
    }

    /** Moves what is over budget out of memory. */
    void shrink(Batch overflow) {
        depot.shrink(overflow);
        names.aws().memos.shrink(overflow);
    }

    /** The state as it is now. Changed pages go to {@code overflow}, which must reach the journal first. */
    Checkpoint checkpoint(Batch overflow) {
        Checkpoint checkpoint = new Checkpoint(depot.takeReleased());
        names.keep(checkpoint, overflow);
        producers.keep(checkpoint.facts());
        names.aws().memos.keepPages(checkpoint);
        checkpoint.facts().add(new Fact.Counted(lastMessageId, lastQueueId, depot.lastPageId()));
        return checkpoint;
    }

    Namespace names() {
        return names;
    }

    ProducerHistories producers() {
        return producers;
    }

    long lastMessageId() {
        return lastMessageId;
    }

    long lastQueueId() {
        return lastQueueId;
    }
}

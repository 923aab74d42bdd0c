package io.quayside.core.txn;

import io.quayside.core.consume.DetachedLease;
import io.quayside.core.consume.LeaseManager;
import io.quayside.core.dispatch.Firehose;
import io.quayside.core.fact.Fact;
import io.quayside.core.publish.Deduplicator;
import io.quayside.core.queue.CachedBody;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.PreparedBranch;
import io.quayside.core.state.PreparedBranch.Work;
import io.quayside.core.state.VhostContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Records the two phases of a branch as facts. The prepare puts its sends into their queues, hidden, so the second phase
 * reads no body and needs no room.
 */
record BranchRecorder(
        VhostContext vhost,
        TransactionManager transactions,
        LeaseManager leases,
        Deduplicator deduplicator,
        Firehose firehose) {

    void prepare(ActiveBranch branch, List<StagedMessage> sends) {
        FactRecorder recorder = vhost.recorder();
        long number = vhost.state().branches().nextNumber();
        recorder.record(
                new Fact.BranchPrepared(
                        number, branch.id, branch.user, vhost.timers().now(), branch.backoff),
                true);

        for (DetachedLease lease : branch.receives) {
            Queue queue = lease.queue();
            Entry entry = queue.held(lease.messageId());
            if (entry != null) {
                recorder.record(
                        new Fact.ReceivePrepared(queue.id(), entry.id(), number, lease.stickyGroup()),
                        queue.stores(entry));
            }
        }
        // The sends come last, so that none is a duplicate of a message that the branch has received.
        transactions.prepare(sends, number);
    }

    /** Ends a branch as its transaction manager has decided. */
    void end(PreparedBranch branch, boolean commits, SessionState session) {
        applyOutcome(branch, commits, session);
        forget(branch);
    }

    private void applyOutcome(PreparedBranch branch, boolean commits, SessionState session) {
        if (commits) {
            deduplicator.requireInMemory(branch);
            traceSends(branch, session);
        }
        for (Work work : branch.work()) {
            Queue queue = work.queue();
            if (work.fact() instanceof Fact.ReceivePrepared receive) {
                DetachedLease lease = new DetachedLease(queue, receive.messageId(), receive.stickyGroup(), null);
                if (commits) {
                    leases.accept(lease, session);
                } else {
                    leases.requeue(lease, branch.declaration().backoff()::after);
                }
            } else if (commits && deduplicator.admit(queue, (Fact.SendPrepared) work.fact())) {
                vhost.recorder()
                        .record(new Fact.SendCommitted(queue.id(), work.entry().id()), queue.stores(work.entry()));
            } else {
                vhost.recorder().settle(queue, work.entry());
            }
        }
    }

    /** Tracing is best effort, so it leaves out a message that has left memory since the prepare. */
    private void traceSends(PreparedBranch branch, SessionState session) {
        if (!firehose.isOn) {
            return;
        }
        Map<Long, List<Queue>> queuesByMessage = branch.work().stream()
                .filter(Work::isSend)
                .collect(Collectors.groupingBy(
                        work -> work.entry().id(),
                        LinkedHashMap::new,
                        Collectors.mapping(Work::queue, Collectors.toList())));
        queuesByMessage.forEach((id, queues) -> {
            CachedBody body = vhost.storage().bodies().get(id);
            if (body != null) {
                firehose.published(session, body.message(), queues);
            }
        });
    }

    /**
     * No transaction manager's log holds an operator's decision, so a crash would undo it. Deliveries from the branch's queues
     * therefore wait until it is stored.
     */
    void decide(PreparedBranch branch, boolean commits, SessionState session) {
        List<Work> work = branch.work();
        applyOutcome(branch, commits, session);
        vhost.recorder().record(new Fact.BranchDecided(branch.declaration().branch(), commits), true);
        long position = vhost.recorder().awaitAll();
        work.forEach(each -> leases.registry().of(each.queue()).deliveryPosition = position);
    }

    void forget(PreparedBranch branch) {
        vhost.recorder().record(new Fact.BranchEnded(branch.declaration().branch()), true);
    }
}

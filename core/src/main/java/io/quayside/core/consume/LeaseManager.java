package io.quayside.core.consume;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.Receipt;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Refusal.Reason;
import io.quayside.core.api.Request;
import io.quayside.core.api.RequeueOptions;
import io.quayside.core.deadletter.DeadLetterProcessor;
import io.quayside.core.deadletter.OverflowTrimmer;
import io.quayside.core.dispatch.TrafficMonitor;
import io.quayside.core.fact.Fact;
import io.quayside.core.message.Death;
import io.quayside.core.message.ReturnHistory;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.session.Lease;
import io.quayside.core.session.PushConsumer;
import io.quayside.core.session.QueueConsumer;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.session.StreamDelivery;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.NotInMemoryException;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.DelayedRetry;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Ends, transfers and extends leases. */
public record LeaseManager(
        FactRecorder recorder,
        ResourceLookup lookup,
        ConsumerRegistry registry,
        DeadLetterProcessor deadLetters,
        OverflowTrimmer trimmer,
        TrafficMonitor monitor,
        Timers timers) {

    /** As in RabbitMQ, if a requeue takes a queue past its limit, the queue drops its head before it delivers again. */
    public void settle(SessionState session, List<Receipt> receipts, LeaseOutcome outcome) {
        if (outcome != LeaseOutcome.FAILED && outcome != LeaseOutcome.NACKED) {
            end(session, receipts, outcome);
            return;
        }
        List<Queue> bounded = receipts.stream()
                .map(session.leases::get)
                .filter(Objects::nonNull)
                .map(lease -> lease.queue())
                .filter(queue -> queue.rules().isBounded())
                .distinct()
                .toList();
        bounded.forEach(trimmer::serveAndTrim);
        end(session, receipts, outcome);
        bounded.forEach(trimmer::trim);
    }

    public void requeue(Receipt receipt, RequeueOptions how, SessionState session) {
        Lease lease = session.leases.get(receipt);
        if (lease == null) {
            return;
        }
        Entry entry = lease.queue().held(receipt.messageId());
        if (entry != null && how.undeliverableHere() && lease.consumer instanceof PushConsumer pushConsumer) {
            entry.declineFor(pushConsumer.identity);
        }
        requeue(detach(session, receipt, lease), failures -> how);
        offerSharedPrefetch(session);
    }

    public void annotate(Request.Annotate request, SessionState session) {
        Lease lease = session.leases.get(request.receipt());
        Entry entry =
                lease == null ? null : lease.queue().held(request.receipt().messageId());
        if (lease == null || entry == null) {
            return;
        }
        ReturnHistory annotated = entry.returns().annotated(request.annotations());
        if (annotated.bytes() > ReturnHistory.MAX_BYTES) {
            throw new Refusal(
                    Reason.TOO_LARGE,
                    "the annotations that consumers have added to the message exceed " + ReturnHistory.MAX_BYTES
                            + " bytes");
        }
        recorder.setReturns(lease.queue(), entry, annotated);
    }

    /** @param options by the message's count of earlier failures */
    public void requeue(DetachedLease lease, IntFunction<RequeueOptions> options) {
        Queue queue = lease.queue();
        Entry entry = queue.held(lease.messageId());
        if (entry == null) {
            reread(lease, failures -> options.apply(failures).failed());
            return;
        }
        RequeueOptions how = options.apply(entry.failures());
        boolean goesByConsumer = (queue.rules().deliveryLimit() == QueueRules.NO_LIMIT
                        || queue.rules().hasDefaultDeliveryLimit())
                && queue.keepsDeadLetters(Death.Reason.REJECTED);
        long askedMillis = Math.min(how.delayMillis(), QueueSetting.TEN_YEARS_MILLIS);
        DelayedRetry retry = queue.rules().delayedRetry();
        if (!how.failed()) {
            returnUncounted(queue, entry, askedMillis > 0 ? askedMillis : retry.afterReturn(entry.failures()));
        } else if (goesByConsumer && entry.failures() + 1 >= how.maxDeliveries()) {
            deadLetters.reject(queue, entry, Death.Reason.REJECTED);
        } else {
            if (queue.rules().isBounded()) {
                trimmer.serveAndTrim(queue);
            }
            deadLetters.requeueOrDeadLetter(
                    queue, entry, askedMillis > 0 ? askedMillis : retry.afterFailure(entry.failures() + 1));
            trimmer.trim(queue);
        }
        holdGroupBackIfDelayed(lease, entry);
        registry.schedule(queue);
    }

    /** @param hasFailed by the message's count of earlier failures */
    private void reread(DetachedLease lease, IntPredicate hasFailed) {
        StreamDelivery returned = lease.streamDelivery();
        if (returned != null && returned.consumer().consumers.pushConsumers.contains(returned.consumer())) {
            int failures = returned.failures() + (hasFailed.test(returned.failures()) ? 1 : 0);
            requireNonNull(returned.consumer().streamProgress).giveBack(returned.offset(), failures);
            registry.offerTo(returned.consumer());
        }
    }

    private void returnUncounted(Queue queue, Entry entry, long delayMillis) {
        if (queue.definition().isQuorum()) {
            recorder.setReturns(queue, entry, entry.returns().afterUncountedReturn());
        }
        if (delayMillis > 0) {
            recorder.postpone(queue, entry, delayMillis);
        } else {
            recorder.requeue(queue, entry, entry.failures());
        }
    }

    /** To delayed retry, a nack is a return even where it also counts as a failure. */
    private void nack(Queue queue, Entry entry) {
        DelayedRetry retry = queue.rules().delayedRetry();
        if (queue.rules().nackCountsAsFailure()) {
            int failures = entry.failures() + 1;
            deadLetters.requeueOrDeadLetter(
                    queue, entry, Math.max(retry.afterFailure(failures), retry.afterReturn(failures)));
        } else {
            returnUncounted(queue, entry, retry.afterReturn(entry.failures()));
        }
    }

    /** Keeps the rest of a sticky group from overtaking a message that has just been hidden. */
    private void holdGroupBackIfDelayed(DetachedLease lease, Entry entry) {
        Queue queue = lease.queue();
        if (lease.stickyGroup() != null && entry.state() == Entry.State.DELAYED) {
            recorder.record(new Fact.GroupHeldBack(queue.id(), entry.id(), lease.stickyGroup()), queue.stores(entry));
        }
    }

    /**
     * Takes all of a session's leases from it. Their messages stay hidden. Their sticky groups wait, because a group would
     * otherwise pass to the next consumer while a rollback can still return its earlier message.
     */
    public List<DetachedLease> detachAll(SessionState session) {
        List<DetachedLease> detached = new ArrayList<>();
        new LinkedHashMap<>(session.leases).forEach((receipt, held) -> {
            DetachedLease lease = detach(session, receipt, held);
            if (lease.stickyGroup() != null && lease.queue().held(lease.messageId()) != null) {
                recorder.record(
                        new Fact.GroupHeldBack(lease.queue().id(), lease.messageId(), lease.stickyGroup()), false);
            }
            detached.add(lease);
        });
        return detached;
    }

    private DetachedLease detach(SessionState session, Receipt receipt, Lease lease) {
        session.removeLease(receipt);
        QueueConsumer consumer = lease.consumer;
        if (session.sharedPrefetch == 0 && consumer.consumers.pushConsumers.contains(consumer)) {
            registry.offerTo(consumer);
        }
        if (consumer.consumers.isHandingOver()) {
            registry.consumersChanged(consumer.consumers);
        }
        consumer.consumers.releaseGroupsIfGone(consumer);
        registry.schedule(consumer.consumers);
        return new DetachedLease(
                lease.queue(),
                receipt.messageId(),
                lease.claim == null ? null : lease.claim.group,
                lease.streamDelivery);
    }

    /** @param session is counted as having acknowledged the message */
    public void accept(DetachedLease lease, SessionState session) {
        Entry entry = lease.queue().held(lease.messageId());
        if (entry != null) {
            accept(session, lease.queue(), entry);
            registry.schedule(lease.queue());
        }
    }

    public void transfer(Request.TransferLease request, SessionState successor) {
        successor.register();
        SessionState from = successor.connection.sessions.get(request.fromSession());
        Lease lease = from == null ? null : from.removeLease(request.receipt());
        if (lease == null) {
            throw new Refusal(Reason.NOT_LEASED, "a message has gone back to its queue");
        }
        successor.addLease(request.receipt(), lease, timers);
    }

    private void end(SessionState session, List<Receipt> receipts, LeaseOutcome outcome) {
        for (Receipt receipt : receipts) {
            Lease lease = session.leases.get(receipt);
            if (lease != null) {
                end(session, detach(session, receipt, lease), outcome);
            }
        }
        offerSharedPrefetch(session);
    }

    private void end(SessionState session, DetachedLease lease, LeaseOutcome outcome) {
        Queue queue = lease.queue();
        Entry entry = queue.held(lease.messageId());
        if (entry == null) {
            if (queue.isStream() && outcome == LeaseOutcome.ACCEPTED) {
                monitor.acknowledged(session, queue);
            } else if (outcome != LeaseOutcome.REJECTED) {
                reread(lease, failures -> outcome == LeaseOutcome.FAILED);
            }
            return;
        }
        switch (outcome) {
            case ACCEPTED -> accept(session, queue, entry);
            case RELEASED -> recorder.requeue(queue, entry, entry.failures());
            case RETURNED ->
                returnUncounted(queue, entry, queue.rules().delayedRetry().afterReturn(entry.failures()));
            case NACKED -> nack(queue, entry);
            case FAILED -> deadLetters.requeueOrDeadLetter(queue, entry);
            case REJECTED -> deadLetters.reject(queue, entry, Death.Reason.REJECTED);
        }
        holdGroupBackIfDelayed(lease, entry);
    }

    private void offerSharedPrefetch(SessionState session) {
        if (session.sharedPrefetch > 0) {
            session.pushConsumers.values().forEach(registry::offerTo);
        }
    }

    /** A standard queue also accepts an earlier receipt for the message, but never while another consumer holds it. */
    public void deleteMessage(Request.DeleteMessage request, SessionState session) {
        Queue queue = lookup.queue(request.queue(), session);
        Entry entry = received(queue, request.receipt());
        if (entry == null) {
            return;
        }
        boolean isCurrent = isCurrent(entry, request.receipt());
        // The group may have passed to another consumer, so the caller must hear that it was too slow.
        if (queue.rules().fifo() && !isCurrent) {
            throw expired();
        }
        if (isCurrent || entry.state() == Entry.State.READY || entry.state() == Entry.State.DELAYED) {
            accept(session, queue, entry);
            registry.schedule(queue);
        }
    }

    private void accept(SessionState consumer, Queue queue, Entry entry) {
        recorder.settle(queue, entry);
        monitor.acknowledged(consumer, queue);
    }

    /** A standard queue accepts any receipt for the message, unless a session holds the message. */
    public void changeDeadline(Request.ChangeLease request, SessionState session) {
        Queue queue = lookup.queue(request.queue(), session);
        Entry entry = received(queue, request.receipt());
        if (queue.rules().fifo() && (entry == null || !isCurrent(entry, request.receipt()))) {
            throw expired();
        }
        boolean isLeased = entry != null && entry.state() == Entry.State.LEASED;
        if (entry == null || (!isLeased && entry.state() != Entry.State.READY)) {
            throw new Refusal(Reason.NOT_LEASED, "the message is gone, or another consumer holds it");
        }
        if (request.leaseMillis() == 0) {
            if (isLeased) {
                deadLetters.requeueOrDeadLetter(queue, entry);
            }
            return;
        }
        // The first second is not counted, so that the longest lease can be asked for right after the receive.
        if (timers.now() / 1000 - request.receipt().takenAtSecond() - 1 + request.leaseMillis() / 1000
                > request.maxTotalMillis() / 1000) {
            throw new Refusal(
                    Reason.LEASE_TOO_LONG,
                    "the lease would last longer than " + request.maxTotalMillis() / 1000 + " seconds");
        }
        if (!isLeased) {
            // The lease had run out and was counted as a failure. The delivery goes on after all, so take that count
            // back.
            recorder.requeue(queue, entry, Math.max(0, entry.failures() - 1));
        }
        recorder.lease(
                queue, entry, isLeased ? entry.token() : request.receipt().token(), request.leaseMillis());
    }

    private static Refusal expired() {
        return new Refusal(Reason.LEASE_EXPIRED, "the lease has expired");
    }

    private static boolean isCurrent(Entry entry, Receipt receipt) {
        return entry.state() == Entry.State.LEASED && entry.token() == receipt.token();
    }

    /**
     * The receipt's entry, or null if it is gone. After a crash, a transient message's id may have passed to a later
     * message.
     */
    private static @Nullable Entry received(Queue queue, Receipt receipt) {
        if (receipt.queueId() != queue.id()) {
            throw new Refusal(Reason.WRONG_RECEIPT, "the receipt is not for queue '" + queue.name() + "'");
        }
        Entry entry = NotInMemoryException.requireReceived(queue, receipt.messageId());
        boolean isSameMessage = entry != null
                && entry.firstLeasedAt() != 0
                && (entry.token() == receipt.token() || entry.firstLeasedAt() / 1000 <= receipt.takenAtSecond());
        return isSameMessage ? entry : null;
    }
}

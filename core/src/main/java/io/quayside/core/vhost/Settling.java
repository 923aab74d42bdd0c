package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.message.Death;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Handback;
import io.quayside.core.request.Outcome;
import io.quayside.core.request.Receipt;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Refusal.Reason;
import io.quayside.core.request.Request;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides on requests that end or move a lease. */
record Settling(
        Ledger ledger,
        Lookup lookup,
        Lines lines,
        DeadLetters deadLetters,
        Trimming trimming,
        Monitor monitor,
        Timers timers) {
    private static final long LONGEST_LEASE_SECONDS = 43_200;

    /** As in RabbitMQ, a queue that a requeue takes past its limit drops its head before anyone is served again. */
    void settle(Holder holder, List<Receipt> receipts, Outcome outcome) {
        if (outcome != Outcome.FAILED) {
            end(holder, receipts, outcome);
            return;
        }
        List<Queue> bounded = receipts.stream()
                .map(holder.leases::get)
                .filter(Objects::nonNull)
                .map(lease -> lease.taker.line.queue)
                .filter(queue -> queue.rules().isBounded())
                .distinct()
                .toList();
        bounded.forEach(trimming::serveAndTrim);
        end(holder, receipts, outcome);
        bounded.forEach(trimming::trim);
    }

    void giveBack(Receipt receipt, Handback how, Holder holder) {
        Lease lease = holder.leases.get(receipt);
        Entry entry = lease == null ? null : lease.taker.line.queue.held(receipt.messageId());
        if (lease == null || entry == null) {
            end(holder, List.of(receipt), Outcome.RELEASED);
            return;
        }
        Queue queue = lease.taker.line.queue;
        if (how.elsewhere() && lease.taker instanceof Subscription subscription) {
            entry.declineFor(subscription.identity);
        }
        boolean goesByConsumer = (queue.rules().deliveryLimit() == QueueRules.NO_LIMIT
                        || queue.rules().hasDefaultDeliveryLimit())
                && queue.keepsDeadLetters(Death.Reason.REJECTED);
        long delayMillis = Math.min(how.delayMillis(), QueueSetting.TEN_YEARS_MILLIS);
        if (how.failed() && goesByConsumer && entry.failures() + 1 >= how.maxDeliveries()) {
            end(holder, List.of(receipt), Outcome.REJECTED);
        } else if (how.failed()
                && delayMillis > 0
                && entry.failures() < queue.rules().deliveryLimit()) {
            letGo(holder, receipt);
            ledger.lease(queue, entry, delayMillis);
            holdGroupBack(lease, entry);
        } else if (!how.failed() && delayMillis > 0) {
            letGo(holder, receipt);
            ledger.postpone(queue, entry, delayMillis);
            holdGroupBack(lease, entry);
        } else {
            settle(holder, List.of(receipt), how.failed() ? Outcome.FAILED : Outcome.RELEASED);
        }
    }

    /** Keeps the rest of a JMS group from overtaking a message that has just been hidden. */
    private void holdGroupBack(Lease lease, Entry hidden) {
        Affinity.Claim claim = lease.claim;
        if (claim != null) {
            Queue queue = lease.taker.line.queue;
            ledger.record(new Fact.GroupHeldBack(queue.id(), hidden.id(), claim.group), queue.stores(hidden));
        }
    }

    void takeOver(Request.TakeOver request, Holder heir) {
        Holder from = heir.mailbox.sessions.get(request.fromSession());
        Lease lease = from == null ? null : from.letGo(request.receipt());
        if (lease == null) {
            throw new Refusal(Reason.NOT_LEASED, "a message has gone back to its queue");
        }
        heir.hold(request.receipt(), lease, timers);
    }

    /** Returns who took the lease, or null if the session does not hold it. */
    private @Nullable Taker letGo(Holder holder, Receipt receipt) {
        Lease lease = holder.letGo(receipt);
        if (lease == null) {
            return null;
        }
        Taker taker = lease.taker;
        if (holder.sharedPrefetch == 0 && taker.line.subscriptions.contains(taker)) {
            lines.join(taker);
        }
        if (taker.line.isHandingOver()) {
            lines.regroup(taker.line);
        }
        taker.line.releaseGroupsIfGone(taker);
        lines.stir(taker.line);
        return taker;
    }

    private void end(Holder holder, List<Receipt> receipts, Outcome outcome) {
        for (Receipt receipt : receipts) {
            Taker taker = letGo(holder, receipt);
            if (taker == null) {
                continue;
            }
            Queue queue = taker.line.queue;
            Entry entry = queue.held(receipt.messageId());
            if (entry != null) {
                switch (outcome) {
                    case ACCEPTED -> accept(holder, queue, entry);
                    case RELEASED -> ledger.giveBack(queue, entry, entry.failures());
                    case FAILED -> deadLetters.countFailure(queue, entry);
                    case REJECTED -> deadLetters.reject(queue, entry, Death.Reason.REJECTED);
                }
            }
        }
        if (holder.sharedPrefetch > 0) {
            holder.subscriptions.values().forEach(lines::join);
        }
    }

    /** An earlier receipt will do on a standard queue, as in SQS, but never while someone else holds the message. */
    void delete(Request.Delete request, Holder asker) {
        Queue queue = lookup.queue(request.queue(), asker);
        Entry entry = received(queue, request.receipt());
        if (entry == null) {
            return;
        }
        boolean isCurrent = isCurrent(entry, request.receipt());
        // The group may have gone on to another consumer, so the caller must hear that it was too slow.
        if (queue.rules().fifo() && !isCurrent) {
            throw expired();
        }
        if (isCurrent || entry.state() == Entry.State.READY) {
            accept(asker, queue, entry);
            lines.stir(queue);
        }
    }

    private void accept(Holder consumer, Queue queue, Entry entry) {
        ledger.settle(queue, entry);
        monitor.acknowledged(consumer, queue);
    }

    /** On a standard queue any receipt for the message will do, as in SQS, unless an AMQP consumer holds it. */
    void extend(Request.Extend request, Holder asker) {
        Queue queue = lookup.queue(request.queue(), asker);
        Entry entry = received(queue, request.receipt());
        if (queue.rules().fifo() && (entry == null || !isCurrent(entry, request.receipt()))) {
            throw expired();
        }
        boolean isLeased = entry != null && entry.state() == Entry.State.LEASED;
        if (entry == null || (!isLeased && entry.state() != Entry.State.READY)) {
            throw new Refusal(
                    Reason.NOT_LEASED, "Message does not exist or is not available for visibility timeout change.");
        }
        if (request.leaseMillis() == 0) {
            if (isLeased) {
                deadLetters.countFailure(queue, entry);
            }
            return;
        }
        // The first second is free, so that the longest lease can be asked for right after the receive.
        if (timers.now() / 1000 - request.receipt().takenAtSecond() - 1 + request.leaseMillis() / 1000
                > LONGEST_LEASE_SECONDS) {
            throw new Refusal(
                    Reason.INVALID,
                    "Total VisibilityTimeout for the message is beyond the limit [" + LONGEST_LEASE_SECONDS
                            + " seconds]");
        }
        if (!isLeased) {
            // The delivery goes on after all, and will be counted again if it fails.
            ledger.giveBack(queue, entry, Math.max(0, entry.failures() - 1));
        }
        ledger.lease(queue, entry, isLeased ? entry.token() : request.receipt().token(), request.leaseMillis());
    }

    private static Refusal expired() {
        return new Refusal(Reason.NOT_LEASED, "The receipt handle has expired.");
    }

    private static boolean isCurrent(Entry entry, Receipt receipt) {
        return entry.state() == Entry.State.LEASED && entry.token() == receipt.token();
    }

    /** The receipt's entry, unless it is gone. After a crash, a transient message's id may have passed to a later one. */
    private static @Nullable Entry received(Queue queue, Receipt receipt) {
        if (receipt.queueId() != queue.id()) {
            throw new Refusal(Reason.WRONG_RECEIPT, "the receipt is not for queue '" + queue.name() + "'");
        }
        Page page = queue.pageOfReceived(receipt.messageId());
        if (page != null) {
            throw new NotInMemory((reads, then) -> reads.page(page, then));
        }
        Entry entry = queue.held(receipt.messageId());
        boolean isSameMessage = entry != null
                && entry.firstLeasedAt() != 0
                && (entry.token() == receipt.token() || entry.firstLeasedAt() / 1000 <= receipt.takenAtSecond());
        return isSameMessage ? entry : null;
    }
}

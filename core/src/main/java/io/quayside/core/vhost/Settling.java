package io.quayside.core.vhost;

import io.quayside.core.message.Death;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Outcome;
import io.quayside.core.request.Receipt;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Refusal.Reason;
import io.quayside.core.request.Request;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides on requests that end or move a lease. */
record Settling(Ledger ledger, Lookup lookup, Lines lines, DeadLetters deadLetters, Trimming trimming) {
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

    private void end(Holder holder, List<Receipt> receipts, Outcome outcome) {
        for (Receipt receipt : receipts) {
            Taker taker = holder.letGo(receipt);
            if (taker == null) {
                continue;
            }
            if (holder.sharedPrefetch == 0 && taker.line.subscriptions.contains(taker)) {
                lines.join(taker);
            }
            if (taker.line.isHandingOver()) {
                lines.regroup(taker.line);
            }
            Queue queue = taker.line.queue;
            Entry entry = queue.held(receipt.messageId());
            if (entry != null) {
                switch (outcome) {
                    case ACCEPTED -> ledger.settle(queue, entry);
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

    void delete(Request.Delete request, Holder asker) {
        Queue queue = lookup.queue(request.queue(), asker);
        Entry entry = latestLease(queue, request.receipt());
        if (entry != null && (entry.state() == Entry.State.LEASED || entry.state() == Entry.State.READY)) {
            ledger.settle(queue, entry);
            lines.stir(queue);
        }
    }

    void extend(Request.Extend request, Holder asker) {
        Queue queue = lookup.queue(request.queue(), asker);
        Entry entry = latestLease(queue, request.receipt());
        if (entry == null || entry.state() != Entry.State.LEASED) {
            throw new Refusal(Reason.NOT_LEASED, "the lease has ended");
        }
        if (request.leaseMillis() == 0) {
            deadLetters.countFailure(queue, entry);
        } else {
            ledger.lease(queue, entry, request.leaseMillis());
        }
    }

    /** The receipt's entry, unless it is gone or has been leased again. */
    private static @Nullable Entry latestLease(Queue queue, Receipt receipt) {
        if (receipt.queueId() != queue.id()) {
            throw new Refusal(Reason.WRONG_RECEIPT, "the receipt is not for queue '" + queue.name() + "'");
        }
        Entry entry = queue.held(receipt.messageId());
        return entry != null && entry.wasDelivered() && entry.token() == receipt.token() ? entry : null;
    }
}

package io.quayside.core.vhost;

import io.quayside.core.fact.Memo;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Delivery;
import io.quayside.core.request.Receipt;
import io.quayside.core.request.Request;
import io.quayside.core.time.Timers;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Gives a client that repeats a receive from a FIFO queue the leases that it took the first time. */
record Attempts(Namespace names, Ledger ledger, Reads reads, Deliveries deliveries, Timers timers) {
    void remember(Queue queue, String attemptId, List<Receipt> receipts, long leaseMillis) {
        ledger.remember(
                queue.definition().resource(),
                key(attemptId),
                new Memo.OfReceive(receipts, timers.now() + leaseMillis));
    }

    /**
     * Returns false if there is no such attempt, or one of its leases has been ended or moved since.
     *
     * @throws NotInMemory if a page of leases must be read first
     */
    boolean repeat(Call<Request.Fetched> call, Queue queue, String attemptId, long leaseMillis) {
        if (!(names.aws().memos.find(queue.definition().resource(), key(attemptId), timers.now())
                instanceof Memo.OfReceive first)) {
            return false;
        }
        List<Entry> entries = new ArrayList<>();
        for (Receipt receipt : first.receipts()) {
            Page page = queue.pageOfReceived(receipt.messageId());
            if (page != null) {
                throw new NotInMemory((reader, then) -> reader.page(page, then));
            }
            Entry entry = queue.held(receipt.messageId());
            if (entry == null
                    || entry.state() != Entry.State.LEASED
                    || entry.token() != receipt.token()
                    || entry.hiddenUntil() != first.deadline()) {
                return false;
            }
            entries.add(entry);
        }
        entries.forEach(entry -> ledger.lease(queue, entry, leaseMillis));
        remember(queue, attemptId, first.receipts(), leaseMillis);
        reads.messages(entries, found -> {
            // While the disk was read, a short lease may have passed to someone else.
            List<Delivery> again = entries.stream()
                    .flatMap(entry -> Stream.ofNullable(found.get(entry))
                            .map(message -> deliveries.of(queue, entry, message, Delivery.History.DELIVERED_BEFORE)))
                    .filter(delivery -> first.receipts().contains(delivery.receipt()))
                    .toList();
            call.answerAfterAll(new Request.Fetched(again, queue.readyCount()), ledger);
        });
        return true;
    }

    private static UUID key(String attemptId) {
        return Memos.key("receive", attemptId);
    }
}

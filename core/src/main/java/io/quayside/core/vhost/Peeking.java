package io.quayside.core.vhost;

import io.quayside.core.message.Message;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Peeked;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Finds a message by its UUID, a page at a time, and leaves it as it is. Only those of its fingerprint are read. */
final class Peeking {
    private final Call<Optional<Peeked>> call;
    private final Queue queue;
    private final UUID wanted;
    private final Ledger ledger;
    private final Reads reads;
    private final Deliveries deliveries;
    private final Deque<Page> pages;

    Peeking(Call<Optional<Peeked>> call, Queue queue, UUID wanted, Ledger ledger, Reads reads, Deliveries deliveries) {
        this.call = call;
        this.queue = queue;
        this.wanted = wanted;
        this.ledger = ledger;
        this.reads = reads;
        this.deliveries = deliveries;
        this.pages = new ArrayDeque<>(queue.pages());
    }

    void start() {
        searchHeld(this::searchPages);
    }

    private void searchHeld(Runnable otherwise) {
        search(queue.heldWithFingerprint(Message.fingerprint(wanted)), otherwise);
    }

    private void searchPages() {
        if (!pages.isEmpty()) {
            search(pages.remove());
        } else {
            // It may have been leased out of a page meanwhile.
            searchHeld(() -> call.answerAfterAll(Optional.empty(), ledger));
        }
    }

    private void search(Page page) {
        if (!call.holder().closed) {
            reads.page(page, () -> {
                if (page.isOnDiskOnly()) {
                    search(page);
                } else {
                    search(page.withFingerprint(Message.fingerprint(wanted)), this::searchPages);
                }
            });
        }
    }

    private void search(List<Entry> candidates, Runnable otherwise) {
        reads.messages(
                candidates,
                found -> found.entrySet().stream()
                        .filter(each -> each.getValue().uuid().equals(wanted))
                        .findFirst()
                        .map(match -> describe(match.getKey(), match.getValue()))
                        .ifPresentOrElse(peeked -> call.answerAfterAll(Optional.of(peeked), ledger), otherwise));
    }

    private Peeked describe(Entry entry, Message message) {
        boolean isOut = entry.state() == Entry.State.LEASED || entry.state() == Entry.State.TAKEN;
        return new Peeked(
                deliveries.of(queue, entry, message, Deliveries.history(queue, entry)),
                entry.failures() + (isOut ? 1 : 0));
    }
}

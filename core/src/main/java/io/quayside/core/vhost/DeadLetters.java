package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Body;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.Event;
import io.quayside.core.time.Timers;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/**
 * Takes out the messages that die in a queue, and has each forwarded, in the order that they died, once its body is in
 * memory. A message leaves one queue and enters the others in the same batch, so a crash can neither lose nor double
 * it.
 */
final class DeadLetters {
    static final int SLICE = 2048;

    private final Ledger ledger;
    private final Forwarding forwarding;
    private final Depot depot;
    private final Reads reads;
    private final Timers timers;

    private final Deque<Dying> dying = new ArrayDeque<>();
    private boolean reading;

    private record Dying(Queue queue, Entry entry, Death.Reason reason) {
        int deliveries() {
            return entry.failures() + (entry.state() == Entry.State.REJECTED && entry.wasDelivered() ? 1 : 0);
        }

        /** Whether it is no dead letter, but on its way behind the queue's other messages. */
        boolean movesToBack() {
            return reason == Death.Reason.DELIVERY_LIMIT && queue.rules().movesToBackAfter(entry.failures());
        }

        /** False for what a deleted exchange was delaying, or a deleted queue was moving to its back. */
        boolean isStillThere() {
            return queue.held(entry.id()) != null;
        }
    }

    DeadLetters(Ledger ledger, Forwarding forwarding, Depot depot, Reads reads, Timers timers) {
        this.timers = timers;
        this.ledger = ledger;
        this.forwarding = forwarding;
        this.depot = depot;
        this.reads = reads;
    }

    /** Gives a message back after a delivery that failed, unless that was one too many. */
    void countFailure(Queue queue, Entry entry) {
        if (queue.rules().movesToBackAfter(entry.failures()) && queue.readyCount() > 0) {
            // The move needs the body, just as a dead letter does.
            takeOut(queue, entry, Death.Reason.DELIVERY_LIMIT);
        } else if (entry.failures() < queue.rules().deliveryLimit()) {
            ledger.giveBack(queue, entry, entry.failures() + 1);
        } else {
            reject(queue, entry, Death.Reason.DELIVERY_LIMIT);
        }
    }

    void reject(Queue queue, Entry entry, Death.Reason reason) {
        queue.tally().count(Event.DIE, 1, timers.now());
        if (queue.keepsDeadLetters(reason)) {
            takeOut(queue, entry, reason);
        } else {
            ledger.settle(queue, entry);
        }
    }

    private void takeOut(Queue queue, Entry entry, Death.Reason reason) {
        ledger.record(new Fact.Rejected(queue.id(), entry.id(), reason), queue.stores(entry));
        dying.add(new Dying(queue, entry, reason));
    }

    /** For an entry that has expired or been pushed out. That needs no fact: after a restart it is decided again. */
    void remove(Queue queue, Entry entry, Death.Reason reason) {
        queue.setAside(entry);
        queue.tally().count(Event.DIE, 1, timers.now());
        if (queue.keepsDeadLetters(reason)) {
            dying.add(new Dying(queue, entry, reason));
        } else {
            ledger.settle(queue, entry);
        }
    }

    /** Deletes a queue. What has died in it is still forwarded, also through a restart. */
    void discard(Queue queue) {
        boolean anyDying = queue.count(Entry.State.REJECTED) + queue.count(Entry.State.SET_ASIDE) > 0;
        List<Dying> leaving = anyDying
                ? dying.stream()
                        .filter(each -> each.queue() == queue && !each.movesToBack())
                        .toList()
                : List.of();
        if (leaving.isEmpty()) {
            ledger.delete(queue);
            return;
        }
        leaving.forEach(each -> ledger.record(
                new Fact.Rejected(queue.id(), each.entry().id(), each.reason()), queue.stores(each.entry())));
        ledger.recordTopology(
                new Fact.QueueRetired(
                        queue.id(),
                        leaving.stream().map(each -> each.entry().id()).toList()),
                queue.definition().survivesRestart());
    }

    private void deleteIfRetiredAndEmpty(Queue queue) {
        if (queue.isRetired() && queue.heldEntries().isEmpty()) {
            ledger.delete(queue);
        }
    }

    /** After a restart: takes up the rejections that had not reached their exchange. */
    void resume(Collection<Queue> queues) {
        for (Queue queue : List.copyOf(queues)) {
            deleteIfRetiredAndEmpty(queue);
            queue.heldEntries().stream()
                    .filter(entry -> entry.state() == Entry.State.REJECTED)
                    .sorted(Comparator.comparingLong(Entry::id))
                    .forEach(entry -> dying.add(new Dying(queue, entry, entry.cause())));
        }
    }

    boolean isBehind() {
        return dying.size() >= SLICE;
    }

    boolean hasWork() {
        return !reading && !dying.isEmpty();
    }

    void work() {
        for (int i = 0; i < SLICE && hasWork(); i++) {
            Dying next = dying.element();
            Body body = depot.bodies().get(next.entry().id());
            if (!next.isStillThere()) {
                dying.remove();
            } else if (body != null) {
                forwardOrRead(next, body.message());
            } else {
                read();
            }
        }
    }

    private void forwardOrRead(Dying first, Message message) {
        try {
            forwarding.requireInMemory(first.queue(), message);
        } catch (NotInMemory missing) {
            reading = true;
            missing.read(reads, () -> reading = false);
            return;
        }
        forward(dying.remove(), message);
    }

    /** The queue's rules may have changed since the message died, and must not cost it its life. */
    private void forward(Dying letter, Message message) {
        Queue queue = letter.queue();
        Entry entry = letter.entry();
        if (letter.movesToBack() && !queue.isRetired()) {
            forwarding.enqueuing().moveToBack(queue, entry, message);
            return;
        }
        if (letter.reason() == Death.Reason.DELIVERY_LIMIT
                && entry.failures() < queue.rules().deliveryLimit()
                && !queue.isRetired()) {
            ledger.giveBack(queue, entry, entry.failures() + 1);
            return;
        }
        ledger.settle(queue, entry);
        if (queue.keepsDeadLetters(letter.reason())) {
            forwarding.forward(queue, message, letter.reason(), letter.deliveries());
        } else {
            forwarding.parking().park(queue, message.leaving(queue.name()), Death.Reason.UNROUTABLE);
        }
        deleteIfRetiredAndEmpty(queue);
    }

    private void read() {
        reading = true;
        reads.bodies(() -> dying.stream().map(Dying::entry), this, unreadable -> {
            reading = false;
            Dying first = dying.element();
            if (unreadable.contains(first.entry().id()) && dying.remove().isStillThere()) {
                reads.reportUnreadable(first.queue(), first.entry());
            }
        });
    }
}

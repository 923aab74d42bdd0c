package io.quayside.core.deadletter;

import io.quayside.core.fact.Fact;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.publish.DeadLetterForwarder;
import io.quayside.core.queue.CachedBody;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.report.MessageEvent;
import io.quayside.core.state.DiskReads;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.NotInMemoryException;
import io.quayside.core.time.Timers;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/**
 * Removes the messages that die in a queue, and forwards each, in order, once its body is in memory. A message leaves
 * one queue and enters the others in the same batch, so a crash can neither lose nor duplicate it.
 */
public final class DeadLetterProcessor {
    static final int SLICE = 2048;

    private final FactRecorder recorder;
    private final DeadLetterForwarder forwarder;
    private final QueueStorage storage;
    private final DiskReads reads;
    private final Timers timers;

    private final Deque<PendingDeadLetter> pending = new ArrayDeque<>();
    private boolean reading;

    private record PendingDeadLetter(Queue queue, Entry entry, Death.Reason reason) {
        int deliveries() {
            return entry.failures() + (entry.state() == Entry.State.REJECTED && entry.wasDelivered() ? 1 : 0);
        }

        /** True if the message is not a dead letter, but is being moved behind the queue's other messages. */
        boolean movesToBack() {
            return reason == Death.Reason.DELIVERY_LIMIT && queue.rules().movesToBackAfter(entry.failures());
        }

        /** False if the message's queue or delaying exchange has been deleted, and has taken the message with it. */
        boolean isStillThere() {
            return queue.held(entry.id()) != null;
        }
    }

    DeadLetterProcessor(
            FactRecorder recorder,
            DeadLetterForwarder forwarder,
            QueueStorage storage,
            DiskReads reads,
            Timers timers) {
        this.timers = timers;
        this.recorder = recorder;
        this.forwarder = forwarder;
        this.storage = storage;
        this.reads = reads;
    }

    /**
     * Requeues a message after a failed delivery, with the queue's retry delay, or dead-letters it if it has reached its
     * delivery limit.
     */
    public void requeueOrDeadLetter(Queue queue, Entry entry) {
        requeueOrDeadLetter(queue, entry, queue.rules().delayedRetry().afterFailure(entry.failures() + 1));
    }

    /** A message with a delay keeps its place however often it fails, because it blocks nothing while it is hidden. */
    public void requeueOrDeadLetter(Queue queue, Entry entry, long delayMillis) {
        if (delayMillis == 0 && queue.rules().movesToBackAfter(entry.failures()) && queue.readyCount() > 0) {
            // Moving it to the back needs the body, just as dead-lettering does.
            removeAndForward(queue, entry, Death.Reason.DELIVERY_LIMIT);
        } else if (entry.failures() < queue.rules().deliveryLimit()) {
            recorder.requeue(queue, entry, entry.failures() + 1);
            if (delayMillis > 0) {
                recorder.postpone(queue, entry, delayMillis);
            }
        } else {
            reject(queue, entry, Death.Reason.DELIVERY_LIMIT);
        }
    }

    public void reject(Queue queue, Entry entry, Death.Reason reason) {
        countDeath(queue, reason);
        if (queue.keepsDeadLetters(reason)) {
            removeAndForward(queue, entry, reason);
        } else {
            recorder.settle(queue, entry);
        }
    }

    private void countDeath(Queue queue, Death.Reason reason) {
        queue.counter().count(MessageEvent.DEAD_LETTER, 1, timers.now());
        recorder.events().countDeath(reason);
    }

    private void removeAndForward(Queue queue, Entry entry, Death.Reason reason) {
        recorder.record(new Fact.Rejected(queue.id(), entry.id(), reason), queue.stores(entry));
        pending.add(new PendingDeadLetter(queue, entry, reason));
    }

    /**
     * For an entry that has expired or been pushed out. Setting it aside needs no fact, because a restart decides that
     * again.
     */
    void remove(Queue queue, Entry entry, Death.Reason reason) {
        queue.setAside(entry);
        countDeath(queue, reason);
        if (queue.keepsDeadLetters(reason)) {
            pending.add(new PendingDeadLetter(queue, entry, reason));
        } else {
            recorder.settle(queue, entry);
        }
    }

    /** Deletes a queue. Messages that have already died in it are still forwarded, even across a restart. */
    public void deleteQueue(Queue queue) {
        boolean anyDying = queue.count(Entry.State.REJECTED) + queue.count(Entry.State.SET_ASIDE) > 0;
        List<PendingDeadLetter> leaving = anyDying
                ? pending.stream()
                        .filter(each -> each.queue() == queue && !each.movesToBack())
                        .toList()
                : List.of();
        if (leaving.isEmpty()) {
            recorder.deleteQueue(queue);
            return;
        }
        leaving.forEach(each -> recorder.record(
                new Fact.Rejected(queue.id(), each.entry().id(), each.reason()), queue.stores(each.entry())));
        recorder.recordTopology(
                new Fact.QueueRetired(
                        queue.id(),
                        leaving.stream().map(each -> each.entry().id()).toList()),
                queue.survivesRestart());
    }

    private void deleteIfRetiredAndEmpty(Queue queue) {
        if (queue.isRetired() && queue.heldEntries().isEmpty()) {
            recorder.deleteQueue(queue);
        }
    }

    /** After a restart: forwards the rejected messages that had not yet reached their dead-letter exchange. */
    public void resume(Collection<Queue> queues) {
        for (Queue queue : List.copyOf(queues)) {
            deleteIfRetiredAndEmpty(queue);
            queue.heldEntries().stream()
                    .filter(entry -> entry.state() == Entry.State.REJECTED)
                    .sorted(Comparator.comparingLong(Entry::id))
                    .forEach(entry -> pending.add(new PendingDeadLetter(queue, entry, entry.cause())));
        }
    }

    boolean isBehind() {
        return pending.size() >= SLICE;
    }

    public boolean hasWork() {
        return !reading && !pending.isEmpty();
    }

    public void work() {
        for (int i = 0; i < SLICE && hasWork(); i++) {
            PendingDeadLetter next = pending.element();
            CachedBody body = storage.bodies().get(next.entry().id());
            if (!next.isStillThere()) {
                pending.remove();
            } else if (body != null) {
                forwardOrRead(next, body.message());
            } else {
                read();
            }
        }
    }

    private void forwardOrRead(PendingDeadLetter first, Message message) {
        try {
            forwarder.requireInMemory(first.queue(), message);
        } catch (NotInMemoryException missing) {
            reading = true;
            missing.read(reads, () -> reading = false);
            return;
        }
        forward(pending.remove(), message);
    }

    /**
     * The queue's rules may have changed since the message died. The message is then requeued or parked, and never
     * dropped.
     */
    private void forward(PendingDeadLetter letter, Message message) {
        Queue queue = letter.queue();
        Entry entry = letter.entry();
        if (letter.movesToBack() && !queue.isRetired()) {
            forwarder.enqueuer().moveToBack(queue, entry, message);
            return;
        }
        if (letter.reason() == Death.Reason.DELIVERY_LIMIT
                && entry.failures() < queue.rules().deliveryLimit()
                && !queue.isRetired()) {
            recorder.requeue(queue, entry, entry.failures() + 1);
            return;
        }
        recorder.settle(queue, entry);
        Message annotated = message.annotated(entry.returns().annotations());
        if (queue.keepsDeadLetters(letter.reason())) {
            forwarder.forward(queue, annotated, letter.reason(), letter.deliveries());
        } else {
            forwarder.parking().park(queue, annotated.deliveredFrom(queue.name()), Death.Reason.UNROUTABLE);
        }
        deleteIfRetiredAndEmpty(queue);
    }

    private void read() {
        reading = true;
        reads.readBodies(() -> pending.stream().map(PendingDeadLetter::entry), this, unreadable -> {
            reading = false;
            PendingDeadLetter first = pending.element();
            if (unreadable.contains(first.entry().id()) && pending.remove().isStillThere()) {
                reads.reportUnreadable(first.queue(), first.entry());
            }
        });
    }
}

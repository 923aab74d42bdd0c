package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.quayside.core.fact.Fact;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.queue.Body;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Request;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/**
 * Moves messages that were rejected or have expired to their dead-letter exchange, in the order that they died. A
 * message leaves one queue and enters the others in the same batch, so a crash can neither lose nor double it.
 */
final class DeadLetters {
    private static final int SLICE = 2048;

    private final VhostState state;
    private final Ledger ledger;
    private final Publishing publishing;
    private final Queues queues;
    private final Depot depot;
    private final Reads reads;
    private final Timers timers;
    private final Deque<Dying> dying = new ArrayDeque<>();
    private boolean reading;

    private record Dying(Queue queue, Entry entry, Death.Reason reason) {
        /** False once the queue has been deleted. */
        boolean isStillThere() {
            return queue.held(entry.id()) != null;
        }
    }

    DeadLetters(
            VhostState state,
            Ledger ledger,
            Publishing publishing,
            Queues queues,
            Depot depot,
            Reads reads,
            Timers timers) {
        this.state = state;
        this.ledger = ledger;
        this.publishing = publishing;
        this.queues = queues;
        this.depot = depot;
        this.reads = reads;
        this.timers = timers;
    }

    void reject(Queue queue, Entry entry) {
        if (!dropIfNotKept(queue, entry)) {
            ledger.record(new Fact.Rejected(queue.id(), entry.id()), queue.stores(entry));
            dying.add(new Dying(queue, entry, Death.Reason.REJECTED));
        }
    }

    /** Needs no fact: after a restart the entry expires again. */
    void expire(Queue queue, Entry entry) {
        queue.setAside(entry);
        if (!dropIfNotKept(queue, entry)) {
            dying.add(new Dying(queue, entry, Death.Reason.EXPIRED));
        }
    }

    private boolean dropIfNotKept(Queue queue, Entry entry) {
        boolean drops = queue.definition().stated(QueueSetting.DEAD_LETTER_EXCHANGE) == null;
        if (drops) {
            ledger.settle(queue, entry);
        }
        return drops;
    }

    /** After a restart: takes up the rejections that had not reached their exchange. */
    void resume() {
        for (Queue queue : state.queues()) {
            queue.heldEntries().stream()
                    .filter(entry -> entry.state() == Entry.State.REJECTED)
                    .sorted(Comparator.comparingLong(Entry::id))
                    .forEach(entry -> dying.add(new Dying(queue, entry, Death.Reason.REJECTED)));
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
                move(dying.remove(), body.message());
            } else {
                read();
            }
        }
    }

    private void read() {
        reading = true;
        reads.bodies(() -> dying.stream().map(Dying::entry), this, unreadable -> {
            reading = false;
            Dying first = dying.element();
            if (unreadable.contains(first.entry().id()) && dying.remove().isStillThere()) {
                Reads.reportUnreadable(first.queue(), first.entry());
            }
        });
    }

    private void move(Dying from, Message message) {
        QueueDefinition source = from.queue().definition();
        Route route = new Route(
                requireNonNull(source.text(QueueSetting.DEAD_LETTER_EXCHANGE)),
                requireNonNullElse(
                        source.text(QueueSetting.DEAD_LETTER_ROUTING_KEY),
                        message.route().key()));
        Message letter = message.deadLettered(source.name(), from.reason(), route, timers.now());
        List<Queue> targets = publishing.route(letter);
        ledger.settle(from.queue(), from.entry());
        if (targets.isEmpty()) {
            Queue parked = queues.parked();
            publishing.enqueue(
                    letter.deadLettered(
                            source.name(), Death.Reason.UNROUTABLE, Route.toQueue(parked.name()), timers.now()),
                    List.of(parked),
                    0);
        } else {
            publishing.enqueue(
                    letter,
                    targets.stream()
                            .filter(target -> !closesCycle(letter, target))
                            .toList(),
                    Request.QUEUE_DEFAULT);
        }
    }

    /** A message that would go round for ever by expiry alone ends here, as in RabbitMQ. */
    private static boolean closesCycle(Message letter, Queue target) {
        return letter.deaths().stream()
                .takeWhile(death -> death.reason() == Death.Reason.EXPIRED)
                .anyMatch(death -> death.queue().equals(target.name()));
    }
}

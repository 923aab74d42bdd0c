package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.queue.Body;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Request;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/**
 * Moves messages that were rejected or have expired to their dead-letter exchange, in the order that they died. A
 * message leaves one queue and enters the others in the same batch, so a crash can neither lose nor double it.
 */
final class DeadLetters {
    static final String PARKED = "quayside.parked";

    private static final long PARKED_MILLIS = Duration.ofDays(14).toMillis();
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

    void add(Queue queue, Entry entry, Death.Reason reason) {
        queue.setAside(entry);
        if (queue.definition().stated(QueueSetting.DEAD_LETTER_EXCHANGE) == null) {
            ledger.settle(queue, entry);
        } else {
            dying.add(new Dying(queue, entry, reason));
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
        reads.bodies(() -> dying.stream().map(Dying::entry), 1, unreadable -> {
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
            park(letter.deadLettered(source.name(), Death.Reason.UNROUTABLE, Route.toQueue(PARKED), timers.now()));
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

    private void park(Message letter) {
        Queue parked = state.queue(PARKED);
        if (parked == null) {
            parked = queues.create(QueueDefinition.durable(
                    PARKED, Door.AMQP, Map.of(QueueSetting.MESSAGE_TTL.key(), Value.of(PARKED_MILLIS))));
        }
        publishing.enqueue(letter, List.of(parked), 0);
    }
}

package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.OverflowMode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Decides where a message goes that no producer is waiting on: a dead letter, or one whose delay has ended. */
record Forwarding(Routing routing, Admission admission, Enqueuing enqueuing, Queues queues, Timers timers) {
    private record Leaving(Queue from, Message message, Death.Reason reason, int deliveries) {}

    /** Whether what dies in this queue for this reason goes anywhere. */
    static boolean keepsDeadLetters(Queue queue, Death.Reason reason) {
        return queue.isWaitingRoom()
                || queue.rules().deadLetterExchange() != null
                || queue.rules().redrives(reason);
    }

    /**
     * A queue that turns the message away passes it on in turn if its overflow says so, but only once.
     *
     * @param deliveries how often {@code from} delivered it
     */
    void forward(Queue from, Message message, Death.Reason reason, int deliveries) {
        if (!keepsDeadLetters(from, reason)) {
            return;
        }
        Set<Queue> turnedAwayBy = new HashSet<>();
        Deque<Leaving> leaving = new ArrayDeque<>(List.of(new Leaving(from, message, reason, deliveries)));
        while (!leaving.isEmpty()) {
            Leaving next = leaving.remove();
            Message onward = onward(next);
            boolean stranded = false;
            for (Queue full : deliver(next.from(), onward)) {
                boolean passesOn = full.rules().overflow() == OverflowMode.REJECT_PUBLISH_DLX
                        && keepsDeadLetters(full, Death.Reason.MAXLEN)
                        && turnedAwayBy.add(full);
                if (passesOn) {
                    leaving.add(new Leaving(full, onward, Death.Reason.MAXLEN, 0));
                }
                stranded |= !passesOn;
            }
            if (stranded) {
                park(next.from(), onward, Death.Reason.TARGET_FULL);
            }
        }
    }

    private Message onward(Leaving leaving) {
        Queue from = leaving.from();
        if (from.isWaitingRoom()) {
            return leaving.message().afterDelay();
        }
        Message message = leaving.message().leaving(from.name());
        if (from.rules().redrives(leaving.reason())) {
            Route route = Route.toQueue(requireNonNull(from.rules().redriveQueue()));
            return message.deadLettered(
                    from.name(),
                    leaving.reason(),
                    message.earlierDeliveries() + leaving.deliveries(),
                    route,
                    timers.now());
        }
        String exchange = requireNonNull(from.rules().deadLetterExchange());
        String key = from.rules().deadLetterKey();
        Route route = key == null ? message.route().via(exchange) : new Route(exchange, key);
        return message.deadLettered(from.name(), leaving.reason(), 0, route, timers.now());
    }

    /** Returns the queues that had no room for it. */
    private List<Queue> deliver(Queue from, Message message) {
        Destinations routed;
        try {
            routed = from.isWaitingRoom()
                    ? routing.destinationsFrom(from.name(), message, "")
                    : routing.destinationsOf(message, "");
        } catch (Refusal cannotBeFiltered) {
            park(from, message, Death.Reason.UNROUTABLE);
            return List.of();
        }
        if (routed.queues().isEmpty() && !message.deaths().isEmpty()) {
            park(from, message, Death.Reason.UNROUTABLE);
        }
        List<Queue> targets = routed.queues().stream()
                .filter(target -> from.isWaitingRoom() || !closesCycle(message, target))
                .toList();
        Admission.Verdict verdict = admission.judge(targets, message);
        enqueuing.enqueue(message, routed.only(verdict.taking()), Request.QUEUE_DEFAULT);
        return verdict.full();
    }

    void park(Queue from, Message message, Death.Reason reason) {
        Queue parked = queues.parked();
        enqueuing.store(
                message.deadLettered(from.name(), reason, 0, Route.toQueue(parked.name()), timers.now()),
                List.of(parked),
                0);
    }

    /**
     * A message that would go round for ever with no client rejecting it ends here, as in RabbitMQ. One that is
     * redriven has had its consumers, and SQS never drops it.
     */
    private static boolean closesCycle(Message letter, Queue target) {
        return !target.isWaitingRoom()
                && letter.deaths().stream()
                        .takeWhile(death -> death.reason() != Death.Reason.REJECTED && death.deliveries() == 0)
                        .anyMatch(death -> death.queue().equals(target.name()));
    }
}

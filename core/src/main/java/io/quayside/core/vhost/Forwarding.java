package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.queue.Queue;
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
    private record Leaving(Queue from, Message message, Death.Reason reason) {}

    /** Whether what dies in this queue goes anywhere. */
    static boolean keepsDeadLetters(Queue queue) {
        return queue.isWaitingRoom() || queue.rules().deadLetterExchange() != null;
    }

    /** A queue that turns the message away passes it on in turn if its overflow says so, but only once. */
    void forward(Queue from, Message message, Death.Reason reason) {
        if (!keepsDeadLetters(from)) {
            return;
        }
        Set<Queue> turnedAwayBy = new HashSet<>();
        Deque<Leaving> leaving = new ArrayDeque<>(List.of(new Leaving(from, message, reason)));
        while (!leaving.isEmpty()) {
            Leaving next = leaving.remove();
            Message onward = onward(next);
            boolean stranded = false;
            for (Queue full : deliver(next.from(), onward)) {
                boolean passesOn = full.rules().overflow() == OverflowMode.REJECT_PUBLISH_DLX
                        && keepsDeadLetters(full)
                        && turnedAwayBy.add(full);
                if (passesOn) {
                    leaving.add(new Leaving(full, onward, Death.Reason.MAXLEN));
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
        Message message = leaving.message();
        if (from.isWaitingRoom()) {
            return message.afterDelay();
        }
        String exchange = requireNonNull(from.rules().deadLetterExchange());
        String key = from.rules().deadLetterKey();
        Route route = key == null ? message.route().via(exchange) : new Route(exchange, key);
        return message.deadLettered(from.name(), leaving.reason(), route, timers.now());
    }

    /** Returns the queues that had no room for it. */
    private List<Queue> deliver(Queue from, Message message) {
        List<Queue> routed =
                from.isWaitingRoom() ? routing.queuesFrom(from.name(), message) : routing.queuesFor(message);
        if (routed.isEmpty() && !message.deaths().isEmpty()) {
            park(from, message, Death.Reason.UNROUTABLE);
        }
        List<Queue> targets = routed.stream()
                .filter(target -> from.isWaitingRoom() || !closesCycle(message, target))
                .toList();
        Admission.Verdict verdict = admission.judge(targets, message);
        enqueuing.enqueue(message, verdict.taking(), Request.QUEUE_DEFAULT);
        return verdict.full();
    }

    private void park(Queue from, Message message, Death.Reason reason) {
        Queue parked = queues.parked();
        enqueuing.enqueue(
                message.deadLettered(from.name(), reason, Route.toQueue(parked.name()), timers.now()),
                List.of(parked),
                0);
    }

    /** A message that would go round for ever with no client rejecting it ends here, as in RabbitMQ. */
    private static boolean closesCycle(Message letter, Queue target) {
        return !target.isWaitingRoom()
                && letter.deaths().stream()
                        .takeWhile(death -> death.reason() != Death.Reason.REJECTED)
                        .anyMatch(death -> death.queue().equals(target.name()));
    }
}

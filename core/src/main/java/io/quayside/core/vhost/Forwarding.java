package io.quayside.core.vhost;

import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Request;
import io.quayside.core.time.Timers;
import java.util.List;
import java.util.Set;

/** Decides where a message goes that no producer is waiting on: a dead letter, or one whose delay has ended. */
record Forwarding(Routing routing, Admission admission, Enqueuing enqueuing, Queues queues, Timers timers) {
    /** Whether what dies in this queue goes anywhere. */
    static boolean keepsDeadLetters(Queue queue) {
        return queue.isWaitingRoom() || queue.rules().deadLetterExchange() != null;
    }

    void forward(Queue from, Message message, Death.Reason reason) {
        String exchange = from.rules().deadLetterExchange();
        if (from.isWaitingRoom()) {
            Message due = message.afterDelay();
            deliver(from, due, routing.queuesFrom(from.name(), due));
        } else if (exchange != null) {
            String key = from.rules().deadLetterKey();
            Route route = key == null ? message.route().via(exchange) : new Route(exchange, key);
            deadLetter(from, message.deadLettered(from.name(), reason, route, timers.now()));
        }
    }

    private void deadLetter(Queue from, Message letter) {
        List<Queue> targets = routing.queuesFor(letter);
        if (targets.isEmpty()) {
            park(from, letter, Death.Reason.UNROUTABLE);
        } else {
            deliver(
                    from,
                    letter,
                    targets.stream()
                            .filter(target -> !closesCycle(letter, target))
                            .toList());
        }
    }

    private void deliver(Queue from, Message message, List<Queue> targets) {
        Set<Queue> full = admission.refusing(targets, message);
        enqueuing.enqueue(
                message,
                targets.stream().filter(target -> !full.contains(target)).toList(),
                Request.QUEUE_DEFAULT);
        if (!full.isEmpty()) {
            park(from, message, Death.Reason.TARGET_FULL);
        }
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

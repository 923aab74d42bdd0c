package io.quayside.core.publish;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.Refusal;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.queue.Queue;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueRules;
import java.util.List;

/** Works out which queues a dead letter is for. */
record DeadLetterRouter(MessageRouter router, Timers timers) {
    /**
     * The message with this death added to its history. It still has the route that brought it to {@code from}.
     *
     * @param deliveries how often {@code from} delivered the message
     */
    Message withDeath(Queue from, Message message, Death.Reason reason, int deliveries) {
        Message leaving = message.deliveredFrom(from.name());

        return leaving.deadLettered(
                from.name(), reason, deliveries, from.rules().redrives(reason), leaving.route(), timers.now());
    }

    /** Gives the result of {@link #withDeath} the route that the queue's rules name now. The rules must name one. */
    static Message addressed(Queue from, Message letter) {
        QueueRules rules = from.rules();
        if (rules.redrives(reasonOf(letter))) {
            return letter.withRoute(Route.toQueue(requireNonNull(rules.redriveQueue())));
        }
        String exchange = requireNonNull(rules.deadLetterExchange());
        String key = rules.deadLetterKey();
        return letter.withRoute(key == null ? letter.route().via(exchange) : new Route(exchange, key));
    }

    static Death.Reason reasonOf(Message letter) {
        return letter.deaths().get(0).reason();
    }

    /** Moving a position empties its queue, so it takes back only its own messages, which its stream also has. */
    private static boolean hasDiedIn(Queue position, Message letter) {
        return letter.deaths().stream().anyMatch(death -> death.queue().equals(position.name()));
    }

    /** Has no queues if a subscription's filter cannot be applied to the letter. */
    Destinations targets(Message addressed) {
        try {
            Destinations routed = router.destinationsOf(addressed, "");
            return routed.withQueues(routed.queues().stream()
                    .filter(target -> target.isDelayQueue() || !addressed.wouldCircleIn(target.name()))
                    .filter(target -> !target.rules().readsStream() || hasDiedIn(target, addressed))
                    .toList());
        } catch (Refusal cannotBeFiltered) {
            return Destinations.of(List.of());
        }
    }
}

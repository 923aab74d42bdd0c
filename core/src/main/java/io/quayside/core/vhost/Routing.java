package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.DelayHeader;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.Notice;
import io.quayside.core.message.Route;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Refusal;
import io.quayside.core.routing.Exchange;
import io.quayside.core.routing.Subscriptions;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows a message through exchanges to its queues. Each queue comes once, and a cycle is gone round once. */
record Routing(Namespace names, MessageReader reader, Selection selection, Admission admission) {
    /** A filter has the whole body parsed, on the writer's thread. */
    static final int MAX_FILTERED_BYTES = 1 << 20;

    /**
     * A waiting room is among them for each exchange that delays the message. None, if its exchange does not exist.
     *
     * @param senderId the client id of its producer, or empty
     * @throws Refusal if a subscription's filter cannot be applied to it
     */
    Destinations destinationsOf(Message message, String senderId) {
        Route route = message.route();
        if (!route.exchange().isEmpty()) {
            return destinationsFrom(route.exchange(), message, senderId);
        }
        List<String> keys = route.keys();
        if (keys.size() == 1) {
            Queue queue = names.queue(route.key());
            return Destinations.bare(queue == null ? List.of() : List.of(queue));
        }
        return Destinations.bare(keys.stream()
                .distinct()
                .flatMap(key -> Stream.ofNullable(names.queue(key)))
                .toList());
    }

    Destinations destinationsFrom(String exchange, Message message, String senderId) {
        Destinations reached = reachedFrom(exchange, message).sentBy(senderId);
        for (Queue queue : reached.queues()) {
            if (queue.rules().selector() != null || queue.rules().exceptFrom() != null) {
                return reached.only(reached.queues().stream()
                        .filter(each -> wants(each.rules(), message, senderId))
                        .toList());
            }
        }
        return reached;
    }

    private boolean wants(QueueRules rules, Message message, String senderId) {
        return !senderId.equals(rules.exceptFrom()) && selection.selects(rules.selector(), message, 0);
    }

    private Destinations reachedFrom(String exchange, Message message) {
        List<Queue> queues = new ArrayList<>();
        List<TopicSubscription> subscriptions = new ArrayList<>();
        List<Resource> matched = pass(exchange, message, queues, subscriptions);
        if (matched.size() == 1 && matched.get(0).isQueue() && subscriptions.isEmpty()) {
            // The common case needs no record of where the message has been.
            return Destinations.bare(List.of(queue(matched.get(0))));
        }
        Set<Resource> seen = new HashSet<>(Set.of(Resource.exchange(exchange)));
        for (Deque<Resource> ahead = new ArrayDeque<>(matched); !ahead.isEmpty(); ) {
            Resource next = ahead.remove();
            if (!seen.add(next)) {
                continue;
            }
            if (next.isQueue()) {
                queues.add(queue(next));
            } else {
                ahead.addAll(pass(next.name(), message, queues, subscriptions));
            }
        }
        return subscriptions.isEmpty() ? Destinations.bare(queues) : withSubscribers(queues, subscriptions, message);
    }

    long delayMillis(Message message) {
        return message.delayServed() ? 0 : DelayHeader.millis(reader.headers(message));
    }

    /** Where one exchange's bindings send the message. If it holds it back instead, its waiting room is added to {@code queues}. */
    private List<Resource> pass(String name, Message message, List<Queue> queues, List<TopicSubscription> taking) {
        Queue room = names.waitingRoom(name);
        if (room != null && delayMillis(message) > 0) {
            queues.add(room);
            return List.of();
        }
        Exchange exchange = names.exchange(name);
        if (exchange == null) {
            return List.of();
        }
        Subscriptions subscriptions = exchange.subscriptions();
        if (!subscriptions.isEmpty()) {
            if (message.body().length > MAX_FILTERED_BYTES && subscriptions.filtersAnyBody()) {
                throw new Refusal(
                        Refusal.Reason.TOO_LARGE,
                        "a subscription to exchange '" + name + "' filters bodies, which must be at most "
                                + MAX_FILTERED_BYTES + " bytes");
            }
            taking.addAll(subscriptions.taking(message));
        }
        return exchange.route(message);
    }

    /** A queue gets the bare message if any of its ways there says so. */
    private Destinations withSubscribers(List<Queue> bound, List<TopicSubscription> subscriptions, Message message) {
        Set<Queue> queues = new LinkedHashSet<>(bound);
        Map<Queue, Notice> notices = new HashMap<>();
        for (TopicSubscription subscription : subscriptions) {
            Queue queue = subscriber(subscription, message);
            if (queue == null) {
                continue;
            }
            boolean isNew = queues.add(queue);
            if (subscription.raw()) {
                notices.remove(queue);
            } else if (isNew) {
                Notice notice = subscription.noticeOf(message);
                notices.put(
                        queue,
                        queue.name().equals(subscription.queue())
                                ? notice
                                : notice.forSubscriber(subscription.queue()));
            }
        }
        return new Destinations(List.copyOf(queues), notices, "");
    }

    private @Nullable Queue subscriber(TopicSubscription subscription, Message message) {
        Queue queue = names.sharedQueue(subscription.queue());
        Queue standIn = subscription.redriveQueue().isEmpty() ? null : names.sharedQueue(subscription.redriveQueue());
        return standIn != null && (queue == null || admission.refuses(queue, 1, message.body().length))
                ? standIn
                : queue;
    }

    private Queue queue(Resource bound) {
        return requireNonNull(names.queue(bound.name()));
    }
}

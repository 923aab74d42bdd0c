package io.quayside.core.publish;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.Refusal;
import io.quayside.core.dispatch.SelectorEvaluator;
import io.quayside.core.message.DelayHeader;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.NotificationEnvelope;
import io.quayside.core.message.Route;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.routing.TopicSubscriptions;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows a message through exchanges to its queues. Each queue is reached once, and a cycle is followed once. */
public record MessageRouter(
        TopologyState topology,
        MessageReader reader,
        SelectorEvaluator selectors,
        QueueAdmission admission,
        RecentRoutes recent) {
    /** A filter on bodies parses the whole body, on the writer's thread. */
    static final int MAX_FILTERED_BYTES = 1 << 20;

    /** What one pass through the exchanges has found. */
    private static final class Walk {
        final List<Queue> queues = new ArrayList<>();
        final List<TopicSubscription> subscriptions = new ArrayList<>();
        final List<String> deduplicating = new ArrayList<>();
        final List<Queue> archives = new ArrayList<>();

        /** An exchange that passes nothing on. */
        final @Nullable String closed;

        /** False if another message with the same route could reach other queues. */
        boolean dependsOnlyOnRoute = true;

        Walk(@Nullable String closed) {
            this.closed = closed;
        }
    }

    /**
     * The result has the delay queue of each exchange that delays the message. It is empty if the exchange does not
     * exist.
     *
     * @param senderId the producer's client id, or empty
     * @throws Refusal if a subscription's filter cannot be applied to the message
     */
    public Destinations destinationsOf(Message message, String senderId) {
        Route route = message.route();
        if (!route.exchange().isEmpty()) {
            Destinations known = recent.find(route, topology.version());
            return known != null
                    ? selected(known, message, senderId)
                    : destinationsFrom(route.exchange(), message, senderId);
        }
        List<String> keys = route.keys();
        if (keys.size() == 1) {
            Queue queue = topology.queue(route.key());
            return Destinations.of(queue == null ? List.of() : List.of(queue));
        }
        return Destinations.of(keys.stream()
                .distinct()
                .flatMap(key -> Stream.ofNullable(topology.queue(key)))
                .toList());
    }

    public Destinations destinationsFrom(String exchange, Message message, String senderId) {
        Walk walk = new Walk(null);
        Destinations routed = reachedFrom(exchange, message, walk).withArchives(walk.archives);
        if (walk.dependsOnlyOnRoute && exchange.equals(message.route().exchange())) {
            recent.remember(message.route(), topology.version(), routed);
        }
        Destinations reached = selected(routed.withSender(senderId), message, senderId);
        if (walk.deduplicating.isEmpty()) {
            return reached;
        }
        Map<String, List<Queue>> onlyThrough = new LinkedHashMap<>();
        for (String deduplicating : walk.deduplicating) {
            Set<Queue> otherwise = Set.copyOf(
                    reachedFrom(exchange, message, new Walk(deduplicating)).queues());
            List<Queue> behind = reached.queues().stream()
                    .filter(queue -> !otherwise.contains(queue))
                    .toList();
            if (!behind.isEmpty()) {
                onlyThrough.put(deduplicating, behind);
            }
        }
        return reached.withOnlyThrough(onlyThrough);
    }

    private Destinations selected(Destinations reached, Message message, String senderId) {
        for (Queue queue : reached.queues()) {
            if (queue.rules().selector() != null || queue.rules().excludedClientId() != null) {
                return reached.withQueues(reached.queues().stream()
                        .filter(each -> wants(each.rules(), message, senderId))
                        .toList());
            }
        }
        return reached;
    }

    /** True if a binding matches the message, or its exchange has subscriptions, whatever their filters say. */
    boolean hasRoute(Message message) {
        Exchange exchange = topology.exchange(message.route().exchange());
        return exchange != null
                && (!exchange.subscriptions().isEmpty()
                        || !reachedFrom(message.route().exchange(), message, new Walk(null))
                                .queues()
                                .isEmpty());
    }

    private boolean wants(QueueRules rules, Message message, String senderId) {
        return !senderId.equals(rules.excludedClientId()) && selectors.selects(rules.selector(), message, 0);
    }

    private Destinations reachedFrom(String exchange, Message message, Walk walk) {
        List<Resource> matched = routeThrough(exchange, message, walk);
        if (matched.size() == 1 && matched.get(0).isQueue() && walk.subscriptions.isEmpty()) {
            // The common case needs no record of where the message has been.
            return Destinations.of(List.of(queue(matched.get(0))));
        }
        Set<Resource> seen = new HashSet<>(Set.of(Resource.exchange(exchange)));
        for (Deque<Resource> ahead = new ArrayDeque<>(matched); !ahead.isEmpty(); ) {
            Resource next = ahead.remove();
            if (!seen.add(next)) {
                continue;
            }
            if (next.isQueue()) {
                walk.queues.add(queue(next));
            } else {
                ahead.addAll(routeThrough(next.name(), message, walk));
            }
        }
        return walk.subscriptions.isEmpty()
                ? Destinations.of(walk.queues)
                : withSubscribers(walk.queues, walk.subscriptions, message);
    }

    public long delayMillis(Message message) {
        return message.delayServed() ? 0 : DelayHeader.millis(reader.headers(message));
    }

    /**
     * The destinations of one exchange's bindings. If the exchange delays the message, adds its delay queue to
     * the walk instead.
     */
    private List<Resource> routeThrough(String name, Message message, Walk walk) {
        Queue delayQueue = topology.delayQueue(name);
        walk.dependsOnlyOnRoute &= delayQueue == null;
        if (delayQueue != null && delayMillis(message) > 0) {
            walk.queues.add(delayQueue);
            return List.of();
        }
        Exchange exchange = topology.exchange(name);
        if (exchange == null || name.equals(walk.closed)) {
            return List.of();
        } else if (exchange.idRetention() != null) {
            walk.deduplicating.add(name);
        }
        walk.dependsOnlyOnRoute &= exchange.routesByKeyAlone() && exchange.idRetention() == null;
        Queue archive = topology.activeArchiveOf(exchange);
        if (archive != null) {
            walk.archives.add(archive);
        }
        TopicSubscriptions subscriptions = exchange.subscriptions();
        if (!subscriptions.isEmpty()) {
            if (message.body().length > MAX_FILTERED_BYTES && subscriptions.filtersAnyBody()) {
                throw new Refusal(
                        Refusal.Reason.TOO_LARGE,
                        "a subscription to exchange '" + name + "' filters bodies, which must be at most "
                                + MAX_FILTERED_BYTES + " bytes");
            }
            for (TopicSubscription subscription : subscriptions.matching(message)) {
                if (!topology.streams().suspends(subscription, archive)) {
                    walk.subscriptions.add(subscription);
                }
            }
        }
        return exchange.route(message);
    }

    /** A queue gets the message without an envelope if a binding or a raw subscription also leads to that queue. */
    private Destinations withSubscribers(List<Queue> bound, List<TopicSubscription> subscriptions, Message message) {
        Set<Queue> queues = new LinkedHashSet<>(bound);
        Map<Queue, NotificationEnvelope> envelopes = new HashMap<>();
        for (TopicSubscription subscription : subscriptions) {
            Queue queue = subscriber(subscription, message);
            if (queue == null) {
                continue;
            }
            boolean isNew = queues.add(queue);
            if (subscription.raw()) {
                envelopes.remove(queue);
            } else if (isNew) {
                NotificationEnvelope envelope = subscription.envelopeFor(message);
                envelopes.put(
                        queue,
                        queue.name().equals(subscription.queue())
                                ? envelope
                                : envelope.forSubscriber(subscription.queue()));
            }
        }
        return new Destinations(List.copyOf(queues), envelopes, "", Map.of(), List.of());
    }

    private @Nullable Queue subscriber(TopicSubscription subscription, Message message) {
        Queue queue = topology.sharedQueue(subscription.queue());
        Queue fallback =
                subscription.redriveQueue().isEmpty() ? null : topology.sharedQueue(subscription.redriveQueue());
        return fallback != null && (queue == null || admission.refuses(queue, 1, message.body().length))
                ? fallback
                : queue;
    }

    private Queue queue(Resource bound) {
        return requireNonNull(topology.queue(bound.name()));
    }
}

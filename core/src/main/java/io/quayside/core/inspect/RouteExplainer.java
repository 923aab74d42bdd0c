package io.quayside.core.inspect;

import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.publish.MessageRouter;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.RouteStep;
import io.quayside.core.report.RouteStep.Way;
import io.quayside.core.routing.Exchange;
import io.quayside.core.selector.Selector;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Says where a message would go, and why it would not go elsewhere. It changes nothing. */
public record RouteExplainer(TopologyState topology, ResourceLookup lookup, MessageRouter router) {
    public List<RouteStep> explain(Message message) {
        Route route = message.route();
        if (route.exchange().isEmpty()) {
            return route.keys().stream()
                    .map(key -> arriving(
                            "",
                            Way.BINDING,
                            Resource.queue(key),
                            key,
                            message,
                            "the default exchange routes to the queue that the key names"))
                    .toList();
        }
        if (lookup.exchange(route.exchange()).definition().internal()) {
            return List.of(new RouteStep(
                    route.exchange(),
                    Way.BINDING,
                    Resource.exchange(route.exchange()),
                    route.key(),
                    false,
                    "the exchange is internal, so only other exchanges can send to it"));
        }
        List<RouteStep> steps = new ArrayList<>();
        Set<String> seen = new HashSet<>(Set.of(route.exchange()));
        for (Deque<Exchange> ahead = new ArrayDeque<>(List.of(lookup.exchange(route.exchange()))); !ahead.isEmpty(); ) {
            for (RouteStep step : stepsFrom(ahead.remove(), message)) {
                steps.add(step);
                if (step.taken()
                        && !step.destination().isQueue()
                        && seen.add(step.destination().name())) {
                    ahead.add(lookup.exchange(step.destination().name()));
                }
            }
        }
        return steps;
    }

    private List<RouteStep> stepsFrom(Exchange exchange, Message message) {
        String name = exchange.definition().name();
        String delay = topology.delayQueue(name) != null && router.delayMillis(message) > 0
                ? ", after " + router.delayMillis(message) + " ms"
                : "";
        List<RouteStep> steps = new ArrayList<>();
        Set<Binding> matching = exchange.matching(message);
        for (Binding binding : exchange.bindings()) {
            boolean matches = matching.contains(binding);
            String why = why(exchange.definition().routingType(), binding, message, matches)
                    + (matches ? "" : typeMismatches(exchange, binding, message));
            steps.add(
                    matches
                            ? arriving(name, Way.BINDING, binding.destination(), binding.key(), message, why + delay)
                            : new RouteStep(name, Way.BINDING, binding.destination(), binding.key(), false, why));
        }
        Set<TopicSubscription> taking = new HashSet<>(exchange.subscriptions().matching(message));
        Queue archive = topology.activeArchiveOf(exchange);
        for (TopicSubscription subscription : exchange.subscriptions().all()) {
            String policy = "the filter policy " + subscription.filterPolicy();
            if (topology.streams().suspends(subscription, archive)) {
                String why = "a replay has paused the subscription, so the message would go only to the archive";
                steps.add(new RouteStep(name, Way.SUBSCRIPTION, subscription.destination(), "", false, why));
                continue;
            }
            steps.add(
                    taking.contains(subscription)
                            ? arriving(
                                    name,
                                    Way.SUBSCRIPTION,
                                    subscription.destination(),
                                    "",
                                    message,
                                    (subscription.filter().isEmpty()
                                                    ? "the subscription takes everything"
                                                    : "it passes " + policy)
                                            + delay)
                            : new RouteStep(
                                    name,
                                    Way.SUBSCRIPTION,
                                    subscription.destination(),
                                    "",
                                    false,
                                    "it does not pass " + policy));
        }
        String alternate = exchange.alternate();
        if (alternate != null) {
            steps.add(
                    matching.stream().allMatch(Binding::takesAll)
                            ? arriving(
                                    name,
                                    Way.ALTERNATE,
                                    Resource.exchange(alternate),
                                    "",
                                    message,
                                    "no binding matches" + delay)
                            : new RouteStep(
                                    name,
                                    Way.ALTERNATE,
                                    Resource.exchange(alternate),
                                    "",
                                    false,
                                    "an alternate exchange gets only what no binding matches"));
        }
        return steps;
    }

    /** For a destination that the exchange has chosen, and that may still turn the message down. */
    private RouteStep arriving(
            String exchange, Way way, Resource destination, String key, Message message, String why) {
        Queue queue = destination.isQueue() ? topology.queue(destination.name()) : null;
        Selector selector =
                queue == null || exchange.isEmpty() ? null : queue.rules().selector();
        String objection = null;
        if (!topology.has(destination)) {
            objection = "there is no " + destination + inOtherCase(destination);
        } else if (selector != null && !router.selectors().selects(selector, message, 0)) {
            objection = "it does not pass the selector " + selector.text();
        } else if (queue != null && router.admission().isFull(queue, 1, message.body().length)) {
            objection = "the queue is full";
        }
        return new RouteStep(
                exchange,
                way,
                destination,
                key,
                objection == null,
                objection == null ? why : why + ", but " + objection);
    }

    private String inOtherCase(Resource missing) {
        return topology.listedQueues().stream()
                .map(Queue::name)
                .filter(name -> missing.isQueue() && name.equalsIgnoreCase(missing.name()))
                .findFirst()
                .map(name -> ". Case counts, and there is a queue '" + name + "'")
                .orElse("");
    }

    /** A header and a binding's argument may read the same, and differ in type. */
    private String typeMismatches(Exchange exchange, Binding binding, Message message) {
        if (exchange.definition().routingType() != ExchangeType.HEADERS) {
            return "";
        }
        Map<String, Value> headers = router.reader().headers(message);
        StringBuilder text = new StringBuilder();
        binding.arguments().forEach((name, wanted) -> {
            Value sent = headers.get(name);
            if (sent != null
                    && sent.show().equals(wanted.show())
                    && !typeOf(sent).equals(typeOf(wanted))) {
                text.append(
                        ". The header %s is %s, but the binding has %s".formatted(name, typeOf(sent), typeOf(wanted)));
            }
        });
        return text.toString();
    }

    private static String typeOf(Value value) {
        return value instanceof Value.Text
                ? "a string"
                : value instanceof Value.Bool
                        ? "a boolean"
                        : value instanceof Value.Int ? "an integer" : "another type";
    }

    private static String why(ExchangeType type, Binding binding, Message message, boolean matches) {
        String key = "the key '" + message.route().key() + "'";
        if (binding.takesAll()) {
            return "the subscription takes everything";
        }
        return switch (type) {
            case DIRECT -> key + (matches ? " is '" : " is not '") + binding.key() + "'";
            case HEADERS ->
                "the headers " + (matches ? "match " : "do not match ")
                        + binding.arguments().entrySet().stream()
                                .map(each ->
                                        each.getKey() + "=" + each.getValue().show())
                                .collect(Collectors.joining(", "));
            case CONSISTENT_HASH, MODULUS_HASH ->
                matches ? "its hash falls to this binding" : "its hash falls to another binding";
            case FANOUT -> "a fanout exchange routes to every binding";
            case DEDUPLICATING ->
                "a deduplicating exchange routes to every binding, unless it has seen the message's id";
            case TOPIC, UNDECIDED, DELAYED ->
                key + (matches ? " matches '" : " does not match '") + binding.key() + "'";
        };
    }
}

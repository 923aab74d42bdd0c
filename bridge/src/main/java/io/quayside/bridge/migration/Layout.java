package io.quayside.bridge.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.Topology;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the two sides' queues relate, at one moment.
 *
 * @param shared the queues that both sides have, and that any connection may use
 * @param onlyHere these get, through the tap, what is published on RabbitMQ
 * @param tapBindings what the tap must be bound with for their sake
 * @param standIns by name, the queue here that collects for a temporary queue on RabbitMQ
 */
record Layout(Set<String> shared, Set<String> onlyHere, Set<Binding> tapBindings, Map<String, StandIn> standIns) {
    static final String STAND_IN = "quayside.stand-in.";

    /** One more binding of these would take messages from the others. */
    private static final Set<String> SHARING_TYPES =
            Set.of("x-consistent-hash", "x-random", "x-modulus-hash", "x-local-random");

    record StandIn(String queueThere, Set<Binding> bindings) {}

    static Layout of(Topology here, OldBroker.Survey there) {
        Set<String> shared = new HashSet<>();
        Set<String> onlyHere = new HashSet<>();
        Set<String> namesHere = new HashSet<>();
        for (QueueDefinition queue : here.queues()) {
            OldBroker.OldQueue old = there.queues().get(queue.name());
            namesHere.add(queue.name());
            if (old == null && !queue.name().startsWith(STAND_IN)) {
                onlyHere.add(queue.name());
            } else if (old != null && !old.isExclusive() && !old.isStream() && !queue.exclusive()) {
                shared.add(queue.name());
            }
        }
        return new Layout(shared, onlyHere, tapBindings(here, there, onlyHere), standIns(here, there, namesHere));
    }

    private static Set<Binding> tapBindings(Topology here, OldBroker.Survey there, Set<String> onlyHere) {
        // An exchange that only this side has passes on what it is bound for.
        Predicate<Resource> isOnlyHere = end -> end.isQueue()
                ? onlyHere.contains(end.name())
                : !there.exchanges().containsKey(end.name());
        return Stream.concat(here.bindings().stream(), here.subscriptions().stream())
                .filter(feed -> isOnlyHere.test(feed.destination())
                        && mayBeBound(there.exchanges().get(feed.exchange()), feed.exchange()))
                .flatMap(feed -> feed instanceof Binding binding && !binding.takesAll()
                        ? Stream.of(
                                Binding.toQueue(binding.exchange(), OldBroker.TAP, binding.key(), binding.arguments()))
                        : everythingOf(feed.exchange(), there))
                .collect(Collectors.toSet());
    }

    /** No binding takes all of a direct exchange, so there it is each key that some queue is bound by. */
    private static Stream<Binding> everythingOf(String exchange, OldBroker.Survey there) {
        Stream<String> keysInUse = there.bindings().stream()
                .filter(binding -> binding.exchange().equals(exchange)
                        && !binding.destination().name().equals(OldBroker.TAP))
                .map(Binding::key);
        return Stream.concat(
                        Stream.of("#"),
                        Set.of("topic", "fanout", "headers")
                                        .contains(there.exchanges().get(exchange))
                                ? Stream.of()
                                : keysInUse)
                .map(key -> Binding.toQueue(exchange, OldBroker.TAP, key, Map.of()));
    }

    private static Map<String, StandIn> standIns(Topology here, OldBroker.Survey there, Set<String> namesHere) {
        Set<String> exchangesHere =
                here.exchanges().stream().map(ExchangeDefinition::name).collect(Collectors.toSet());
        Map<String, StandIn> standIns = new HashMap<>();
        for (Binding binding : there.bindings()) {
            OldBroker.OldQueue queue = there.queues().get(binding.destination().name());
            if (queue != null
                    && queue.isTemporary()
                    && !namesHere.contains(queue.name())
                    && exchangesHere.contains(binding.exchange())
                    && mayBeBound(there.exchanges().get(binding.exchange()), binding.exchange())) {
                String name = STAND_IN + UUID.nameUUIDFromBytes(queue.name().getBytes(UTF_8));
                standIns.computeIfAbsent(name, first -> new StandIn(queue.name(), new HashSet<>()))
                        .bindings()
                        .add(Binding.toQueue(binding.exchange(), name, binding.key(), binding.arguments()));
            }
        }
        return standIns;
    }

    private static boolean mayBeBound(@Nullable String type, String exchange) {
        return type != null && !SHARING_TYPES.contains(type) && !exchange.startsWith("amq.rabbitmq.");
    }
}

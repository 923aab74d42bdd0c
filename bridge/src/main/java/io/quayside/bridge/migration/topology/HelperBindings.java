package io.quayside.bridge.migration.topology;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.quayside.bridge.migration.remote.BindingKey;
import io.quayside.bridge.migration.remote.HelperNames;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.api.Request;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeRoute;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Binds the tap on RabbitMQ and the stand-in on Quayside. Each collects its broker's messages for the routes that only the
 * other broker can have.
 */
record HelperBindings(Brokers brokers) {
    private static final Resource TAP = Resource.queue(HelperNames.TAP);

    /**
     * The queues here that get messages through the tap.
     *
     * @param regardless those that get a message even if RabbitMQ's bindings lead to them now
     */
    record Tapped(Set<String> queues, Set<String> regardless) {}

    Tapped adjustTap() throws IOException {
        List<ExchangeRoute> routes = Stream.<ExchangeRoute>concat(
                        brokers.here.bindings().values().stream(), brokers.here.subscriptions().stream())
                .filter(route -> !HelperNames.isStandIn(route.destination().name()))
                .toList();
        List<ExchangeRoute> onlyHere = routes.stream().filter(this::isOnlyHere).toList();
        List<ExchangeRoute> leaving = routes.stream()
                .filter(route -> route instanceof Binding binding && !isOnlyHere(route) && brokers.waitsInTap(binding))
                .toList();
        List<ExchangeRoute> served =
                Stream.concat(onlyHere.stream(), leaving.stream()).toList();
        Map<BindingKey, Binding> wanted = BindingKey.index(served.stream()
                .filter(route -> brokers.phase != BridgeSpec.Phase.ABORT
                        && mayGainBinding(brokers.there.exchanges().get(route.exchange())))
                .flatMap(this::tapBindingsFor));
        // An unavailable tap is skipped here. The migration reports it, and goes on with the other queues.
        if (!brokers.there.isUnavailable(TAP)) {
            brokers.unfollowed.attempt(TAP, () -> bindTap(wanted));
        }
        return new Tapped(queuesBehind(served, routes), queuesBehind(leaving, routes));
    }

    private boolean isOnlyHere(ExchangeRoute route) {
        return !(route instanceof Binding binding
                && brokers.isPaired(binding.destination())
                && (brokers.there.bindings().containsKey(BindingKey.of(binding))
                        || brokers.there.isUnavailable(binding.destination())));
    }

    /** A direct exchange has no binding for all of its messages, so it gets one for each key in use. */
    private Stream<Binding> tapBindingsFor(ExchangeRoute route) {
        if (route instanceof Binding binding && BindingFollower.hasPlainArguments(binding)) {
            return Stream.of(new Binding(binding.exchange(), TAP, binding.key(), binding.arguments()));
        }
        boolean isDirect =
                requireNonNull(brokers.there.exchanges().get(route.exchange())).routingType() == ExchangeType.DIRECT;
        Stream<String> keysInUse = Stream.of(brokers.here.bindings(), brokers.there.bindings())
                .filter(bindings -> isDirect)
                .flatMap(bindings -> bindings.keySet().stream())
                .filter(key -> key.exchange().equals(route.exchange())
                        && !HelperNames.includes(key.destination().name()))
                .map(BindingKey::key);
        return Stream.concat(Stream.of("#"), keysInUse).map(key -> new Binding(route.exchange(), TAP, key, Map.of()));
    }

    private void bindTap(Map<BindingKey, Binding> wanted) throws IOException {
        if (!wanted.isEmpty() && !brokers.there.has(TAP)) {
            brokers.declareThere(
                    QueueDefinition.durable(TAP.name(), QueuePreset.DECLARED, QueueSetting.CLASSIC_SETTINGS));
        }
        for (Binding binding : wanted.values()) {
            if (!brokers.there.bindings().containsKey(BindingKey.of(binding))) {
                brokers.bindThere(binding);
            }
        }
        for (BindingKey key : List.copyOf(brokers.there.bindings().keySet())) {
            if (key.destination().equals(TAP) && !wanted.containsKey(key)) {
                brokers.unbindThere(key);
            }
        }
    }

    private static Set<String> queuesBehind(List<ExchangeRoute> first, List<ExchangeRoute> all) {
        Map<String, List<ExchangeRoute>> byExchange =
                all.stream().collect(Collectors.groupingBy(ExchangeRoute::exchange));
        Set<String> queues = new HashSet<>();
        for (Deque<ExchangeRoute> ahead = new ArrayDeque<>(first); !ahead.isEmpty(); ) {
            Resource next = ahead.remove().destination();
            if (next.isQueue()) {
                queues.add(next.name());
            } else {
                ahead.addAll(requireNonNullElse(byExchange.remove(next.name()), List.of()));
            }
        }
        return queues;
    }

    /** The bindings that the stand-in should have. */
    Map<BindingKey, Binding> ofStandIn() {
        return BindingKey.index(brokers.there.bindings().values().stream()
                .filter(binding -> isToQueueOnlyThere(binding)
                        && brokers.here.has(binding.source())
                        && mayGainBinding(brokers.here.exchanges().get(binding.exchange())))
                .map(HelperBindings::toStandIn));
    }

    private boolean isToQueueOnlyThere(Binding binding) {
        Resource destination = binding.destination();
        return destination.isQueue()
                && !destination.equals(TAP)
                && brokers.there.has(destination)
                && !brokers.isPaired(destination);
    }

    static Binding toStandIn(Binding binding) {
        return Binding.toQueue(binding.exchange(), HelperNames.STAND_IN, binding.key(), binding.arguments());
    }

    /** Comes after the new bindings have been made, so that no auto-delete exchange is left unbound in between. */
    void unbindStandInExcept(Set<BindingKey> wanted) throws IOException {
        List<Request.Unbind> unwanted = brokers.here.bindings().values().stream()
                .filter(binding ->
                        HelperNames.isStandIn(binding.destination().name()) && !wanted.contains(BindingKey.of(binding)))
                .map(Request.Unbind::new)
                .toList();
        brokers.session.askAll(unwanted);
    }

    /** An exchange that splits its messages among its bindings would give a helper the messages of other queues. */
    private static boolean mayGainBinding(@Nullable ExchangeDefinition exchange) {
        return exchange != null && !exchange.routingType().splitsByHash();
    }
}

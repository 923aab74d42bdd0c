package io.quayside.core.routing.snapshot;

import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.AliasRules;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Policies;
import io.quayside.core.topology.Policy;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Says which queues a fixed set of bindings leads a message to. Thread-safe. */
public final class RoutingSnapshot {
    private final Map<String, Exchange> exchanges = new HashMap<>();

    /**
     * Leaves out the exchanges that pick one of their bindings by a hash, since each broker has its own hash.
     *
     * @param policies may name alternate exchanges
     */
    public RoutingSnapshot(
            Collection<ExchangeDefinition> definitions,
            Collection<Binding> bindings,
            Collection<Policy> policies,
            MessageReader reader) {
        Policies inForce = new Policies(AliasRules.NONE);
        policies.forEach(inForce::set);
        for (ExchangeDefinition definition : definitions) {
            if (!definition.routingType().splitsByHash()
                    && Exchange.objection(definition).isEmpty()) {
                Exchange exchange = new Exchange(definition, reader);
                exchange.setAlternate(inForce.alternateOf(definition));
                exchanges.put(definition.name(), exchange);
            }
        }
        for (Binding binding : bindings) {
            Exchange source = exchanges.get(binding.exchange());
            if (source != null && source.objection(binding).isEmpty()) {
                source.bind(binding);
            }
        }
    }

    /** The names of the queues, in a new set. */
    public Set<String> queuesOf(Message message) {
        Set<String> queues = new HashSet<>();
        Set<String> seen = new HashSet<>();
        for (Deque<String> ahead = new ArrayDeque<>(List.of(message.route().exchange())); !ahead.isEmpty(); ) {
            String name = ahead.remove();
            Exchange exchange = exchanges.get(name);
            if (exchange != null && seen.add(name)) {
                exchange.route(message).forEach(next -> (next.isQueue() ? queues : ahead).add(next.name()));
            }
        }
        return queues;
    }
}

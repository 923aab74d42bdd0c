package io.quayside.core.declare;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.Refusal.Reason;
import io.quayside.core.api.Request;
import io.quayside.core.fact.Fact;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeRoute;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.Resource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Declares and deletes exchanges and bindings. */
public record ExchangeManager(
        TopologyState topology,
        FactRecorder recorder,
        ResourceLookup lookup,
        AliasMerger aliasMerger,
        NewBindingLog newBindings) {
    public void declare(ExchangeDefinition definition, SessionState session) {
        lookup.refuseDefaultExchange(definition.name());
        String described = lookup.describe(definition.resource());
        Exchange existing = topology.exchange(definition.name());
        if (existing != null && definition.type() == ExchangeType.UNDECIDED) {
            return;
        }
        if (existing != null && existing.definition().type() != ExchangeType.UNDECIDED) {
            RedeclarationRules.check(existing.definition(), definition, described);
            return;
        }
        DeclarationRules.refuseReservedName(definition.resource());
        DeclarationRules.check(definition, described);
        Exchange topic = existing != null ? existing : aliasMerger.findUnderAlias(definition, session);
        if (topic == null) {
            topology.memory().admit(definition.resource(), session.connection.principal);
            create(definition);
            return;
        }
        ExchangeDefinition decided = RedeclarationRules.assignType(topic, definition, described);
        if (existing == null) {
            aliasMerger.replace(topic, decided.resource(), () -> create(decided));
        } else {
            create(decided);
        }
    }

    void create(ExchangeDefinition definition) {
        recorder.recordTopology(new Fact.ExchangeDeclared(definition), definition.durable());
        if (definition.type() == ExchangeType.DELAYED) {
            recorder.createQueue(new QueueDefinition(
                    definition.name(), QueuePreset.HIDDEN, definition.durable(), false, false, Map.of()));
        }
    }

    public void delete(String name, boolean ifUnused) {
        lookup.refuseDefaultExchange(name);
        Resource resource = Resource.exchange(name);
        if (resource.isReserved()) {
            throw new Refusal(Reason.FORBIDDEN, "deletion of system " + lookup.describe(resource) + " not allowed");
        }
        Exchange exchange = topology.exchange(name);
        if (exchange == null) {
            return;
        }
        if (ifUnused && !exchange.isUnused()) {
            throw new Refusal(Reason.CONFLICT, lookup.describe(resource) + " in use");
        }
        remove(exchange);
        // An exchange that is auto-deleted leaves its archive, which is needed most when its consumers have failed.
        Optional.ofNullable(topology.streams().archive(name)).ifPresent(recorder::deleteQueue);
    }

    void remove(Exchange exchange) {
        autoDeleteUnused(delete(exchange));
    }

    /** Returns the bindings that led to the exchange. */
    private List<Binding> delete(Exchange exchange) {
        ExchangeDefinition definition = exchange.definition();
        List<Binding> inbound = topology.bindingsTo(definition.resource());
        recorder.recordTopology(new Fact.ExchangeDeleted(definition.name()), definition.durable());
        Queue delayQueue = topology.delayQueue(definition.name());
        if (delayQueue != null) {
            recorder.deleteQueue(delayQueue);
        }
        return inbound;
    }

    public void bind(Binding binding, SessionState session) {
        refuseDefaultExchange(binding);
        Exchange exchange = lookup.exchange(binding.exchange());
        requireDestination(binding, session);
        if (binding.destination().isQueue()) {
            lookup.refuseIfPosition(topology.queue(binding.destination().name()));
        }
        DeclarationRules.check(binding, exchange);
        if (!exchange.bindings().contains(binding)) {
            topology.memory().admit(binding, session.connection.principal);
            recorder.recordTopology(new Fact.Bound(binding), topology.isStored(binding));
            newBindings.add(binding);
        }
    }

    public List<Binding> find(Request.FindBindings request) {
        return topology.bindingsTo(request.destination()).stream()
                .filter(binding -> binding.exchange().equals(request.exchange())
                        && binding.key().equals(request.key()))
                .toList();
    }

    public void unbind(Binding binding, SessionState session) {
        refuseDefaultExchange(binding);
        Exchange exchange = topology.exchange(binding.exchange());
        if (exchange != null && exchange.bindings().contains(binding)) {
            requireDestination(binding, session);
            recorder.recordTopology(new Fact.Unbound(binding), topology.isStored(binding));
            autoDeleteUnused(List.of(binding));
        }
    }

    /**
     * Deletes each auto-delete exchange that has lost its last route among {@code gone}. That may leave more exchanges
     * unused.
     */
    void autoDeleteUnused(List<? extends ExchangeRoute> gone) {
        for (Deque<ExchangeRoute> lost = new ArrayDeque<>(gone); !lost.isEmpty(); ) {
            Exchange source = topology.exchange(lost.remove().exchange());
            if (source != null && source.definition().autoDelete() && source.isUnused()) {
                lost.addAll(delete(source));
            }
        }
    }

    private void refuseDefaultExchange(Binding binding) {
        lookup.refuseDefaultExchange(binding.exchange());
        if (!binding.destination().isQueue()) {
            lookup.refuseDefaultExchange(binding.destination().name());
        }
    }

    private void requireDestination(Binding binding, SessionState session) {
        if (binding.destination().isQueue()) {
            lookup.queue(binding.destination().name(), session);
        } else {
            lookup.exchange(binding.destination().name());
        }
    }
}

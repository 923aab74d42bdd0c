package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Refusal.Reason;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Feed;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** Decides on requests about exchanges and bindings. */
record Exchanges(Namespace names, Ledger ledger, Lookup lookup, Adoption adoption) {
    void declare(ExchangeDefinition definition, Holder asker) {
        lookup.refuseDefaultExchange(definition.name());
        String described = lookup.describe(definition.resource());
        Exchange existing = names.exchange(definition.name());
        if (existing != null && definition.type() == ExchangeType.UNDECIDED) {
            return;
        }
        if (existing != null && existing.definition().type() != ExchangeType.UNDECIDED) {
            Equivalence.check(existing.definition(), definition, described);
            return;
        }
        Declarations.refuseReservedName(definition.resource());
        Declarations.check(definition, described);
        Exchange topic = existing != null ? existing : adoption.strayFor(definition, asker);
        if (topic == null) {
            names.requireRoom();
            create(definition);
            return;
        }
        ExchangeDefinition decided = Equivalence.decide(topic, definition, described);
        if (existing == null) {
            adoption.handOver(topic, decided.resource(), () -> create(decided));
        } else {
            create(decided);
        }
    }

    void create(ExchangeDefinition definition) {
        ledger.recordTopology(new Fact.ExchangeDeclared(definition), definition.durable());
        if (definition.type() == ExchangeType.DELAYED) {
            ledger.create(
                    new QueueDefinition(definition.name(), Door.NONE, definition.durable(), false, false, Map.of()));
        }
    }

    void delete(String name, boolean ifUnused) {
        lookup.refuseDefaultExchange(name);
        Resource resource = Resource.exchange(name);
        if (resource.isReserved()) {
            throw new Refusal(Reason.FORBIDDEN, "deletion of system " + lookup.describe(resource) + " not allowed");
        }
        Exchange exchange = names.exchange(name);
        if (exchange == null) {
            return;
        }
        if (ifUnused && !exchange.isUnused()) {
            throw new Refusal(Reason.CONFLICT, lookup.describe(resource) + " in use");
        }
        remove(exchange);
    }

    void remove(Exchange exchange) {
        deleteIfAbandoned(delete(exchange));
    }

    /** Returns the bindings that led to it. */
    private List<Binding> delete(Exchange exchange) {
        ExchangeDefinition definition = exchange.definition();
        List<Binding> inbound = names.bindingsTo(definition.resource());
        ledger.recordTopology(new Fact.ExchangeDeleted(definition.name()), definition.durable());
        Queue room = names.waitingRoom(definition.name());
        if (room != null) {
            ledger.delete(room);
        }
        return inbound;
    }

    void bind(Binding binding, Holder asker) {
        refuseDefaultExchange(binding);
        Exchange exchange = lookup.exchange(binding.exchange());
        requireDestination(binding, asker);
        Declarations.check(binding, exchange);
        if (!exchange.bindings().contains(binding)) {
            names.requireRoom();
            ledger.recordTopology(new Fact.Bound(binding), names.stores(binding));
        }
    }

    void unbind(Binding binding, Holder asker) {
        refuseDefaultExchange(binding);
        Exchange exchange = names.exchange(binding.exchange());
        if (exchange != null && exchange.bindings().contains(binding)) {
            requireDestination(binding, asker);
            ledger.recordTopology(new Fact.Unbound(binding), names.stores(binding));
            deleteIfAbandoned(List.of(binding));
        }
    }

    /** Deletes the auto-delete exchanges that these were the last feeds of, and those that this leaves so in turn. */
    void deleteIfAbandoned(List<? extends Feed> gone) {
        for (Deque<Feed> lost = new ArrayDeque<>(gone); !lost.isEmpty(); ) {
            Exchange source = names.exchange(lost.remove().exchange());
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

    private void requireDestination(Binding binding, Holder asker) {
        if (binding.destination().isQueue()) {
            lookup.queue(binding.destination().name(), asker);
        } else {
            lookup.exchange(binding.destination().name());
        }
    }
}

package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Refusal.Reason;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;

/** Decides on requests about exchanges and bindings. */
record Exchanges(VhostState state, Ledger ledger, Lookup lookup) {
    void declare(ExchangeDefinition definition) {
        lookup.refuseDefaultExchange(definition.name());
        String described = lookup.describe("exchange", definition.name());
        Exchange existing = state.exchange(definition.name());
        if (existing != null) {
            Declarations.checkSame(existing.definition(), definition, described);
        } else {
            Declarations.checkNew(definition, described);
            ledger.recordTopology(new Fact.ExchangeDeclared(definition), definition.durable());
        }
    }

    void delete(String name, boolean ifUnused) {
        lookup.refuseDefaultExchange(name);
        if (name.startsWith("amq.")) {
            throw new Refusal(
                    Reason.FORBIDDEN, "deletion of system " + lookup.describe("exchange", name) + " not allowed");
        }
        Exchange exchange = state.exchange(name);
        if (exchange == null) {
            return;
        }
        if (ifUnused && !exchange.bindings().isEmpty()) {
            throw new Refusal(Reason.CONFLICT, lookup.describe("exchange", name) + " in use");
        }
        ledger.recordTopology(
                new Fact.ExchangeDeleted(name), exchange.definition().durable());
    }

    void bind(Binding binding, Holder asker) {
        Exchange exchange = lookup.exchange(binding.exchange());
        lookup.queue(binding.queue(), asker);
        if (!exchange.understands(binding)) {
            throw new Refusal(
                    Reason.INVALID, "Invalid x-match field value; expected all, any, all-with-x, or any-with-x");
        }
        if (!exchange.bindings().contains(binding)) {
            ledger.recordTopology(new Fact.Bound(binding), state.stores(binding));
        }
    }

    void unbind(Binding binding, Holder asker) {
        lookup.refuseDefaultExchange(binding.exchange());
        Exchange exchange = state.exchange(binding.exchange());
        if (exchange != null && exchange.bindings().contains(binding)) {
            lookup.queue(binding.queue(), asker);
            ledger.recordTopology(new Fact.Unbound(binding), state.stores(binding));
            lostBinding(binding.exchange());
        }
    }

    void lostBinding(String name) {
        Exchange exchange = state.exchange(name);
        if (exchange != null
                && exchange.definition().autoDelete()
                && exchange.bindings().isEmpty()) {
            delete(name, false);
        }
    }
}

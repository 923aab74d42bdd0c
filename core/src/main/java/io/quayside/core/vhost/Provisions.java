package io.quayside.core.vhost;

import io.quayside.core.queue.Queue;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicInterest;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides on what JMS applications expect to be made for them: destinations, temporary ones, and subscriptions. */
record Provisions(Namespace names, Ledger ledger, Lookup lookup, Lines lines, Exchanges exchanges, Queues queues) {
    void provide(Resource resource, Holder asker) {
        if (names.has(resource)) {
            return;
        } else if (resource.isReserved()) {
            throw lookup.missing(resource);
        } else if (resource.isQueue()) {
            queues.declare(QueueDefinition.durable(resource.name(), Door.JMS, Map.of()), asker);
        } else {
            names.requireRoom();
            exchanges.create(ExchangeDefinition.durable(resource.name(), ExchangeType.UNDECIDED));
        }
    }

    void makeTemporary(Resource resource, Holder owner) {
        if (names.has(resource)) {
            throw new Refusal(Refusal.Reason.LOCKED, lookup.describe(resource) + " exists already");
        } else if (resource.isQueue()) {
            queues.create(new QueueDefinition(resource.name(), Door.JMS, false, true, false, Map.of()), owner);
        } else {
            names.requireRoom();
            exchanges.create(
                    new ExchangeDefinition(resource.name(), ExchangeType.TOPIC, false, false, false, Map.of()));
        }
        owner.temporaries.add(resource);
    }

    void dropTemporaries(Holder owner) {
        for (Resource resource : owner.temporaries) {
            if (resource.isQueue()) {
                Optional.ofNullable(names.queue(resource.name())).ifPresent(queues::delete);
            } else {
                Optional.ofNullable(names.exchange(resource.name())).ifPresent(exchanges::remove);
            }
        }
        owner.temporaries.clear();
    }

    /** As JMS says, a subscription that is asked for on other terms starts afresh, unless it is in use. */
    void subscribe(Request.JoinTopic request, Holder asker) {
        QueueDefinition wanted = request.queue();
        Binding binding = request.binding();
        Declarations.check(wanted, lookup.describe(wanted.resource()));
        Declarations.check(binding, lookup.exchange(binding.exchange()));
        List<Binding> replaced = List.of();
        if (names.has(wanted.resource())) {
            Queue existing = lookup.queue(wanted.name(), asker);
            if (!TopicInterest.of(existing.definition()).equals(TopicInterest.of(wanted))) {
                requireReplaceable(existing, wanted);
                replaced = queues.deleteAlone(existing);
            }
        }
        if (!names.has(wanted.resource())) {
            queues.create(wanted, asker);
        }
        exchanges.bind(binding, asker);
        exchanges.deleteIfAbandoned(replaced);
    }

    private void requireReplaceable(Queue existing, QueueDefinition wanted) {
        String objection = null;
        if (TopicInterest.of(existing.definition()).isEmpty()) {
            objection = " exists, and is no subscription";
        } else if (existing.definition().flag(QueueSetting.SHARED) != wanted.flag(QueueSetting.SHARED)) {
            objection = " is a subscription that is " + (wanted.flag(QueueSetting.SHARED) ? "not shared" : "shared");
        } else if (!lines.of(existing).subscriptions.isEmpty()) {
            objection = " is a subscription in use with another topic or selector";
        }
        if (objection != null) {
            throw new Refusal(Refusal.Reason.CONFLICT, lookup.describe(existing) + objection);
        }
    }
}

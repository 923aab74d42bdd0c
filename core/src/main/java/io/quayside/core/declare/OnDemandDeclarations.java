package io.quayside.core.declare;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicConsumerSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Creates the queues and exchanges that clients use without declaring them: destinations, temporary destinations, and
 * the queues of topic consumers.
 */
public record OnDemandDeclarations(
        TopologyState topology,
        FactRecorder recorder,
        ResourceLookup lookup,
        ConsumerRegistry registry,
        ExchangeManager exchanges,
        QueueManager queues) {
    public void ensureExists(Resource resource, SessionState session) {
        if (lookup.existsAnywhere(resource)) {
            return;
        } else if (resource.isReserved()) {
            throw lookup.missing(resource);
        } else if (resource.isQueue()) {
            queues.declare(QueueDefinition.durable(resource.name(), QueuePreset.ON_DEMAND, Map.of()), session);
        } else {
            topology.memory().admit(resource, session.connection.principal);
            exchanges.create(ExchangeDefinition.durable(resource.name(), ExchangeType.UNDECIDED));
        }
    }

    public void createTemporary(Resource resource, SessionState owner) {
        if (topology.has(resource)) {
            throw new Refusal(Refusal.Reason.LOCKED, lookup.describe(resource) + " exists already");
        } else if (resource.isQueue()) {
            queues.create(
                    new QueueDefinition(resource.name(), QueuePreset.ON_DEMAND, false, true, false, Map.of()), owner);
        } else {
            topology.memory().admit(resource, owner.connection.principal);
            exchanges.create(
                    new ExchangeDefinition(resource.name(), ExchangeType.TOPIC, false, false, false, Map.of()));
        }
        owner.temporaries.add(resource);
    }

    public void deleteTemporaries(SessionState owner) {
        for (Resource resource : owner.temporaries) {
            if (resource.isQueue()) {
                Optional.ofNullable(topology.queue(resource.name())).ifPresent(queues::delete);
            } else {
                Optional.ofNullable(topology.exchange(resource.name())).ifPresent(exchanges::remove);
            }
        }
        owner.temporaries.clear();
    }

    /** As JMS specifies, a subscription starts afresh if its topic or selector has changed, unless it is in use. */
    public void subscribe(Request.ConsumeTopic request, SessionState session) {
        QueueDefinition wanted = request.queue();
        Binding binding = request.binding();
        DeclarationRules.check(wanted, lookup.describe(wanted.resource()));
        DeclarationRules.check(binding, lookup.exchange(binding.exchange()));
        List<Binding> replaced = List.of();
        if (topology.has(wanted.resource())) {
            Queue existing = lookup.queue(wanted.name(), session);
            if (!TopicConsumerSettings.of(existing.definition()).equals(TopicConsumerSettings.of(wanted))) {
                requireReplaceable(existing, wanted);
                replaced = queues.deleteKeepingExchanges(existing);
            }
        }
        if (!topology.has(wanted.resource())) {
            queues.create(wanted, session);
        }
        exchanges.bind(binding, session);
        exchanges.autoDeleteUnused(replaced);
    }

    private void requireReplaceable(Queue existing, QueueDefinition wanted) {
        String objection = null;
        if (TopicConsumerSettings.of(existing.definition()).isEmpty()) {
            objection = " exists, and is no subscription";
        } else if (existing.definition().flag(QueueSetting.SHARED) != wanted.flag(QueueSetting.SHARED)) {
            objection = " is a subscription that is " + (wanted.flag(QueueSetting.SHARED) ? "not shared" : "shared");
        } else if (!registry.of(existing).pushConsumers.isEmpty()) {
            objection = " is a subscription in use with another topic or selector";
        }
        if (objection != null) {
            throw new Refusal(Refusal.Reason.CONFLICT, lookup.describe(existing) + objection);
        }
    }
}

package io.quayside.core.declare;

import io.quayside.core.api.Refusal;
import io.quayside.core.fact.Fact;
import io.quayside.core.message.MessageReader;
import io.quayside.core.routing.Exchange;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.core.topology.Topology;
import io.quayside.core.topology.UnsupportedArguments;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checks a whole topology, and declares it. It replaces policies, and never changes anything else that exists. */
public record TopologyImporter(
        TopologyState topology,
        FactRecorder recorder,
        ResourceLookup lookup,
        MessageReader reader,
        ExchangeManager exchanges,
        QueueManager queues,
        SubscriptionManager subscriptions,
        PolicyApplier policies) {
    public List<String> check(Topology imported) {
        List<String> mistakes = new ArrayList<>();
        Map<String, Exchange> newExchanges = new HashMap<>();
        Set<Resource> declared = new HashSet<>();
        for (Policy policy : imported.policies()) {
            attempt(
                    policy.id().describeIn(lookup.vhost()),
                    mistakes,
                    () -> DeclarationRules.check(policy, topology.policies()));
        }
        for (ExchangeDefinition exchange : imported.exchanges()) {
            String described = lookup.describe(exchange.resource());
            declared.add(exchange.resource());
            attempt(described, mistakes, () -> {
                DeclarationRules.check(exchange, described);
                newExchanges.put(exchange.name(), new Exchange(exchange, reader));
            });
        }
        for (QueueDefinition queue : imported.queues()) {
            String described = lookup.describe(queue.resource());
            declared.add(queue.resource());
            attempt(described, mistakes, () -> DeclarationRules.check(queue, described));
        }
        for (Binding binding : imported.bindings()) {
            attempt(binding.describeIn(lookup.vhost()), mistakes, () -> {
                for (Resource end : List.of(binding.source(), binding.destination())) {
                    // No export lists the reserved exchanges, such as those of RabbitMQ's plugins.
                    if (!imported.allowsDanglingBindings()
                            && !end.isReserved()
                            && !declared.contains(end)
                            && !topology.has(end)) {
                        throw new Refusal(Refusal.Reason.NOT_FOUND, "there is no " + end);
                    }
                }
                Optional.ofNullable(topology.exchange(binding.exchange()))
                        .or(() -> Optional.ofNullable(newExchanges.get(binding.exchange())))
                        .ifPresent(source -> DeclarationRules.check(binding, source));
            });
        }
        for (TopicSubscription subscription : imported.subscriptions()) {
            Resource topic = Resource.exchange(subscription.exchange());
            if (!declared.contains(topic) && !topology.has(topic)) {
                mistakes.add(describe(subscription) + ": there is no " + topic);
            }
        }
        return mistakes;
    }

    private String describe(TopicSubscription subscription) {
        return "the subscription of " + subscription.destination() + " to "
                + lookup.describe(Resource.exchange(subscription.exchange()));
    }

    /** Returns the items that it left out, and why. */
    public List<String> declare(Topology imported, SessionState session) {
        List<String> leftOut = new ArrayList<>();
        String queueType = imported.defaultQueueType();
        if (queueType != null && !queueType.equals(topology.defaultQueueType())) {
            recorder.recordTopology(new Fact.DefaultQueueTypeSet(queueType), true);
        }
        if (imported.label() != null && !imported.label().equals(topology.label())) {
            recorder.recordTopology(new Fact.LabelSet(imported.label()), true);
        }
        for (Policy policy : imported.policies()) {
            policies.record(policy);
            String described = policy.id().describeIn(lookup.vhost());
            topology.policies()
                    .unsupportedKeys(policy)
                    .forEach(key -> leftOut.add("the key '" + key + "' of " + described + ": it is not supported"));
        }
        for (ExchangeDefinition exchange : imported.exchanges()) {
            attempt(lookup.describe(exchange.resource()), leftOut, () -> exchanges.declare(exchange, session));
        }
        // A stream comes before the queues that read it.
        for (QueueDefinition queue : imported.queues().stream()
                .sorted(Comparator.comparing(each -> each.stated(QueueSetting.STREAM_SOURCE) != null))
                .toList()) {
            String described = lookup.describe(queue.resource());
            UnsupportedArguments.in(queue)
                    .forEach((name, why) -> leftOut.add("the argument '" + name + "' of " + described + ": " + why));
            attempt(described, leftOut, () -> queues.declare(UnsupportedArguments.removedFrom(queue), session));
        }
        for (Binding binding : imported.bindings()) {
            attempt(binding.describeIn(lookup.vhost()), leftOut, () -> exchanges.bind(binding, session));
        }
        for (TopicSubscription subscription : imported.subscriptions()) {
            attempt(describe(subscription), leftOut, () -> subscribe(subscription, session));
        }
        imported.metadata()
                .forEach((resource, metadata) ->
                        attempt(lookup.describe(resource), leftOut, () -> setMetadata(resource, metadata)));
        policies.review();
        return leftOut;
    }

    private void subscribe(TopicSubscription subscription, SessionState session) {
        if (!subscription.equals(
                        lookup.exchange(subscription.exchange()).subscriptions().of(subscription.queue()))
                && !subscriptions.replace(null, subscription, session)) {
            throw new Refusal(Refusal.Reason.CONFLICT, "it exists with other attributes");
        }
        subscriptions.declareBufferIfMissing(subscription, session);
    }

    private void setMetadata(Resource resource, ResourceMetadata metadata) {
        if (!List.of(ResourceMetadata.EMPTY, metadata)
                .contains(topology.directories().metadata(resource))) {
            throw new Refusal(Refusal.Reason.CONFLICT, "it exists with another access policy, attributes or tags");
        }
        if (topology.has(resource)) {
            recorder.setMetadata(resource, metadata);
        }
    }

    private static void attempt(String described, List<String> refusals, Runnable step) {
        try {
            step.run();
        } catch (Refusal refusal) {
            refusals.add(described + ": " + refusal.text().replace(" for " + described, ""));
        }
    }
}

package io.quayside.core.state;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.ReplayOrder;
import io.quayside.core.audit.Actor;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.audit.AuditTrail;
import io.quayside.core.audit.Backpressure;
import io.quayside.core.fact.Fact;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.TopicSubscription;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Records each change of a vhost's topology in the audit trail. It reads the facts, so it sees a change whichever request or
 * timer made it.
 *
 * <p>Exclusive and auto-delete queues and their bindings are left out, because clients make them all the time. Purging an
 * auto-delete queue is still recorded, and so is deleting one that holds messages.
 */
public final class TopologyAuditor {
    private final String vhost;
    private final TopologyState topology;
    private final AuditTrail trail;
    private Actor actor = Actor.SERVER;
    private long recordedCount;

    public TopologyAuditor(String vhost, TopologyState topology, AuditTrail trail) {
        this.vhost = vhost;
        this.topology = topology;
        this.trail = trail;
    }

    /** Attributes the changes that {@code work} makes to {@code requester}, in place of the server. */
    public void runAs(Actor requester, Runnable work) {
        actor = requester;
        try {
            work.run();
        } finally {
            actor = Actor.SERVER;
        }
    }

    /** How many changes have been recorded so far. */
    public long recordedCount() {
        return recordedCount;
    }

    public Backpressure backpressure() {
        return trail.backpressure();
    }

    public void recordRefusal(Actor requester, String request, String reason) {
        trail.recordRefusal(requester, AuditAction.refusedRequest(vhost, request), reason);
    }

    public void recordPurge(Queue queue, long messages) {
        if (!queue.definition().isHidden() && !queue.definition().exclusive()) {
            record(queue("queue.purged", queue.definition()).with("messages", messages));
        }
    }

    public void recordRedrive(String key, Queue source, String destination) {
        record(queue(key, source.definition()).with("destination", destination));
    }

    public void recordSeek(Queue queue, long offset) {
        record(queue("queue.position.set", queue.definition()).with("offset", offset));
    }

    public void recordReplay(String key, ReplayOrder order) {
        record(action(key)
                .with("name", order.source().name())
                .with("destination", order.destination())
                .with("since", Instant.ofEpochMilli(order.since()).toString()));
    }

    /** The fact must not have been applied yet. */
    void inspect(Fact fact) {
        if (fact instanceof Fact.QueueDeclared declared) {
            recordDeclaration(topology.queue(declared.queueId()), declared.definition());
        } else if (fact instanceof Fact.QueueDeleted deleted) {
            recordDeletion(topology.requireKnown(deleted.queueId()));
        } else if (fact instanceof Fact.QueueRetired retired) {
            recordDeletion(topology.requireKnown(retired.queueId()));
        } else if (fact instanceof Fact.ExchangeDeclared declared) {
            record(exchange(declared.definition()));
        } else if (fact instanceof Fact.ExchangeDeleted deleted) {
            recordDeletion(requireNonNull(topology.exchange(deleted.name())));
        } else if (fact instanceof Fact.Bound bound) {
            recordBinding("binding.created", bound.binding());
        } else if (fact instanceof Fact.Unbound unbound) {
            recordBinding("binding.deleted", unbound.binding());
        } else if (fact instanceof Fact.Subscribed subscribed) {
            record(subscription(subscribed.subscription()));
        } else if (fact instanceof Fact.Unsubscribed gone) {
            record(route("subscription.deleted", gone.exchange(), Resource.queue(gone.queue())));
        } else if (fact instanceof Fact.MetadataSet set) {
            record(metadata(set.resource(), set.metadata()));
        } else if (fact instanceof Fact.PolicySet set) {
            record(policy(set.policy()));
        } else if (fact instanceof Fact.PolicyCleared cleared) {
            record(action(cleared.id().kind() == Policy.Kind.OPERATOR ? "operator.policy.cleared" : "policy.cleared")
                    .with("name", cleared.id().name()));
        }
    }

    private void recordDeclaration(@Nullable Queue existing, QueueDefinition queue) {
        if (isLasting(queue)) {
            record(queue(existing == null ? "queue.created" : "queue.changed", queue)
                    .with("durable", queue.durable())
                    .with("auto_delete", queue.autoDelete())
                    .with("exclusive", queue.exclusive())
                    .with("arguments", queue.currentSettings()));
        }
    }

    private void recordDeletion(Queue queue) {
        QueueDefinition definition = queue.definition();
        if (queue.isArchive() && queue.log().count() > 0) {
            record(action("archive.deleted")
                    .with("name", queue.name())
                    .with("messages", queue.log().count()));
        }
        if (queue.isRetired() || definition.isHidden() || definition.exclusive()) {
            return;
        }
        long messages = queue.readyCount()
                + (queue.isStream() ? queue.log().count() : 0)
                + queue.leasedCount()
                + queue.count(Entry.State.DELAYED)
                + topology.backlogs().count(queue);
        topology.bindingsTo(definition.resource()).forEach(binding -> recordBinding("binding.deleted", binding));
        if (isLasting(definition) || messages > 0) {
            record(queue("queue.deleted", definition).with("messages", messages));
        }
    }

    private void recordDeletion(Exchange exchange) {
        String name = exchange.definition().name();
        Stream.concat(exchange.bindings().stream(), topology.bindingsTo(Resource.exchange(name)).stream())
                .distinct()
                .forEach(binding -> recordBinding("binding.deleted", binding));
        record(action("exchange.deleted").with("name", name));
    }

    private void recordBinding(String key, Binding binding) {
        Queue queue = binding.destination().isQueue()
                ? topology.queue(binding.destination().name())
                : null;
        if (queue == null || isLasting(queue.definition())) {
            record(route(key, binding.exchange(), binding.destination())
                    .with("routing_key", binding.key())
                    .with("arguments", binding.arguments()));
        }
    }

    private static boolean isLasting(QueueDefinition queue) {
        return !queue.isHidden() && !queue.exclusive() && !queue.autoDelete();
    }

    private AuditAction queue(String key, QueueDefinition queue) {
        return action(key).with("name", queue.name()).with("type", "rabbit_" + queue.type() + "_queue");
    }

    private AuditAction exchange(ExchangeDefinition exchange) {
        return action("exchange.created")
                .with("name", exchange.name())
                .with("type", exchange.type().label())
                .with("durable", exchange.durable())
                .with("auto_delete", exchange.autoDelete())
                .with("internal", exchange.internal())
                .with("arguments", exchange.arguments());
    }

    private AuditAction route(String key, String exchange, Resource destination) {
        return action(key)
                .with("source_name", exchange)
                .with("source_kind", "exchange")
                .with("destination_name", destination.name())
                .with("destination_kind", destination.isQueue() ? "queue" : "exchange");
    }

    /** Shows only the host of an endpoint, because the rest of its URL often holds a secret. */
    private AuditAction subscription(TopicSubscription subscription) {
        AuditAction action = route("subscription.set", subscription.exchange(), subscription.destination());
        TopicSubscription.Endpoint endpoint = subscription.endpoint();
        return endpoint == null
                ? action
                : action.with("endpoint_host", endpoint.host()).with("confirmed", endpoint.confirmed());
    }

    private AuditAction metadata(Resource resource, ResourceMetadata metadata) {
        return action(resource.isQueue() ? "queue.attributes.set" : "exchange.attributes.set")
                .with("name", resource.name())
                .with("access_policy", metadata.accessPolicy())
                .with("attributes", List.copyOf(metadata.attributes().keySet()))
                .with("tags", List.copyOf(metadata.tags().keySet()));
    }

    private AuditAction policy(Policy policy) {
        return action("policy.set")
                .with("name", policy.id().name())
                .with("operator", policy.id().kind() == Policy.Kind.OPERATOR)
                .with("pattern", policy.pattern().source())
                .with("apply-to", policy.scope().name().toLowerCase(Locale.ROOT))
                .with("priority", policy.priority())
                .with("definition", policy.definition());
    }

    private AuditAction action(String key) {
        return AuditAction.of(key).with("vhost", vhost);
    }

    private void record(AuditAction action) {
        recordedCount++;
        trail.record(actor, action);
    }
}

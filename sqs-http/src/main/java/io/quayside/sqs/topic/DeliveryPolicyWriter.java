package io.quayside.sqs.topic;

import io.quayside.core.api.MetadataChange;
import io.quayside.core.api.Request;
import io.quayside.core.topology.DirectoryEntry;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.mapping.sns.delivery.StoredDeliveryPolicies;
import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.action.ResolvedResource;
import java.util.Set;

/** Stores a subscription's delivery policy in its topic's metadata. */
final class DeliveryPolicyWriter {
    private DeliveryPolicyWriter() {}

    /**
     * A subscriber need not be allowed to configure the topic, so this skips that check. Call it only after the core
     * has accepted the caller's request on the subscription itself.
     *
     * @param policy empty to remove the policy
     */
    static void write(
            ActionCall call,
            ResolvedResource<ExchangeDefinition> topic,
            TopicSubscription subscription,
            String policy,
            Runnable next) {
        String attribute = StoredDeliveryPolicies.attributeFor(subscription.queue());
        // Unsubscribe may have deleted an auto-delete exchange, and its metadata with it.
        ResourceMetadata before = topic.account()
                .vhost()
                .exchanges()
                .findByOwnName(topic.name())
                .map(DirectoryEntry::metadata)
                .orElse(null);
        // A request that leaves the policy as it found it must not undo another request's change.
        if (before == null || topic.profile().attribute(attribute).equals(policy)) {
            next.run();
            return;
        }
        Resource resource = topic.entry().resource();
        call.askThen(
                topic.alsoGranted(Set.of(resource)),
                new Request.UpdateMetadata(
                        resource, new MetadataChange(before, before.withAttribute(attribute, policy))),
                wasCurrent -> {
                    if (wasCurrent) {
                        next.run();
                    } else {
                        write(call, topic, subscription, policy, next);
                    }
                });
    }
}

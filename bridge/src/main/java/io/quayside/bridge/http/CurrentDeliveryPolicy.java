package io.quayside.bridge.http;

import io.quayside.core.api.LocalVhost;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.mapping.sns.delivery.DeliveryPolicy;
import io.quayside.mapping.sns.delivery.StoredDeliveryPolicies;
import org.jspecify.annotations.Nullable;

/**
 * The delivery policy that governs one subscription now. A change applies to the next request, without restarting the
 * pump, which would forget how often each message has failed.
 */
public final class CurrentDeliveryPolicy {
    private final LocalVhost vhost;
    private final TopicSubscription subscription;
    private volatile @Nullable Parsed parsed;

    private record Parsed(ResourceMetadata from, DeliveryPolicy policy) {}

    public CurrentDeliveryPolicy(LocalVhost vhost, TopicSubscription subscription) {
        this.vhost = vhost;
        this.subscription = subscription;
    }

    @SuppressWarnings("ReferenceEquality") // Metadata is replaced whenever it changes, and can be large to compare.
    DeliveryPolicy get() {
        ResourceMetadata metadata = vhost.exchanges()
                .findByOwnName(subscription.exchange())
                .map(topic -> topic.metadata())
                .orElse(ResourceMetadata.EMPTY);
        Parsed known = parsed;
        if (known == null || known.from() != metadata) {
            known = new Parsed(metadata, new StoredDeliveryPolicies(metadata).governing(subscription.queue()));
            parsed = known;
        }
        return known.policy();
    }
}

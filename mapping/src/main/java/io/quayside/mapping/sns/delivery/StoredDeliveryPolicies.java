package io.quayside.mapping.sns.delivery;

import io.quayside.core.topology.ResourceMetadata;
import io.quayside.mapping.content.MalformedException;
import java.util.Map;
import java.util.TreeMap;

/**
 * The delivery policies in a topic's metadata: the topic's own, and one for each subscription that has stated one. A
 * subscription is known by the name of its queue.
 */
public record StoredDeliveryPolicies(ResourceMetadata metadata) {
    public static final String ATTRIBUTE = "DeliveryPolicy";
    public static final String EFFECTIVE_ATTRIBUTE = "EffectiveDeliveryPolicy";
    private static final String SUBSCRIPTION_PREFIX = ATTRIBUTE + ":";

    /** The name of the topic's attribute that holds a subscription's policy. */
    public static String attributeFor(String queue) {
        return SUBSCRIPTION_PREFIX + queue;
    }

    /** Empty if the subscription has no policy of its own. */
    public String ofSubscription(String queue) {
        return metadata.attribute(attributeFor(queue));
    }

    public ResourceMetadata withoutSubscriptions() {
        Map<String, String> own = new TreeMap<>(metadata.attributes());
        own.keySet().removeIf(name -> name.startsWith(SUBSCRIPTION_PREFIX));
        return new ResourceMetadata(metadata.accessPolicy(), own, metadata.tags());
    }

    /** The policy that governs a subscription. Parts that neither it nor its topic states are null. */
    public DeliveryPolicy governing(String queue) {
        TopicDeliveryPolicy topic = ofTopic();
        return topic.disablesOverrides()
                ? topic.defaults()
                : readSubscriptionPolicy(ofSubscription(queue)).orElse(topic.defaults());
    }

    public String effectiveForSubscription(String queue) {
        return SubscriptionPolicyJson.write(governing(queue).withDefaults());
    }

    public String effectiveForTopic() {
        TopicDeliveryPolicy topic = ofTopic();
        return new TopicDeliveryPolicy(topic.defaults().withDefaults(), topic.disablesOverrides())
                .toJson()
                .toString();
    }

    /** @throws MalformedException if any of the policies is not valid */
    public void validate() {
        ofTopic();
        metadata.attributes().forEach((name, value) -> {
            if (name.startsWith(SUBSCRIPTION_PREFIX)) {
                readSubscriptionPolicy(value);
            }
        });
    }

    private TopicDeliveryPolicy ofTopic() {
        return TopicDeliveryPolicy.read(metadata.attribute(ATTRIBUTE));
    }

    /** Whether the content type fits the subscription's RawMessageDelivery was checked when either was set. */
    private static DeliveryPolicy readSubscriptionPolicy(String text) {
        return SubscriptionPolicyJson.read(text, /* isRaw= */ true);
    }
}

package io.quayside.mapping.sns.delivery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.mapping.content.MalformedException;
import java.util.Map;

/**
 * A topic's DeliveryPolicy attribute, which applies to its http and https subscriptions alike.
 *
 * @param disablesOverrides whether the subscriptions' own policies are ignored
 */
public record TopicDeliveryPolicy(DeliveryPolicy defaults, boolean disablesOverrides) {
    private static final String HTTP = "http";
    private static final String RETRY = "defaultHealthyRetryPolicy";
    private static final String SICKLY_RETRY = "defaultSicklyRetryPolicy";
    private static final String THROTTLE = "defaultThrottlePolicy";
    private static final String REQUEST = "defaultRequestPolicy";
    private static final String DISABLE_OVERRIDES = "disableSubscriptionOverrides";

    /**
     * Returns the policy as SNS shows it, or an empty string for no policy. Unlike a subscription's, it gains no
     * defaults in its retry policy.
     *
     * @throws MalformedException if the policy is not valid
     */
    public static String normalize(String text) {
        PolicyMember http = httpOf(text);
        if (!http.isStated()) {
            return "";
        }
        ObjectNode json = read(http).toJson();
        if (json.path(HTTP).path(RETRY) instanceof ObjectNode retry) {
            retry.retain(http.get(RETRY).json().properties().stream()
                    .map(Map.Entry::getKey)
                    .toList());
        }
        return json.toString();
    }

    static TopicDeliveryPolicy read(String text) {
        return read(httpOf(text));
    }

    private static PolicyMember httpOf(String text) {
        return PolicyMember.root(text).objectOf(HTTP).get(HTTP);
    }

    private static TopicDeliveryPolicy read(PolicyMember http) {
        http.objectOf(RETRY, SICKLY_RETRY, THROTTLE, REQUEST, DISABLE_OVERRIDES);
        PolicyPartsJson.refuseIf(http.get(SICKLY_RETRY).isStated(), http.get(SICKLY_RETRY));
        return new TopicDeliveryPolicy(
                PolicyPartsJson.read(http.get(RETRY), http.get(THROTTLE), http.get(REQUEST), /* isRaw= */ false),
                http.get(DISABLE_OVERRIDES).flag());
    }

    ObjectNode toJson() {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        ObjectNode http = json.putObject(HTTP);
        http.set(RETRY, PolicyPartsJson.writeRetry(defaults.retry()));
        http.put(DISABLE_OVERRIDES, disablesOverrides);
        http.set(THROTTLE, PolicyPartsJson.writeThrottle(defaults.maxPerSecond()));
        http.set(REQUEST, PolicyPartsJson.writeRequest(defaults.contentType()));
        http.removeIf(JsonNode::isNull);
        return json;
    }
}

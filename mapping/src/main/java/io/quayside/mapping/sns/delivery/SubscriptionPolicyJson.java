package io.quayside.mapping.sns.delivery;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.mapping.content.MalformedException;

/** Reads and writes a subscription's DeliveryPolicy attribute. */
public final class SubscriptionPolicyJson {
    private static final String RETRY = "healthyRetryPolicy";
    private static final String SICKLY_RETRY = "sicklyRetryPolicy";
    private static final String THROTTLE = "throttlePolicy";
    private static final String REQUEST = "requestPolicy";
    private static final String GUARANTEED = "guaranteed";

    private SubscriptionPolicyJson() {}

    /**
     * Returns the policy as SNS shows it, or an empty string for no policy.
     *
     * @throws MalformedException if the policy is not valid for a subscription with this RawMessageDelivery
     */
    public static String normalize(String text, boolean isRaw) {
        return text.isEmpty() ? "" : write(read(text, isRaw));
    }

    static DeliveryPolicy read(String text, boolean isRaw) {
        PolicyMember json = PolicyMember.root(text).objectOf(RETRY, SICKLY_RETRY, THROTTLE, REQUEST, GUARANTEED);
        PolicyPartsJson.refuseIf(json.get(SICKLY_RETRY).isStated(), json.get(SICKLY_RETRY));
        PolicyPartsJson.refuseIf(json.get(GUARANTEED).flag(), json.get(GUARANTEED));
        return PolicyPartsJson.read(json.get(RETRY), json.get(THROTTLE), json.get(REQUEST), isRaw);
    }

    static String write(DeliveryPolicy policy) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.set(RETRY, PolicyPartsJson.writeRetry(policy.retry()));
        json.putNull(SICKLY_RETRY);
        json.set(THROTTLE, PolicyPartsJson.writeThrottle(policy.maxPerSecond()));
        json.set(REQUEST, PolicyPartsJson.writeRequest(policy.contentType()));
        return json.put(GUARANTEED, false).toString();
    }
}

package io.quayside.mapping.sns.delivery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads and writes the three parts that a topic's and a subscription's delivery policy have under different names. */
final class PolicyPartsJson {
    private static final String MIN_DELAY = "minDelayTarget";
    private static final String MAX_DELAY = "maxDelayTarget";
    private static final String RETRIES = "numRetries";
    private static final String NO_DELAY_RETRIES = "numNoDelayRetries";
    private static final String MIN_DELAY_RETRIES = "numMinDelayRetries";
    private static final String MAX_DELAY_RETRIES = "numMaxDelayRetries";
    private static final String BACKOFF = "backoffFunction";
    private static final String MAX_PER_SECOND = "maxReceivesPerSecond";
    private static final String CONTENT_TYPE = "headerContentType";

    private static final int MAX_RETRIES = 100;
    private static final int MAX_TOTAL_SECONDS = 3600;
    private static final List<String> ENVELOPE_TYPES = List.of("application/json", "text/plain");
    private static final List<String> RAW_ONLY_TYPES = List.of(
            "text/css",
            "text/csv",
            "text/html",
            "text/xml",
            "application/atom+xml",
            "application/octet-stream",
            "application/soap+xml",
            "application/x-www-form-urlencoded",
            "application/xhtml+xml",
            "application/xml");
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private PolicyPartsJson() {}

    /** @param isRaw whether the policy applies only to messages without an envelope */
    static DeliveryPolicy read(PolicyMember retry, PolicyMember throttle, PolicyMember request, boolean isRaw) {
        PolicyMember rate = throttle.objectOf(MAX_PER_SECOND).get(MAX_PER_SECOND);
        PolicyMember type = request.objectOf(CONTENT_TYPE).get(CONTENT_TYPE);
        return new DeliveryPolicy(
                retry.isStated() ? readRetry(retry) : null,
                rate.isStated() ? rate.integer(1, Integer.MAX_VALUE) : null,
                type.isStated() ? readContentType(type, isRaw) : null);
    }

    /** SNS still shows some retired members, so clients send them back, but only without a value. */
    static void refuseIf(boolean hasValue, PolicyMember retired) {
        if (hasValue) {
            throw retired.invalid("is not supported");
        }
    }

    private static RetryPolicy readRetry(PolicyMember json) {
        json.objectOf(MIN_DELAY, MAX_DELAY, RETRIES, NO_DELAY_RETRIES, MIN_DELAY_RETRIES, MAX_DELAY_RETRIES, BACKOFF);
        int retries = json.get(RETRIES).integer(0, MAX_RETRIES);
        int minDelay = json.get(MIN_DELAY).integer(1, MAX_TOTAL_SECONDS);
        RetryPolicy retry = new RetryPolicy(
                minDelay,
                json.get(MAX_DELAY).integer(minDelay, MAX_TOTAL_SECONDS),
                retries,
                readPhase(json.get(NO_DELAY_RETRIES)),
                readPhase(json.get(MIN_DELAY_RETRIES)),
                readPhase(json.get(MAX_DELAY_RETRIES)),
                readBackoff(json.get(BACKOFF)));
        int inPhases = retry.noDelayRetries() + retry.minDelayRetries() + retry.maxDelayRetries();
        if (retries < inPhases) {
            throw json.get(RETRIES).invalid("must be at least the " + inPhases + " retries of its phases");
        }
        if (retry.delays().stream().mapToLong(Duration::toSeconds).sum() > MAX_TOTAL_SECONDS) {
            throw json.invalid(
                    "is too long. Total policy retry time cannot be greater than " + MAX_TOTAL_SECONDS + " seconds");
        }
        return retry;
    }

    private static int readPhase(PolicyMember count) {
        return count.isStated() ? count.integer(0, MAX_RETRIES) : 0;
    }

    private static BackoffFunction readBackoff(PolicyMember name) {
        return !name.isStated()
                ? BackoffFunction.LINEAR
                : Arrays.stream(BackoffFunction.values())
                        .filter(function -> function.jsonName().equalsIgnoreCase(name.text()))
                        .findFirst()
                        .orElseThrow(() -> name.invalid("must be linear, arithmetic, geometric or exponential"));
    }

    /** Bodies are always UTF-8, so no other charset may be named. */
    private static String readContentType(PolicyMember type, boolean isRaw) {
        String bare = type.text().toLowerCase(Locale.ROOT).replaceFirst("; ?charset=utf-8\\z", "");
        if (ENVELOPE_TYPES.contains(bare) || (isRaw && RAW_ONLY_TYPES.contains(bare))) {
            return type.text();
        }
        throw type.invalid("must be " + String.join(" or ", ENVELOPE_TYPES)
                + ", or in a subscription with RawMessageDelivery one of " + String.join(", ", RAW_ONLY_TYPES));
    }

    static JsonNode writeRetry(@Nullable RetryPolicy retry) {
        return retry == null
                ? NODES.nullNode()
                : NODES.objectNode()
                        .put(MIN_DELAY, retry.minDelaySeconds())
                        .put(MAX_DELAY, retry.maxDelaySeconds())
                        .put(RETRIES, retry.retries())
                        .put(MAX_DELAY_RETRIES, retry.maxDelayRetries())
                        .put(NO_DELAY_RETRIES, retry.noDelayRetries())
                        .put(MIN_DELAY_RETRIES, retry.minDelayRetries())
                        .put(BACKOFF, retry.backoff().jsonName());
    }

    static JsonNode writeThrottle(@Nullable Integer maxPerSecond) {
        return maxPerSecond == null ? NODES.nullNode() : NODES.objectNode().put(MAX_PER_SECOND, maxPerSecond);
    }

    static JsonNode writeRequest(@Nullable String contentType) {
        return contentType == null ? NODES.nullNode() : NODES.objectNode().put(CONTENT_TYPE, contentType);
    }
}

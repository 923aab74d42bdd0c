package io.quayside.mapping.sns.delivery;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/** How messages are POSTed to an endpoint. A part is null if the policy does not state it. */
public record DeliveryPolicy(
        @Nullable RetryPolicy retry,
        @Nullable Integer maxPerSecond,
        @Nullable String contentType) {
    private static final String DEFAULT_CONTENT_TYPE = "text/plain; charset=UTF-8";

    public RetryPolicy retryOrDefault() {
        return requireNonNullElse(retry, RetryPolicy.DEFAULT);
    }

    public String contentTypeOrDefault() {
        return requireNonNullElse(contentType, DEFAULT_CONTENT_TYPE);
    }

    DeliveryPolicy withDefaults() {
        return new DeliveryPolicy(retryOrDefault(), maxPerSecond, contentTypeOrDefault());
    }

    /** Takes each part that this policy does not state from the other. */
    DeliveryPolicy orElse(DeliveryPolicy other) {
        return new DeliveryPolicy(
                retry != null ? retry : other.retry,
                maxPerSecond != null ? maxPerSecond : other.maxPerSecond,
                contentType != null ? contentType : other.contentType);
    }
}

package io.quayside.sqs.call;

import io.quayside.core.Broker;
import io.quayside.sqs.api.Service;
import io.quayside.sqs.policy.AccessPolicy;
import java.net.URI;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** What all of the door's connections share. */
public final class Site {
    public final Broker broker;
    public final Webhooks webhooks;
    final Options options;

    /** By their text, for as long as a queue or a topic has it. */
    private final Map<String, AccessPolicy> policies = Collections.synchronizedMap(new WeakHashMap<>());

    /**
     * @param publicUrl what queue URLs start with, or null for the scheme and host of each request
     * @param isEncrypted whether the operator has declared that the data directory's volume is
     */
    public record Options(String region, @Nullable URI publicUrl, boolean isEncrypted) {}

    public Site(Broker broker, Webhooks webhooks, Options options) {
        this.webhooks = webhooks;
        this.broker = broker;
        this.options = options;
    }

    AccessPolicy policy(String stored, Service service) {
        return policies.computeIfAbsent(stored, text -> AccessPolicy.parse(text, service));
    }
}

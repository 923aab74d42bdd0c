package io.quayside.sqs.action;

import io.quayside.core.Broker;
import io.quayside.identity.oauth.WebIdentityTokens;
import io.quayside.identity.role.RoleSessionTokens;
import io.quayside.net.TrustedProxies;
import io.quayside.sqs.api.AwsService;
import io.quayside.sqs.policy.AccessPolicy;
import java.net.URI;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** The state that all SQS and SNS connections share. */
public final class SqsContext {
    public final Broker broker;
    public final HttpSubscriptions httpSubscriptions;
    public final WebIdentityTokens webIdentities;
    public final RoleSessionTokens roleTokens;
    public final Options options;

    /** Parsed policies by their text. An entry lasts as long as a queue or a topic holds that text. */
    private final Map<String, AccessPolicy> policies = Collections.synchronizedMap(new WeakHashMap<>());

    /**
     * @param publicUrl the start of queue URLs, or null to use each request's scheme and host
     * @param isEncrypted true if the operator has declared the data directory's volume to be encrypted
     */
    public record Options(String region, @Nullable URI publicUrl, boolean isEncrypted, TrustedProxies proxies) {}

    public SqsContext(
            Broker broker, HttpSubscriptions httpSubscriptions, WebIdentityTokens webIdentities, Options options) {
        this.webIdentities = webIdentities;
        this.roleTokens = new RoleSessionTokens(broker.secret(), broker.id());
        this.httpSubscriptions = httpSubscriptions;
        this.broker = broker;
        this.options = options;
    }

    AccessPolicy policy(String stored, AwsService service) {
        return policies.computeIfAbsent(stored, text -> AccessPolicy.parse(text, service));
    }
}

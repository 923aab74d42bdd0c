package io.quayside.sqs.action;

import io.quayside.core.Broker;
import io.quayside.core.access.Catalog;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.Session;
import io.quayside.core.binary.Hmac;
import io.quayside.net.HttpRequestSource;
import io.quayside.sqs.api.Arn;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.policy.IamUser;
import io.quayside.sqs.signature.RequestSigner;
import java.net.URI;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The sender of a request, and the connection's sessions in the core.
 *
 * @param host the host and port at which the client reached the server
 * @param path the request's path, which may name a queue
 * @param traceHeader the request's X-Amzn-Trace-Id
 * @param handleKey signs receipt handles
 * @param loop the connection's event loop
 */
public record RequestContext(
        SqsContext sqsContext,
        RequestSigner signer,
        HttpRequestSource source,
        String host,
        String path,
        @Nullable String traceHeader,
        Hmac handleKey,
        Executor loop,
        Function<LocalVhost, Session> sessions) {
    /** The account of the access key, which applies when a request names no account. */
    public AwsAccount defaultAccount() {
        return served(ownAccount());
    }

    public String defaultAccountId() {
        return ownAccount().id();
    }

    private Catalog.Account ownAccount() {
        return Optional.ofNullable(
                        sqsContext.broker.catalog().accounts().get(signer.key().vhost()))
                .orElseThrow(
                        () -> new AwsException(AwsError.UNAVAILABLE, "The vhost of this access key has been deleted."));
    }

    public Optional<AwsAccount> account(String id) {
        return sqsContext.broker.authenticator().accountWithId(id).map(this::served);
    }

    private AwsAccount served(Catalog.Account known) {
        return new AwsAccount(
                known.id(),
                sqsContext
                        .broker
                        .localVhost(known.vhost())
                        .orElseThrow(() -> sqsContext
                                .broker
                                .damageOf(known.vhost())
                                .map(damage -> new AwsException(AwsError.UNAVAILABLE, damage.summary()))
                                .orElseGet(() -> AwsException.servedElsewhere(known.vhost()))));
    }

    public IamUser identity() {
        return new IamUser(defaultAccountId(), signer.user().name(), signer.session());
    }

    public Broker broker() {
        return sqsContext.broker;
    }

    public String region() {
        return sqsContext.options.region();
    }

    /** The ARN in the region of {@code written}, or in the server's region if that is empty. */
    public String inRegionOf(String written, Arn arn) {
        return arn.inRegionOf(written, region());
    }

    public String serverUrl() {
        URI stated = sqsContext.options.publicUrl();
        return stated == null
                ? (source.isSecure() ? "https://" : "http://") + host
                : stated.toString().replaceFirst("/$", "");
    }

    public boolean isStorageEncrypted() {
        return sqsContext.options.isEncrypted();
    }
}

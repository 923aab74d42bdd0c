package io.quayside.sqs;

import static io.quayside.sqs.api.AwsHeaders.TARGET;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.util.NetUtil;
import io.quayside.core.Broker;
import io.quayside.core.access.User;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.Session;
import io.quayside.core.audit.Actor;
import io.quayside.core.binary.Hmac;
import io.quayside.mapping.Protocols;
import io.quayside.mapping.sns.SnsEnvelopeWriter;
import io.quayside.mapping.sqs.SqsRules;
import io.quayside.net.ClientOrigin;
import io.quayside.net.ConnectionPermit;
import io.quayside.net.HttpRequestSource;
import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.action.RequestContext;
import io.quayside.sqs.action.SqsContext;
import io.quayside.sqs.api.ActionParameters;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsHeaders;
import io.quayside.sqs.api.AwsService;
import io.quayside.sqs.protocol.AwsProtocol;
import io.quayside.sqs.protocol.AwsResponses;
import io.quayside.sqs.protocol.FormDecoder;
import io.quayside.sqs.protocol.JsonProtocol;
import io.quayside.sqs.protocol.QueryJsonProtocol;
import io.quayside.sqs.protocol.QueryParameters;
import io.quayside.sqs.protocol.QueryProtocol;
import io.quayside.sqs.signature.RequestSigner;
import io.quayside.sqs.signature.SignatureVerifier;
import io.quayside.sqs.sts.AssumeRoleActions;
import io.quayside.sqs.topic.HttpSubscriptionActions;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses and authenticates each request of one connection, and calls its action. */
final class SqsRequestDispatcher {

    private static final String TARGET_PREFIX = "AmazonSQS.";

    private static final String WITH_WEB_IDENTITY = "AssumeRoleWithWebIdentity";
    private static final int MAX_UNSIGNED_BYTES = 48 << 10;
    private static final Pattern KEY_ID = Pattern.compile("[A-Z0-9]{20}");

    private final SqsContext sqsContext;
    private final Channel channel;
    private final ConnectionPermit permit;
    private final SqsRequestForwarder forwarding;
    private final SignatureVerifier signatures;
    private final Hmac handleKey;
    private final BiFunction<User, LocalVhost, Session> sessions;
    private final Consumer<FullHttpResponse> respond;

    /** The protocol of the current request, as far as it is known yet. */
    private AwsProtocol protocol = QueryProtocol.UNKNOWN;

    private @Nullable ClientOrigin origin;

    SqsRequestDispatcher(
            SqsContext sqsContext,
            Channel channel,
            SqsRequestForwarder forwarding,
            BiFunction<User, LocalVhost, Session> sessions,
            Consumer<FullHttpResponse> respond) {
        this.sqsContext = sqsContext;
        this.channel = channel;
        this.permit = ConnectionPermit.of(channel);
        this.forwarding = forwarding;
        this.signatures = new SignatureVerifier(
                sqsContext.broker.authenticator(), sqsContext.roleTokens, sqsContext.broker.clock());
        this.handleKey = new Hmac(sqsContext.broker.secret());
        this.sessions = sessions;
        this.respond = respond;
    }

    void serve(HttpRequest request, byte[] body) {
        protocol = protocolOf(request);
        try {
            start(request, body);
        } catch (AwsException fault) {
            fail(fault);
        }
    }

    void refuse(HttpRequest request, AwsException why) {
        protocol = protocolOf(request);
        fail(why);
    }

    void fail(AwsException fault) {
        respond.accept(protocol.failure(fault));
    }

    private static AwsProtocol protocolOf(HttpRequest request) {
        boolean isJson = request.headers().contains(TARGET)
                || request.headers().get(HttpHeaderNames.CONTENT_TYPE, "").startsWith("application/x-amz-json");
        return isJson ? new JsonProtocol() : queryProtocol(request, AwsService.SQS, "");
    }

    private static AwsProtocol queryProtocol(HttpRequest request, AwsService service, String action) {
        return QueryJsonProtocol.CONTENT_TYPE.equalsIgnoreCase(request.headers().get(HttpHeaderNames.ACCEPT))
                ? new QueryJsonProtocol(service, action)
                : new QueryProtocol(service, action);
    }

    private void start(HttpRequest request, byte[] body) {
        if (!request.method().equals(HttpMethod.POST) && !request.method().equals(HttpMethod.GET)) {
            throw new AwsException(AwsError.NO_ACTION, "A request must be a POST or a GET.");
        }
        QueryStringDecoder uri = new QueryStringDecoder(request.uri());
        Map<String, String> query = FormDecoder.parse(uri.rawQuery());
        if (request.method().equals(HttpMethod.GET) && serveEndpoint(request, uri.rawPath(), query)) {
            return;
        }
        HttpRequestSource source = HttpRequestSource.of(origin(), request.headers(), sqsContext.options.proxies());
        if (isForWebIdentity(request, query, body)) {
            new AssumeRoleActions(
                            sqsContext, source, parseQuery(request, query, body).parameters())
                    .withWebIdentity(
                            channel.eventLoop(), answer -> respond.accept(protocol.success(answer)), this::fail);
            return;
        }
        SignatureVerifier.Verified verified = verify(request, query, body, source);

        ParsedRequest parsed =
                protocol instanceof JsonProtocol ? parseJson(request, query, body) : parseQuery(request, query, body);
        Consumer<ActionCall> action = ActionTable.named(parsed.service(), parsed.action());
        verified.requireScope(parsed.service());
        RequestSigner signer = verified.signer();
        permit.admit(signer.user().name(), signer.key().vhost()).ifPresent(why -> {
            throw new AwsException(AwsError.THROTTLED, "The " + why + ".");
        });
        RequestContext caller = new RequestContext(
                sqsContext,
                signer,
                source,
                host(request),
                uri.rawPath(),
                traceHeader(request),
                handleKey,
                channel.eventLoop(),
                vhost -> sessions.apply(signer.user(), vhost));
        ActionCall call = new ActionCall(
                caller,
                parsed.service(),
                parsed.action(),
                parsed.parameters(),
                answer -> respond.accept(protocol.success(answer)),
                fault -> {
                    if (fault.remoteVhost == null) {
                        fail(fault);
                    } else {
                        forwarding.send(fault.remoteVhost, request, body, respond, this::fail);
                    }
                });
        call.attempt(() -> action.accept(call));
    }

    private SignatureVerifier.Verified verify(
            HttpRequest request, Map<String, String> query, byte[] body, HttpRequestSource source) {
        try {
            return signatures.verify(request, query, body, source.address());
        } catch (AwsException refusal) {
            SignatureVerifier.claimedKey(request, query).ifPresent(keyId -> recordRefusedLogin(keyId, source, refusal));
            throw refusal;
        }
    }

    /** An unknown key is named only if it looks like a key's id, because a client may have swapped the id and the secret. */
    private void recordRefusedLogin(String keyId, HttpRequestSource source, AwsException refusal) {
        Broker broker = sqsContext.broker;
        String claimed = broker.authenticator()
                .ownerOfKey(keyId)
                .orElse(KEY_ID.matcher(keyId).matches() ? keyId : "");
        broker.audit()
                .recordRefusedLogin(
                        Actor.of(claimed, source.client(), Protocols.SQS), String.valueOf(refusal.getMessage()));
    }

    /** That action's token is its proof, so SDKs do not sign it. No other form is parsed before its signature is checked. */
    private static boolean isForWebIdentity(HttpRequest request, Map<String, String> query, byte[] body) {
        return !request.headers().contains(HttpHeaderNames.AUTHORIZATION)
                && body.length <= MAX_UNSIGNED_BYTES
                && !request.headers().contains(TARGET)
                && (WITH_WEB_IDENTITY.equals(query.get("Action"))
                        || ("&" + new String(body, ISO_8859_1) + "&").contains("&Action=" + WITH_WEB_IDENTITY + "&"));
    }

    private ClientOrigin origin() {
        if (origin == null) {
            origin = ClientOrigin.of(channel);
        }
        return origin;
    }

    /** Serves the two unsigned URLs that HTTP subscribers are sent. Returns false for any other request. */
    private boolean serveEndpoint(HttpRequest request, String path, Map<String, String> query) {
        Optional<String> certificate = sqsContext
                .httpSubscriptions
                .certificate()
                .filter(any -> path.equals(SnsEnvelopeWriter.CERTIFICATE_PATH));
        if (certificate.isPresent()) {
            respond.accept(AwsResponses.of(
                    200,
                    "application/x-pem-file",
                    AwsResponses.newRequestId(),
                    certificate.get().getBytes(ISO_8859_1)));
        } else if ("ConfirmSubscription".equals(query.get("Action"))) {
            HttpSubscriptionActions.confirm(
                    sqsContext,
                    parseQuery(request, query, new byte[0]).parameters(),
                    channel.eventLoop(),
                    answer -> respond.accept(protocol.success(answer)),
                    this::fail);
        } else {
            return false;
        }
        return true;
    }

    private record ParsedRequest(AwsService service, String action, ActionParameters parameters) {}

    /** A presigner moves the members of the JSON body into the query string. */
    private static ParsedRequest parseJson(HttpRequest request, Map<String, String> query, byte[] body) {
        String target = request.headers().get(TARGET, "");
        if (!target.startsWith(TARGET_PREFIX)) {
            throw new AwsException(
                    AwsError.INVALID_ACTION, TARGET + " must start with " + TARGET_PREFIX + " Only SQS speaks JSON.");
        }
        return new ParsedRequest(
                AwsService.SQS,
                target.substring(TARGET_PREFIX.length()),
                body.length == 0 ? QueryParameters.of(AwsService.SQS, query) : JsonProtocol.parse(body));
    }

    private ParsedRequest parseQuery(HttpRequest request, Map<String, String> query, byte[] body) {
        Map<String, String> fields = new LinkedHashMap<>(query);
        fields.putAll(FormDecoder.parse(new String(body, ISO_8859_1)));
        String action = fields.get("Action");
        if (action == null) {
            throw new AwsException(
                    AwsError.NO_ACTION, "The request has no parameter Action, and no header " + TARGET + ".");
        }
        AwsService service = ActionTable.serviceOf(fields);
        protocol = queryProtocol(request, service, action);
        return new ParsedRequest(service, action, QueryParameters.of(service, fields));
    }

    private String host(HttpRequest request) {
        String stated = request.headers().get(HttpHeaderNames.HOST);
        return stated != null ? stated : NetUtil.toSocketAddressString(origin().local());
    }

    private static @Nullable String traceHeader(HttpRequest request) {
        String header = request.headers().get(AwsHeaders.TRACE_ID);
        return header != null && SqsRules.allowsText(header) ? header : null;
    }
}

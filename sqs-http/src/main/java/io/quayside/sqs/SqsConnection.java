package io.quayside.sqs;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.quayside.core.Broker;
import io.quayside.core.access.Principal;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Session;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.memory.MemoryClaim;
import io.quayside.core.message.Value;
import io.quayside.core.report.ConnectionInfo;
import io.quayside.core.tenant.TenantConnection;
import io.quayside.mapping.Protocols;
import io.quayside.net.ClientOrigin;
import io.quayside.net.ConnectionPermit;
import io.quayside.net.HttpConnection;
import io.quayside.sqs.action.SqsContext;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One HTTP connection to the SQS and SNS listener, and its sessions in the core. A long poll holds no thread. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and its handler is told.
final class SqsConnection extends HttpConnection implements VhostConnection.Listener {
    /** A message of 1 MiB can grow sixfold in JSON's escapes, and a batch has more around it. */
    private static final int MAX_REQUEST_BYTES = 7 << 20;

    /** This much of a body is neither charged nor timed, so ordinary requests never fail for lack of memory. */
    private static final int SMALL_BODY_BYTES = 16 << 10;

    private static final BodyLimits BODY_LIMITS =
            new BodyLimits(MAX_REQUEST_BYTES, SMALL_BODY_BYTES, Duration.ofSeconds(30), true);

    private final Broker broker;
    private final SqsRequestForwarder forwarding;
    private final SqsRequestDispatcher dispatcher;
    private final Map<SessionKey, VhostConnection> connections = new HashMap<>();
    private final Map<SessionKey, Session> sessions = new HashMap<>();
    private final List<TenantConnection> tenants = new ArrayList<>();
    private String userAgent = "";

    /** Each request on a connection may be signed by a different user. */
    private record SessionKey(String user, LocalVhost vhost) {}

    SqsConnection(Channel channel, SqsContext sqsContext, MemoryAccount requestMemory, SqsRequestForwarder forwarding) {
        // A long poll must end when its client leaves, or it would lease a message to nobody.
        super(channel, new MemoryClaim(requestMemory, SMALL_BODY_BYTES), /* readsWhileServing= */ true);
        this.forwarding = forwarding;
        this.broker = sqsContext.broker;
        this.dispatcher = new SqsRequestDispatcher(
                sqsContext,
                channel,
                forwarding,
                (user, vhost) -> session(new SessionKey(user.name(), vhost)),
                this::respond);
    }

    @Override
    protected void onHead(HttpRequest request) {
        readBody(BODY_LIMITS);
    }

    @Override
    protected void onRequest(HttpRequest request, byte[] content) {
        // From here on, the vhost's own budget covers the message.
        memory.release();
        userAgent = request.headers().get(HttpHeaderNames.USER_AGENT, "");
        dispatcher.serve(request, content);
        connections.values().forEach(VhostConnection::flush);
    }

    @Override
    protected void onBodyError(HttpRequest request, BodyError error) {
        dispatcher.refuse(
                request,
                switch (error) {
                    case TOO_LARGE ->
                        new AwsException(
                                AwsError.REQUEST_TOO_LARGE,
                                "A request must be at most " + MAX_REQUEST_BYTES + " bytes.");
                    case TOO_SLOW ->
                        new AwsException(
                                AwsError.REQUEST_TIMEOUT,
                                "A large request must arrive within "
                                        + BODY_LIMITS.timeout().toSeconds() + " seconds.");
                    case NO_MEMORY ->
                        new AwsException(
                                AwsError.THROTTLED, "Too many large requests are arriving at once. Try again.");
                });
    }

    @Override
    protected void onMalformed(HttpRequest request, String reason) {
        dispatcher.refuse(
                request, new AwsException(AwsError.MALFORMED_REQUEST, "The request is not valid HTTP: " + reason));
    }

    private Session session(SessionKey key) {
        return sessions.computeIfAbsent(key, opening -> {
            admitTenant(key);
            Principal principal =
                    broker.authenticator().principal(key.user(), key.vhost().name());
            VhostConnection connection = key.vhost().connect(principal, connectionInfo(), channel.eventLoop(), this);
            connections.put(key, connection);
            // SQS leases end at their visibility timeout, so the consumer timeout never applies.
            return connection.openSession(Session.AfterRefusal.CONTINUE, timeoutMillis -> {});
        });
    }

    /** A refused connection is closed, or an SDK's pool would keep it, and its socket, for nothing. */
    private void admitTenant(SessionKey key) {
        try {
            tenants.add(broker.tenants().connect(key.user(), key.vhost().name()));
        } catch (Refusal limitReached) {
            closeAfterResponse();
            throw new AwsException(AwsError.THROTTLED, limitReached.text());
        }
    }

    private ConnectionInfo connectionInfo() {
        return ClientOrigin.of(channel)
                .connectionInfo(
                        Protocols.SQS,
                        broker.clock().millis(),
                        Map.of("product", Value.of(userAgent)),
                        Map.of("auth_mechanism", Value.of("AWS4-HMAC-SHA256")));
    }

    @Override
    public void afterResults() {}

    @Override
    public void stopped(String reason) {
        closeAfterResponse();
        if (isServing()) {
            dispatcher.fail(new AwsException(AwsError.UNAVAILABLE, reason));
        } else {
            channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        }
    }

    @Override
    public void failed(Throwable cause) {
        fail(cause);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        for (VhostConnection connection : connections.values()) {
            connection.setWritable(channel.isWritable());
            connection.flush();
        }
        super.channelWritabilityChanged(context);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ConnectionPermit.Eviction eviction && !isServing()) {
            closeAfterResponse();
            dispatcher.fail(new AwsException(AwsError.THROTTLED, "Try again: " + eviction.reason() + "."));
        }
        super.userEventTriggered(context, event);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        connections.values().forEach(VhostConnection::close);
        tenants.forEach(TenantConnection::close);
        forwarding.close();
        super.channelInactive(context);
    }
}

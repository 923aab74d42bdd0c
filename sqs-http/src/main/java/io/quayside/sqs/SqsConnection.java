package io.quayside.sqs;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.NetUtil;
import io.netty.util.ReferenceCountUtil;
import io.quayside.core.Broker;
import io.quayside.core.access.Gatekeeper;
import io.quayside.core.access.Principal;
import io.quayside.core.vhost.Client;
import io.quayside.core.vhost.Session;
import io.quayside.core.vhost.Vhost;
import io.quayside.sqs.action.Actions;
import io.quayside.sqs.action.Caller;
import io.quayside.sqs.action.Invocation;
import io.quayside.sqs.api.QueueNames;
import io.quayside.sqs.api.SqsError;
import io.quayside.sqs.api.SqsFault;
import io.quayside.sqs.signature.SignatureCheck;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One HTTP connection. Its requests are served one at a time, and a waiting one holds no thread. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which this hears of.
final class SqsConnection extends ChannelInboundHandlerAdapter implements Client.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(SqsConnection.class);
    private static final String TARGET_PREFIX = "AmazonSQS.";

    private final Channel channel;
    private final Broker broker;
    private final QueueNames names;
    private final SignatureCheck signatures;
    private final Map<Visit, Client> clients = new HashMap<>();
    private final Map<Visit, Session> sessions = new HashMap<>();

    /** Requests that a client sent without waiting for the answer to the one before. */
    private final Deque<Object> waiting = new ArrayDeque<>();

    private boolean busy;
    private boolean keepAlive;
    private boolean serving;

    /** Each request on a connection may be signed by another user. */
    private record Visit(String user, Vhost vhost) {}

    SqsConnection(Channel channel, Broker broker, QueueNames names) {
        this.channel = channel;
        this.broker = broker;
        this.names = names;
        this.signatures = new SignatureCheck(broker.gatekeeper(), broker.clock());
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object request) {
        waiting.add(request);
        serveWaiting();
    }

    private void serveWaiting() {
        if (serving) {
            return;
        }
        serving = true;
        while (!busy && !waiting.isEmpty() && channel.isWritable()) {
            Object request = waiting.remove();
            busy = true;
            try {
                serve(request);
            } catch (SqsFault fault) {
                respond(JsonProtocol.failure(fault));
            } finally {
                ReferenceCountUtil.release(request);
            }
        }
        serving = false;
        clients.values().forEach(Client::flush);
        // Reading goes on during a long poll, or the client's leaving would go unnoticed.
        channel.config().setAutoRead(waiting.isEmpty());
    }

    private void serve(Object received) {
        if (received instanceof RequestAggregator.Oversized oversized) {
            keepAlive = oversized.keepAlive();
            throw new SqsFault(
                    SqsError.REQUEST_TOO_LARGE,
                    "A request must be at most " + RequestAggregator.MAX_REQUEST_BYTES + " bytes.");
        }
        FullHttpRequest request = (FullHttpRequest) received;
        keepAlive = request.decoderResult().isSuccess() && HttpUtil.isKeepAlive(request);
        if (request.decoderResult().isFailure()) {
            throw new SqsFault(
                    SqsError.MALFORMED_REQUEST,
                    "The request is not valid HTTP: "
                            + request.decoderResult().cause().getMessage());
        }
        byte[] body = ByteBufUtil.getBytes(request.content());
        Gatekeeper.Signer signer =
                signatures.verify(request, body, ((InetSocketAddress) channel.remoteAddress()).getAddress());
        String target = request.headers().get("X-Amz-Target", "");
        if (!target.startsWith(TARGET_PREFIX) || !request.method().equals(HttpMethod.POST)) {
            throw new SqsFault(
                    SqsError.INVALID_ACTION,
                    "Only SQS's JSON protocol is supported: a POST whose X-Amz-Target starts with " + TARGET_PREFIX);
        }
        Caller caller = new Caller(
                signer,
                broker,
                names,
                host(request),
                vhost -> session(new Visit(signer.user().name(), vhost)));
        Actions.named(target.substring(TARGET_PREFIX.length()))
                .run(new Invocation(
                        caller,
                        JsonProtocol.parse(body),
                        answer -> respond(JsonProtocol.success(answer)),
                        fault -> respond(JsonProtocol.failure(fault))));
    }

    private String host(FullHttpRequest request) {
        String stated = request.headers().get(HttpHeaderNames.HOST);
        return stated != null ? stated : NetUtil.toSocketAddressString((InetSocketAddress) channel.localAddress());
    }

    private Session session(Visit visit) {
        return sessions.computeIfAbsent(visit, opening -> {
            Principal principal =
                    broker.gatekeeper().principal(visit.user(), visit.vhost().name());
            Client client = visit.vhost().connect(principal, channel.eventLoop(), this);
            clients.put(visit, client);
            // Leases taken here have deadlines of their own, so none is ever overdue.
            return client.openSession(Session.AfterRefusal.CARRY_ON, timeoutMillis -> {});
        });
    }

    private void respond(FullHttpResponse response) {
        HttpUtil.setKeepAlive(response, keepAlive);
        if (keepAlive) {
            channel.writeAndFlush(response, channel.voidPromise());
            busy = false;
            serveWaiting();
        } else {
            channel.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
        }
    }

    @Override
    public void afterResults() {}

    @Override
    public void stopped(String reason) {
        keepAlive = false;
        if (busy) {
            respond(JsonProtocol.failure(new SqsFault(SqsError.UNAVAILABLE, reason)));
        } else {
            channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        }
    }

    @Override
    public void failed(Throwable cause) {
        close(cause);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        clients.values().forEach(client -> client.setWritable(channel.isWritable()));
        serveWaiting();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        clients.values().forEach(Client::close);
        waiting.forEach(ReferenceCountUtil::release);
        waiting.clear();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        close(cause);
    }

    private void close(Throwable cause) {
        if (!(cause instanceof IOException) && channel.isActive()) {
            LOG.error("Closing the HTTP connection from {} after an internal error", channel.remoteAddress(), cause);
        }
        channel.close();
    }
}

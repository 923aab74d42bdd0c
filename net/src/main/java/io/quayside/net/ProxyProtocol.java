package io.quayside.net;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.haproxy.HAProxyCommand;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxySSLTLV;
import io.netty.handler.codec.haproxy.HAProxyTLV;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the header of the PROXY protocol, version 1 or 2, and only then sets up the connection for its real protocol. */
@SuppressWarnings("FutureReturnValueIgnored") // There is nothing more to do if closing fails.
public final class ProxyProtocol extends SimpleChannelInboundHandler<HAProxyMessage> {
    private static final Logger LOG = LoggerFactory.getLogger(ProxyProtocol.class);

    /** Less than the ten seconds that many clients wait for a greeting, so that the log names the cause. */
    private static final int HEADER_TIMEOUT_SECONDS = 5;

    private static final int MAX_EXTENSION_BYTES = 4096;

    private final ChannelHandler protocol;

    /** Counts the time without a write, which a peer cannot extend by sending its header slowly. */
    private final IdleStateHandler timeout = new IdleStateHandler(0, HEADER_TIMEOUT_SECONDS, 0);

    private ProxyProtocol(ChannelHandler protocol) {
        this.protocol = protocol;
    }

    /** @param isExpectedFrom true for a peer that must send the header. Any other peer's header is never read */
    public static ChannelHandler before(ChannelHandler protocol, Predicate<InetAddress> isExpectedFrom) {
        return new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel channel) {
                if (channel.remoteAddress() instanceof InetSocketAddress peer
                        && isExpectedFrom.test(peer.getAddress())) {
                    ProxyProtocol reader = new ProxyProtocol(protocol);
                    channel.pipeline().addLast(reader.timeout, new HAProxyMessageDecoder(MAX_EXTENSION_BYTES), reader);
                } else {
                    channel.pipeline().addLast(new UnexpectedProxyHeaderLogger(), protocol);
                }
            }
        };
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HAProxyMessage header) {
        originOf(header, ClientOrigin.of(context.channel()))
                .ifPresent(origin -> origin.attachAsProxied(context.channel()));
        context.pipeline().remove(timeout).addLast(protocol).remove(this);
    }

    /** Empty for the proxy's own connection, such as a health check, and for a client that has no IP address. */
    private static Optional<ClientOrigin> originOf(HAProxyMessage header, ClientOrigin proxy) {
        InetAddress client =
                NetUtil.createInetAddressFromIpAddressString(requireNonNullElse(header.sourceAddress(), ""));
        if (header.command() != HAProxyCommand.PROXY || client == null) {
            return Optional.empty();
        }
        // A client on the proxy's machine is local only if that is also the server's machine.
        InetAddress peer = client.isLoopbackAddress() ? proxy.peer().getAddress() : client;
        return Optional.of(new ClientOrigin(
                new InetSocketAddress(peer, header.sourcePort()),
                proxy.local(),
                tlsVersion(header),
                Optional.empty(),
                Optional.empty()));
    }

    /** Empty unless the proxy has ended the client's TLS, and says so. */
    private static String tlsVersion(HAProxyMessage header) {
        return header.tlvs().stream()
                .flatMap(field ->
                        field instanceof HAProxySSLTLV tls && tls.isPP2ClientSSL() ? Stream.of(tls) : Stream.empty())
                .map(tls -> tls.encapsulatedTLVs().stream()
                        .filter(field -> field.type() == HAProxyTLV.Type.PP2_TYPE_SSL_VERSION)
                        .map(field -> field.content().toString(US_ASCII))
                        .findFirst()
                        .orElse("TLS"))
                .findFirst()
                .orElse("");
    }

    /** An AMQP client's first bytes are too few for the decoder to refuse, so a proxy that adds no header ends here. */
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof IdleStateEvent) {
            closeForMissingHeader(context);
        }
    }

    /** The decoder's own message is not logged, because it may quote a client's password. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException) {
            context.close();
        } else {
            closeForMissingHeader(context);
        }
    }

    private static void closeForMissingHeader(ChannelHandlerContext context) {
        if (ConnectionPermit.of(context.channel()).mayLog()) {
            LOG.info(
                    "Closing the connection from {}: it is in --proxy-protocol-from, but sent no valid PROXY header",
                    context.channel().remoteAddress());
        }
        context.close();
    }
}

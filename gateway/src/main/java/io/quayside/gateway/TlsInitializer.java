package io.quayside.gateway;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.quayside.net.ConnectionPermit;
import io.quayside.net.MemoryCost;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds TLS to a connection's pipeline, in front of the protocol's handler. */
final class TlsInitializer extends ChannelInitializer<Channel> {
    private static final Logger LOG = LoggerFactory.getLogger(TlsInitializer.class);

    private final ServerCertificates certificates;
    private final ChannelHandler protocolHandler;

    TlsInitializer(ServerCertificates certificates, ChannelHandler protocolHandler) {
        this.certificates = certificates;
        this.protocolHandler = protocolHandler;
    }

    @Override
    protected void initChannel(Channel channel) {
        ConnectionPermit.of(channel).charge(MemoryCost.TLS);
        channel.pipeline()
                .addLast(
                        certificates.context().newHandler(channel.alloc()),
                        new HandshakeFailureLogger(),
                        protocolHandler);
    }

    private static final class HandshakeFailureLogger extends ChannelInboundHandlerAdapter {
        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // There is nothing more to do if closing fails.
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (cause instanceof DecoderException && cause.getCause() instanceof SSLException failure) {
                if (ConnectionPermit.of(context.channel()).mayLog()) {
                    // Netty's own message would quote the bytes that a plain client sent, including its password.
                    LOG.info(
                            "TLS with {} failed: {}",
                            context.channel().remoteAddress(),
                            failure instanceof NotSslRecordException
                                    ? "the client does not speak it"
                                    : failure.getMessage());
                }
                context.close();
            } else {
                context.fireExceptionCaught(cause);
            }
        }
    }
}

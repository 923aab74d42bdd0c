package io.quayside.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.ProtocolDetectionState;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs that a connection starts with a PROXY header although its peer must send none. The port's own protocol then refuses
 * the bytes, but cannot say why they came.
 */
final class UnexpectedProxyHeaderLogger extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(UnexpectedProxyHeaderLogger.class);

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof ByteBuf first
                && HAProxyMessageDecoder.detectProtocol(first).state() == ProtocolDetectionState.DETECTED
                && ConnectionPermit.of(context.channel()).mayLog()) {
            LOG.info(
                    "The connection from {} starts with a PROXY header. Its address must be in --proxy-protocol-from"
                            + " and, at an HTTP port, not in --trusted-proxies",
                    context.channel().remoteAddress());
        }
        context.pipeline().remove(this);
        context.fireChannelRead(message);
    }
}

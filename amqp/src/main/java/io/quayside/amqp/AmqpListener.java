package io.quayside.amqp;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.quayside.amqp.transport.AmqpSocket;
import io.quayside.amqp.transport.ServerProperties;
import io.quayside.amqp.v091.Amqp091Connection;
import io.quayside.amqp.v10.Amqp10Connection;
import io.quayside.amqp.v10.endpoint.FrameInput;
import io.quayside.core.Broker;
import io.quayside.net.Forwarder;
import java.util.List;

/** Sets up each accepted connection for the AMQP version that its protocol header asks for. */
public final class AmqpListener extends ChannelInitializer<Channel> {
    private static final int HEADER_BYTES = 8;
    private static final long V0_9_1 = 0x414D5150_00000901L;

    /** As in RabbitMQ, a client that asks for 0-9 is served 0-9-1. */
    private static final long V0_9 = 0x414D5150_01010009L;

    private final Broker broker;
    private final Forwarder forwarder;
    private final ServerProperties serverProperties;

    public AmqpListener(Broker broker, Forwarder forwarder, String quaysideVersion) {
        this.forwarder = forwarder;
        this.broker = broker;
        this.serverProperties = new ServerProperties(quaysideVersion, broker.id());
    }

    @Override
    protected void initChannel(Channel channel) {
        AmqpSocket socket = new AmqpSocket(channel, forwarder);
        channel.pipeline().addLast(new ProtocolHeaderDecoder(socket));
    }

    private final class ProtocolHeaderDecoder extends ByteToMessageDecoder {
        private final AmqpSocket socket;

        ProtocolHeaderDecoder(AmqpSocket socket) {
            this.socket = socket;
        }

        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
            if (in.readableBytes() < HEADER_BYTES) {
                return;
            }
            long header = in.getLong(in.readerIndex());
            if (header == V0_9_1 || header == V0_9) {
                in.skipBytes(HEADER_BYTES);
                context.pipeline().replace(this, null, new Amqp091Connection(socket, broker, serverProperties));
            } else if (header == FrameInput.SASL_HEADER
                    || (header == FrameInput.AMQP_HEADER
                            && broker.authenticator().anonymousUser().isPresent())) {
                context.pipeline().replace(this, null, new Amqp10Connection(socket, broker, serverProperties));
            } else {
                // Both specifications require the server to reply with a header that it supports, and close.
                in.skipBytes(in.readableBytes());
                socket.write(Unpooled.copyLong(header == FrameInput.AMQP_HEADER ? FrameInput.SASL_HEADER : V0_9_1));
                socket.close();
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            socket.fail(cause);
        }
    }
}

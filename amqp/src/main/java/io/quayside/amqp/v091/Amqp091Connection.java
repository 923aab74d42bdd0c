package io.quayside.amqp.v091;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.quayside.amqp.transport.AmqpSocket;
import io.quayside.amqp.transport.LargeMessageReservation;
import io.quayside.amqp.transport.PublishPacer;
import io.quayside.amqp.transport.ServerProperties;
import io.quayside.amqp.transport.TokenRenewal;
import io.quayside.core.Broker;
import io.quayside.core.api.Alarm;
import io.quayside.core.api.VhostConnection;
import io.quayside.mapping.content.MalformedException;
import io.quayside.net.ConnectionPermit;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One AMQP 0-9-1 connection: its opening and closing, its heartbeats and its back-pressure. */
public final class Amqp091Connection extends ChannelInboundHandlerAdapter implements VhostConnection.Listener {

    private final AmqpSocket socket;
    private final Broker broker;
    private final ServerProperties serverProperties;
    private final FrameReader in = new FrameReader();
    private final FrameWriter out;
    private final Amqp091Handshake handshake;
    private final PublishPacer pacer;

    /** Null until connection.open-ok has been sent. */
    private @Nullable ConnectionChannels channels;

    private @Nullable TokenRenewal renewal;

    /** Set once either side has sent connection.close. From then on only close and close-ok are handled. */
    private boolean closing;

    /**
     * Set when the client publishes during an alarm. As in RabbitMQ, the connection is then not read until the alarm
     * clears, and that message waits too.
     */
    private boolean blocked;

    private @Nullable ChannelHandlerContext handlerContext;

    public Amqp091Connection(AmqpSocket socket, Broker broker, ServerProperties serverProperties) {
        this.socket = socket;
        this.broker = broker;
        this.serverProperties = serverProperties;
        this.out = new FrameWriter(socket);
        this.handshake = new Amqp091Handshake(socket, out, broker, this::fail);
        this.pacer = new PublishPacer(socket, this::readBufferedFrames);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        handlerContext = context;
        handshake.start(serverProperties);
        out.flush();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object input) {
        if (channels != null) {
            channels.beginRead();
        }
        try {
            if (in.read(
                    (ByteBuf) input,
                    () -> mustWaitToPublish() && !closing,
                    (type, channel, payload) -> handleFrame(context, type, channel, payload))) {
                socket.permit()
                        .setBufferedInput(in.bufferedBytes() + (channels == null ? 0 : channels.bufferedBytes()));
            }
        } catch (Amqp091Exception error) {
            fail(error, null);
        }
        if (channels != null) {
            channels.connection.flush();
        }
        updateReading();
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        out.flush();
    }

    private void handleFrame(ChannelHandlerContext context, int type, int channel, ByteBuf payload) {
        if (socket.isForwarding()) {
            return;
        }
        AmqpMethod method = null;
        try {
            if (type == FrameWriter.METHOD) {
                method = AmqpMethod.withId(payload.readInt());
                handleMethod(context, channel, method, new MethodReader(payload));
            } else if (type == FrameWriter.HEARTBEAT && channel != 0) {
                throw new Amqp091Exception(ReplyCode.UNEXPECTED_FRAME, "a heartbeat on channel " + channel);
            } else if (type != FrameWriter.HEARTBEAT && !closing) {
                requireOpen().handleContent(type, channel, payload);
            }
        } catch (Amqp091Exception error) {
            fail(error, method);
        } catch (IndexOutOfBoundsException e) {
            fail(new Amqp091Exception(ReplyCode.FRAME_ERROR, "a frame is shorter than its fields"), method);
        } catch (MalformedException e) {
            fail(new Amqp091Exception(ReplyCode.FRAME_ERROR, e.text()), method);
        }
    }

    private void handleMethod(ChannelHandlerContext context, int channel, AmqpMethod method, MethodReader arguments) {
        if (method == AmqpMethod.CONNECTION_CLOSE_OK && closing) {
            socket.close();
        } else if (method == AmqpMethod.CONNECTION_CLOSE) {
            closeOnRequest();
        } else if (closing) {
            return;
        } else if (channel != 0) {
            requireOpen().handleMethod(channel, method, arguments);
            if (method == AmqpMethod.BASIC_PUBLISH) {
                blockDuringAlarm();
                pacer.pauseFor(socket.tenant().reservePublish(requireOpen().readAt()));
            }
        } else if (channels == null) {
            handshake.next(method, arguments, this).ifPresent(negotiated -> onOpened(context, negotiated));
        } else if (method == AmqpMethod.CONNECTION_UPDATE_SECRET) {
            requireNonNull(renewal).renew(new String(arguments.longString(), UTF_8), this::confirmNewSecret);
        } else {
            throw new Amqp091Exception(ReplyCode.CHANNEL_ERROR, "unexpected '" + method.label() + "' on channel 0");
        }
    }

    private void confirmNewSecret() {
        if (!closing) {
            out.method(0, AmqpMethod.CONNECTION_UPDATE_SECRET_OK).end();
            out.flush();
        }
    }

    private ConnectionChannels requireOpen() {
        if (channels == null) {
            throw new Amqp091Exception(ReplyCode.CHANNEL_ERROR, "the connection is not open yet");
        }
        return channels;
    }

    private void onOpened(ChannelHandlerContext context, Amqp091Handshake.Negotiated negotiated) {
        socket.onOpened();
        in.setFrameMax(negotiated.frameMax());
        out.setFrameMax(negotiated.frameMax());
        VhostConnection connection =
                negotiated.vhost().connect(negotiated.principal(), negotiated.info(), socket.executor(), this);
        LargeMessageReservation reservation = new LargeMessageReservation(
                socket,
                connection,
                this::updateReading,
                why -> fail(new Amqp091Exception(ReplyCode.RESOURCE_ERROR, why), null));
        channels = new ConnectionChannels(broker, negotiated, connection, socket, reservation, out, this::fail);
        renewal = new TokenRenewal(
                handshake.authenticator(),
                negotiated.login(),
                negotiated.vhost().name(),
                why -> fail(new Amqp091Exception(ReplyCode.NOT_ALLOWED, why), null));
        long beatMillis = negotiated.heartbeatSeconds() * 1000L;
        context.pipeline().addFirst(new IdleStateHandler(2 * beatMillis, beatMillis / 2, 0, TimeUnit.MILLISECONDS));
    }

    /** Sends close-ok only after everything that the channels did, including acknowledgements, is durable. */
    private void closeOnRequest() {
        Runnable answer = () -> {
            disconnect();
            out.method(0, AmqpMethod.CONNECTION_CLOSE_OK).end();
            out.flush();
            socket.close();
        };
        boolean wasClosing = closing;
        closing = true;
        if (channels == null || wasClosing) {
            answer.run();
        } else {
            channels.closeAll(answer);
        }
    }

    private void fail(Amqp091Exception error, @Nullable AmqpMethod cause) {
        if (closing) {
            return;
        }
        closing = true;
        if (error.code != ReplyCode.CONNECTION_FORCED) {
            socket.logClosing(error.getMessage());
        }
        disconnect();
        if (handshake.mustCloseSilently(error)) {
            socket.close();
            return;
        }
        error.write(out.method(0, AmqpMethod.CONNECTION_CLOSE), cause);
        out.flush();
        updateReading();
        socket.closeSoon();
    }

    private void disconnect() {
        if (channels != null) {
            channels.writeConfirms();
            channels.connection.close();
            // Before the client hears of the close, so that it can connect again at once.
            socket.tenant().close();
        }
    }

    private void blockDuringAlarm() {
        Alarm alarm = requireOpen().negotiated.vhost().alarm();
        if (alarm != null && !blocked) {
            blocked = true;
            if (requireOpen().negotiated.hasClientCapability("connection.blocked")) {
                out.method(0, AmqpMethod.CONNECTION_BLOCKED)
                        .shortString(alarm.text())
                        .end();
            }
        }
    }

    @Override
    public void afterResults() {
        ConnectionChannels open = requireOpen();
        open.writeConfirms();
        if (blocked && open.negotiated.vhost().alarm() == null) {
            blocked = false;
            if (open.negotiated.hasClientCapability("connection.blocked")) {
                out.method(0, AmqpMethod.CONNECTION_UNBLOCKED).end();
            }
            readBufferedFrames();
        }
        out.flush();
        updateReading();
    }

    private boolean mustWaitToPublish() {
        return blocked || pacer.isPaused();
    }

    private void readBufferedFrames() {
        channelRead(requireNonNull(handlerContext), Unpooled.EMPTY_BUFFER);
        out.flush();
    }

    private void updateReading() {
        if (closing || channels == null) {
            socket.setReading(true, 0);
            return;
        }
        boolean hasRoom = channels.reservation.tryReserve(channels.bytesToReserve());
        socket.setReading(
                hasRoom && !mustWaitToPublish() && !channels.connection.isCongested(),
                channels.connection.unwrittenBytes());
    }

    @Override
    public void stopped(String reason) {
        fail(new Amqp091Exception(ReplyCode.CONNECTION_FORCED, reason), null);
    }

    @Override
    public void failed(Throwable cause) {
        socket.fail(cause);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channels != null) {
            channels.connection.setWritable(socket.isWritable());
        }
        updateReading();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof IdleStateEvent idle && idle.state() == IdleState.WRITER_IDLE) {
            out.heartbeat();
            out.flush();
        } else if (event instanceof IdleStateEvent && socket.isReading() && !closing) {
            fail(new Amqp091Exception(ReplyCode.CONNECTION_FORCED, "missed heartbeats from client"), null);
            socket.logClosing("it missed its heartbeats");
        } else if (event instanceof ConnectionPermit.Eviction eviction) {
            fail(new Amqp091Exception(ReplyCode.CONNECTION_FORCED, eviction.reason()), null);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        disconnect();
        out.flush();
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        in.release();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        socket.fail(cause);
    }
}

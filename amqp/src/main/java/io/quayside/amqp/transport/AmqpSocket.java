package io.quayside.amqp.transport;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.util.concurrent.Future;
import io.quayside.core.access.Identity;
import io.quayside.core.access.Login;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.core.api.Refusal;
import io.quayside.core.tenant.TenantConnection;
import io.quayside.core.tenant.TenantLedger;
import io.quayside.net.ChannelRelay;
import io.quayside.net.ClientOrigin;
import io.quayside.net.ConnectionPermit;
import io.quayside.net.Forwarder;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One AMQP client's socket: its login timeout, its read control, and forwarding. Use it only on its event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and its handler is told.
public final class AmqpSocket {
    private static final Logger LOG = LoggerFactory.getLogger(AmqpSocket.class);
    private static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

    /**
     * Stops reading a client that keeps sending requests and never reads the replies. Deliveries have their own limit.
     */
    private static final long MAX_UNSENT_REPLY_BYTES = 4 << 20;

    private final Channel channel;
    private final ConnectionPermit permit;
    private final Forwarder forwarder;
    private final Future<?> loginDeadline;

    /** Null until the connection is open on this node. */
    private @Nullable TenantConnection tenant;

    private boolean reading = true;
    private boolean paused;
    private boolean forwarding;

    /**
     * True for a forwarded client until it names its vhost, because the first node has already sent the replies up to
     * there.
     */
    private boolean discardingOutput;

    public AmqpSocket(Channel channel, Forwarder forwarder) {
        this.channel = channel;
        this.permit = ConnectionPermit.of(channel);
        this.forwarder = forwarder.forClient(channel);
        this.discardingOutput = ClientOrigin.isForwarded(channel);
        if (this.forwarder != Forwarder.NONE) {
            channel.pipeline().addLast(new HandshakeRecorder());
        }
        channel.pipeline().addLast(new ReadCoalescer(this));
        this.loginDeadline = schedule(LOGIN_TIMEOUT, () -> {
            logClosing("it did not log in within " + LOGIN_TIMEOUT.toSeconds() + " s");
            channel.close();
        });
    }

    public void logClosing(@Nullable String reason) {
        if (permit.mayLog()) {
            LOG.info("Closing {}: {}", this, reason);
        }
    }

    /** Ends the discarding of output. All replies to the login must have been written before this call. */
    public void onVhostNamed() {
        discardingOutput = false;
    }

    /** A JMS client may delay its open frame until its application first uses the connection. */
    public void cancelLoginTimeout() {
        loginDeadline.cancel(false);
    }

    public void onOpened() {
        loginDeadline.cancel(false);
        removeHandshakeRecorder();
    }

    private void removeHandshakeRecorder() {
        Optional.ofNullable(channel.pipeline().get(HandshakeRecorder.class)).ifPresent(channel.pipeline()::remove);
    }

    /**
     * Hands the connection to the node that serves the vhost, and replays the client's input so far to that node.
     *
     * @param protocolHandler removed from the pipeline at the handover. It must ignore its input until then
     * @param onFailure receives the reason if no node takes the connection
     */
    public void forward(String vhost, Identity user, ChannelHandler protocolHandler, Consumer<String> onFailure) {
        forwarding = true;
        channel.config().setAutoRead(false);
        loginDeadline.cancel(false);
        forwarder
                .open(channel.eventLoop(), vhost, Forwarder.ListenerType.AMQP, origin().loggedInAs(user))
                .whenCompleteAsync(
                        (tunnel, failure) -> {
                            if (failure != null) {
                                forwarding = false;
                                removeHandshakeRecorder();
                                onFailure.accept(String.valueOf(failure.getMessage()));
                            } else if (!channel.isActive()) {
                                tunnel.close();
                            } else {
                                channel.pipeline().remove(protocolHandler).remove(ReadCoalescer.class);
                                tunnel.writeAndFlush(channel.pipeline()
                                        .remove(HandshakeRecorder.class)
                                        .recorded());
                                ChannelRelay.join(channel, tunnel);
                            }
                        },
                        channel.eventLoop());
    }

    public boolean isForwarding() {
        return forwarding;
    }

    /** Runs {@code task} later, unless the socket closes first. */
    public void runAfter(Duration delay, Runnable task) {
        schedule(delay, task);
    }

    Future<?> schedule(Duration delay, Runnable task) {
        Future<?> scheduled = channel.eventLoop().schedule(task, delay.toMillis(), TimeUnit.MILLISECONDS);
        ChannelFutureListener cancel = closed -> scheduled.cancel(false);
        channel.closeFuture().addListener(cancel);
        return scheduled.addListener(done -> channel.closeFuture().removeListener(cancel));
    }

    public ConnectionPermit permit() {
        return permit;
    }

    /** Counts the connection against its user's and its vhost's limits. Returns an error message if one is reached. */
    public Optional<String> admitTenant(TenantLedger ledger, String user, String vhost) {
        try {
            tenant = ledger.connect(user, vhost);
        } catch (Refusal limitReached) {
            return Optional.of(limitReached.text());
        }
        channel.closeFuture().addListener(closed -> tenant().close());
        return Optional.empty();
    }

    /** {@link #admitTenant} must have succeeded. */
    public TenantConnection tenant() {
        return requireNonNull(tenant);
    }

    public Executor executor() {
        return channel.eventLoop();
    }

    public ClientOrigin origin() {
        return ClientOrigin.of(channel);
    }

    public InetAddress peer() {
        return origin().peer().getAddress();
    }

    /** Passes on the outcome of a login on this connection's thread, immediately if it is already known. */
    public void afterLogin(
            CompletableFuture<Login> outcome, Consumer<Login> onAccepted, Consumer<LoginRefusedException> onRefused) {
        Executor thread = outcome.isDone() ? Runnable::run : executor();
        outcome.handleAsync(
                        (login, failure) -> {
                            if (failure == null) {
                                onAccepted.accept(login);
                            } else {
                                onRefused.accept(LoginRefusedException.from(failure));
                            }
                            return login;
                        },
                        thread)
                .whenComplete((login, fault) -> Optional.ofNullable(fault).ifPresent(this::fail));
    }

    public ByteBuf buffer(int capacity) {
        return channel.alloc().ioBuffer(capacity);
    }

    public void write(ByteBuf bytes) {
        if (discardingOutput) {
            bytes.release();
        } else {
            channel.write(bytes, channel.voidPromise());
        }
    }

    public void flush() {
        channel.flush();
    }

    public boolean isWritable() {
        return channel.isWritable();
    }

    public boolean isReading() {
        return reading;
    }

    /** Applies back-pressure: when the server stops reading, the client's socket buffer fills and its writes block. */
    public void setReading(boolean wanted, long unwrittenDeliveryBytes) {
        reading = wanted && channel.bytesBeforeWritable() - unwrittenDeliveryBytes < MAX_UNSENT_REPLY_BYTES;
        updateAutoRead();
    }

    private void updateAutoRead() {
        if (!forwarding) {
            channel.config().setAutoRead(reading && !paused);
        }
    }

    /** Stops reading for a moment, regardless of {@link #setReading}. */
    void pauseReading(Duration moment) {
        paused = true;
        updateAutoRead();
        channel.eventLoop()
                .schedule(
                        () -> {
                            paused = false;
                            updateAutoRead();
                        },
                        moment.toNanos(),
                        TimeUnit.NANOSECONDS);
    }

    /** Closes the socket once pending output has been sent, or after a timeout. */
    public void close() {
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        closeSoon();
    }

    /** Closes the socket after a timeout, which gives the client time to read a last frame and answer it. */
    public void closeSoon() {
        runAfter(CLOSE_TIMEOUT, channel::close);
    }

    public void fail(Throwable cause) {
        if (cause instanceof IOException) {
            LOG.debug("Lost {}: {}", this, cause.toString());
        } else {
            LOG.error("Closing {} after an internal error", this, cause);
        }
        channel.close();
    }

    @Override
    public String toString() {
        return "the connection from " + origin().peer();
    }
}

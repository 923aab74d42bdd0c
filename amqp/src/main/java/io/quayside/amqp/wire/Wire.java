package io.quayside.amqp.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import io.quayside.core.message.Value;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.Visitor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.security.auth.x500.X500Principal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's socket: its time to log in, and when it is read from. For its event loop only. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which its handler hears of.
public final class Wire {
    private static final Logger LOG = LoggerFactory.getLogger(Wire.class);
    private static final Duration TIME_TO_LOG_IN = Duration.ofSeconds(10);
    private static final Duration TIME_TO_CLOSE = Duration.ofSeconds(3);

    /** Deliveries have their own bound. This one is for a client that asks and asks, and never reads. */
    private static final long MAX_UNSENT_ANSWER_BYTES = 4 << 20;

    private final Channel channel;
    private final Future<?> loginDeadline;

    private boolean reading = true;
    private boolean resting;

    public Wire(Channel channel) {
        this.channel = channel;
        this.loginDeadline = schedule(TIME_TO_LOG_IN, () -> {
            LOG.info("Closing {}: it did not log in within {} s", this, TIME_TO_LOG_IN.toSeconds());
            channel.close();
        });
    }

    public void loggedIn() {
        loginDeadline.cancel(false);
    }

    /** Runs {@code task} later, unless the socket closes first. */
    public void after(Duration delay, Runnable task) {
        schedule(delay, task);
    }

    private Future<?> schedule(Duration delay, Runnable task) {
        Future<?> scheduled = channel.eventLoop().schedule(task, delay.toMillis(), TimeUnit.MILLISECONDS);
        ChannelFutureListener cancel = closed -> scheduled.cancel(false);
        channel.closeFuture().addListener(cancel);
        return scheduled.addListener(done -> channel.closeFuture().removeListener(cancel));
    }

    public Executor executor() {
        return channel.eventLoop();
    }

    public InetAddress peer() {
        return ((InetSocketAddress) channel.remoteAddress()).getAddress();
    }

    public Visitor visitor(Protocol protocol, long now, Map<String, Value> properties, Map<String, Value> terms) {
        return new Visitor(
                protocol,
                end(channel.remoteAddress()),
                end(channel.localAddress()),
                tls().map(SSLSession::getProtocol).orElse(""),
                now,
                properties,
                terms);
    }

    private static Visitor.End end(SocketAddress address) {
        InetSocketAddress end = (InetSocketAddress) address;
        return new Visitor.End(end.getAddress(), end.getPort());
    }

    /** The subject of the client's certificate, if it has shown one that is trusted. */
    public Optional<X500Principal> certifiedName() {
        try {
            return tls().isPresent() ? Optional.of((X500Principal) tls().get().getPeerPrincipal()) : Optional.empty();
        } catch (SSLPeerUnverifiedException showedNone) {
            return Optional.empty();
        }
    }

    private Optional<SSLSession> tls() {
        return Optional.ofNullable(channel.pipeline().get(SslHandler.class))
                .map(handler -> handler.engine().getSession());
    }

    /** Hands over a result on this connection's thread: at once, if it is there already. */
    public <T> void when(CompletableFuture<T> result, Consumer<T> then) {
        if (result.isDone()) {
            then.accept(result.join());
        } else {
            result.thenAccept(value -> executor().execute(() -> then.accept(value)));
        }
    }

    public ByteBuf buffer(int capacity) {
        return channel.alloc().ioBuffer(capacity);
    }

    public void write(ByteBuf bytes) {
        channel.write(bytes, channel.voidPromise());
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

    /** Not reading fills the client's socket, which is how it is slowed. */
    public void setReading(boolean wanted, long unwrittenDeliveryBytes) {
        reading = wanted && channel.bytesBeforeWritable() - unwrittenDeliveryBytes < MAX_UNSENT_ANSWER_BYTES;
        channel.config().setAutoRead(reading && !resting);
    }

    /** Leaves the socket unread for a moment, whatever else is wanted. */
    void rest(Duration moment) {
        resting = true;
        channel.config().setAutoRead(false);
        channel.eventLoop()
                .schedule(
                        () -> {
                            resting = false;
                            channel.config().setAutoRead(reading);
                        },
                        moment.toNanos(),
                        TimeUnit.NANOSECONDS);
    }

    /** Closes once all that was written has been sent, or soon in any case. */
    public void close() {
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        closeSoon();
    }

    /** Gives the client a moment to read a last frame and answer it. */
    public void closeSoon() {
        after(TIME_TO_CLOSE, channel::close);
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
        return "the connection from " + channel.remoteAddress();
    }
}

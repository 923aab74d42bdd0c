package io.quayside.amqp.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.util.concurrent.Future;
import io.quayside.net.ConnectionPermit;
import io.quayside.net.Forwarder;
import io.quayside.net.Origin;
import io.quayside.net.Splice;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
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
    private final ConnectionPermit permit;
    private final Forwarder forwarder;
    private final Future<?> loginDeadline;

    private boolean reading = true;
    private boolean resting;
    private boolean forwarding;

    /** A forwarded client has had its answers from the node that it came to, up to where it named its vhost. */
    private boolean muted;

    public Wire(Channel channel, Forwarder forwarder) {
        this.channel = channel;
        this.permit = ConnectionPermit.of(channel);
        this.forwarder = forwarder.from(channel);
        this.muted = Origin.isForwarded(channel);
        if (this.forwarder != Forwarder.NOWHERE) {
            channel.pipeline().addLast(new Opening());
        }
        channel.pipeline().addLast(new Pacing(this));
        this.loginDeadline = schedule(TIME_TO_LOG_IN, () -> {
            LOG.info("Closing {}: it did not log in within {} s", this, TIME_TO_LOG_IN.toSeconds());
            channel.close();
        });
    }

    /** All that answers the login must have been written. */
    public void vhostNamed() {
        muted = false;
    }

    /** A JMS client may put off the rest of its opening until its application first uses it. */
    public void allowTimeToOpen() {
        loginDeadline.cancel(false);
    }

    public void loggedIn() {
        loginDeadline.cancel(false);
        forgetOpening();
    }

    private void forgetOpening() {
        Optional.ofNullable(channel.pipeline().get(Opening.class)).ifPresent(channel.pipeline()::remove);
    }

    /**
     * Has the node that serves the vhost take the connection over. It is told all that the client has sent.
     *
     * @param door is taken out of the pipeline then, and must ignore its input until then
     * @param onFailure given the reason if no node does
     */
    public void forward(String vhost, String user, ChannelHandler door, Consumer<String> onFailure) {
        forwarding = true;
        channel.config().setAutoRead(false);
        loginDeadline.cancel(false);
        forwarder
                .open(channel.eventLoop(), vhost, Forwarder.Entrance.AMQP, origin().loggedInAs(user))
                .whenCompleteAsync(
                        (tunnel, failure) -> {
                            if (failure != null) {
                                forwarding = false;
                                forgetOpening();
                                onFailure.accept(String.valueOf(failure.getMessage()));
                            } else if (!channel.isActive()) {
                                tunnel.close();
                            } else {
                                channel.pipeline().remove(door).remove(Pacing.class);
                                tunnel.writeAndFlush(
                                        channel.pipeline().remove(Opening.class).heard());
                                Splice.join(channel, tunnel);
                            }
                        },
                        channel.eventLoop());
    }

    public boolean isForwarding() {
        return forwarding;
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

    public ConnectionPermit permit() {
        return permit;
    }

    public Executor executor() {
        return channel.eventLoop();
    }

    public Origin origin() {
        return Origin.of(channel);
    }

    public InetAddress peer() {
        return origin().peer().getAddress();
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
        if (muted) {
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

    /** Not reading fills the client's socket, which is how it is slowed. */
    public void setReading(boolean wanted, long unwrittenDeliveryBytes) {
        reading = wanted && channel.bytesBeforeWritable() - unwrittenDeliveryBytes < MAX_UNSENT_ANSWER_BYTES;
        regulate();
    }

    private void regulate() {
        if (!forwarding) {
            channel.config().setAutoRead(reading && !resting);
        }
    }

    /** Leaves the socket unread for a moment, whatever else is wanted. */
    void rest(Duration moment) {
        resting = true;
        regulate();
        channel.eventLoop()
                .schedule(
                        () -> {
                            resting = false;
                            regulate();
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
        return "the connection from " + origin().peer();
    }
}

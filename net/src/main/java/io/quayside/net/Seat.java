package io.quayside.net;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.util.AttributeKey;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** One connection's place in the {@link Crowd}, and its account of the memory that it holds. For its event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // There is nothing more to do if closing fails.
public final class Seat extends ChannelDuplexHandler {
    private static final Logger LOG = LoggerFactory.getLogger(Seat.class);
    private static final AttributeKey<Seat> KEY = AttributeKey.valueOf(Seat.class, "seat");

    /** Less is not worth closing a connection for. */
    private static final long PETTY_BYTES = 4 << 10;

    /** Each door has a budget of its own for messages that are larger. */
    private static final long MAX_INPUT_BYTES = 256 << 10;

    private final Channel channel;
    private final Crowd crowd;
    private final Buffers buffers;
    private final CompletableFuture<Void> gone = new CompletableFuture<>();

    private volatile Buffers.Holding holding = Buffers.Holding.NONE;
    private @Nullable ChannelHandlerContext context;
    private long inputBytes;
    private volatile long unsentBytes;
    private boolean admitted;

    /** A door's last chance to say why. The socket closes as soon as this event has passed. */
    public record Dismissal(String reason) {}

    Seat(Channel channel, Crowd crowd, Buffers buffers) {
        this.channel = channel;
        this.crowd = crowd;
        this.buffers = buffers;
        channel.attr(KEY).set(this);
    }

    public static Seat of(Channel channel) {
        return find(channel).orElseThrow();
    }

    static Optional<Seat> find(Channel channel) {
        return Optional.ofNullable(channel.attr(KEY).get());
    }

    /** For what it takes before its client has logged in. */
    public void weigh(Weight weight) {
        crowd.weigh(this, weight);
    }

    /** To be called once its client has logged in. Returns why there is no room for it, if there is none. */
    public Optional<String> admit() {
        Optional<String> objection = admitted ? Optional.empty() : crowd.admit(this);
        admitted = objection.isEmpty();
        return objection;
    }

    /** Returns why there is no room for them, if there is none. */
    public Optional<String> take(Weight part, int count) {
        return crowd.take(this, part, count);
    }

    public void giveBack(Weight part, int count) {
        crowd.giveBack(this, part.bytes * count);
    }

    /** Says that the door has finished with some input, and how much it still keeps. Until then, all that is read counts. */
    public void keeps(long bytes) {
        inputBytes = bytes;
        // Heartbeats do not excuse a client that never reads.
        account(unsentBytes == 0);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        context = added;
        buffers.watch(this);
        channel.closeFuture().addListener(closed -> crowd.leave(this));
    }

    /** The door lets go of its buffers only now. */
    @Override
    public void handlerRemoved(ChannelHandlerContext removed) {
        buffers.forget(this);
        buffers.add(-holding.bytes());
        holding = Buffers.Holding.NONE;
        gone.complete(null);
    }

    @Override
    public void channelRead(ChannelHandlerContext reading, Object input) {
        ByteBuf bytes = (ByteBuf) input;
        try {
            if (holding.bytes() > 0 && buffers.isOverrun()) {
                dismiss(Buffers.STUCK);
                return;
            }
            inputBytes += bytes.readableBytes();
            reading.fireChannelRead(bytes.retain());
            // A few bytes that the door has kept can pin the whole buffer.
            inputBytes = Math.max(inputBytes, bytes.refCnt() > 1 ? bytes.capacity() : 0);
            account(false);
        } finally {
            bytes.release();
        }
    }

    /** Output that has to wait is given a buffer of its own size. */
    @Override
    public void write(ChannelHandlerContext writing, Object output, ChannelPromise promise) {
        if (unsentBytes > 0 && output instanceof ByteBuf bytes && bytes.readableBytes() < bytes.capacity() / 4) {
            ByteBuf snug = writing.alloc().ioBuffer(bytes.readableBytes()).writeBytes(bytes);
            bytes.release();
            writing.write(snug, promise);
        } else {
            writing.write(output, promise);
        }
    }

    @Override
    public void flush(ChannelHandlerContext flushing) {
        flushing.flush();
        measureOutput();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext changed) {
        if (channel.isWritable()) {
            measureOutput();
        }
        changed.fireChannelWritabilityChanged();
    }

    private void measureOutput() {
        ChannelOutboundBuffer unsent = channel.unsafe().outboundBuffer();
        long before = unsentBytes;
        unsentBytes = unsent == null ? 0 : unsent.totalPendingWriteBytes();
        if (unsentBytes != before) {
            account(unsentBytes < before);
        }
    }

    private void account(boolean hasGotOn) {
        long bytes = Math.min(inputBytes, MAX_INPUT_BYTES) + unsentBytes;
        Buffers.Holding before = holding;
        if (gone.isDone() || (bytes < PETTY_BYTES && before.bytes() == 0)) {
            return;
        }
        holding = bytes < PETTY_BYTES
                ? Buffers.Holding.NONE
                : new Buffers.Holding(bytes, hasGotOn || before.bytes() == 0 ? System.nanoTime() : before.since());
        buffers.add(holding.bytes() - before.bytes());
    }

    /** For any thread. Whether it is the server that does not read, and the client is not to blame. */
    boolean isPaused() {
        return !channel.config().isAutoRead() && unsentBytes == 0;
    }

    Buffers.Holding holding() {
        return holding;
    }

    /** For any thread. Completes when the seat has gone, or has turned out to be moving. */
    CompletableFuture<Void> dismissIfStill(Buffers.Holding seen) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            measureOutput();
                            boolean isStuck = holding.bytes() > 0 && holding.since() == seen.since();
                            if (isStuck) {
                                dismiss(isPaused() ? Buffers.PAUSED : Buffers.STUCK);
                            }
                            return isStuck ? gone : CompletableFuture.<Void>completedFuture(null);
                        },
                        channel.eventLoop())
                .thenCompose(outcome -> outcome);
    }

    /** For any thread. */
    void dismissSoon(String reason) {
        channel.eventLoop().execute(() -> dismiss(reason));
    }

    /** Closes from here, since TLS would wait for its last bytes to be read. */
    private void dismiss(String reason) {
        if (channel.isActive()) {
            LOG.atLevel(admitted ? Level.WARN : Level.DEBUG)
                    .log(
                            "Closing the connection from {}: {}",
                            Origin.of(channel).peer(),
                            reason);
            requireNonNull(context)
                    .fireUserEventTriggered(new Dismissal(reason))
                    .close();
        }
    }
}

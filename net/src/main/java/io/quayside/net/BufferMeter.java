package io.quayside.net;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells {@link StalledConnections} what one connection holds, and closes it when told to. For its event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // There is nothing more to do if closing fails.
final class BufferMeter extends ChannelDuplexHandler {
    private static final Logger LOG = LoggerFactory.getLogger(BufferMeter.class);

    /** Less is not worth closing a connection for. */
    private static final long PETTY_BYTES = 4 << 10;

    /** Each door has a budget of its own for messages that are larger. */
    private static final long MAX_INPUT_BYTES = 256 << 10;

    private final Channel channel;

    private final StalledConnections stalled;
    private final CompletableFuture<Void> gone = new CompletableFuture<>();

    private volatile StalledConnections.Holding holding = StalledConnections.Holding.NONE;
    private @Nullable ChannelHandlerContext context;
    private long inputBytes;
    private volatile long unsentBytes;

    BufferMeter(Channel channel, StalledConnections stalled) {
        this.channel = channel;
        this.stalled = stalled;
    }

    void keeps(long bytes) {
        inputBytes = bytes;
        // Heartbeats do not excuse a client that never reads.
        account(unsentBytes == 0);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        context = added;
        stalled.watch(this);
    }

    /** The door lets go of its buffers only now. */
    @Override
    public void handlerRemoved(ChannelHandlerContext removed) {
        stalled.forget(this);
        stalled.add(-holding.bytes());
        holding = StalledConnections.Holding.NONE;
        gone.complete(null);
    }

    @Override
    public void channelRead(ChannelHandlerContext reading, Object input) {
        ByteBuf bytes = (ByteBuf) input;
        try {
            if (holding.bytes() > 0 && stalled.isOverrun()) {
                evict(StalledConnections.STUCK);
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
        StalledConnections.Holding before = holding;
        if (gone.isDone() || (bytes < PETTY_BYTES && before.bytes() == 0)) {
            return;
        }
        holding = bytes < PETTY_BYTES
                ? StalledConnections.Holding.NONE
                : new StalledConnections.Holding(
                        bytes, hasGotOn || before.bytes() == 0 ? System.nanoTime() : before.since());
        stalled.add(holding.bytes() - before.bytes());
    }

    /** For any thread. Whether it is the server that does not read, and the client is not to blame. */
    boolean isPaused() {
        return !channel.config().isAutoRead() && unsentBytes == 0;
    }

    StalledConnections.Holding holding() {
        return holding;
    }

    /** For any thread. Completes when the connection has gone, or has turned out to be moving. */
    CompletableFuture<Void> dismissIfStill(StalledConnections.Holding seen) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            measureOutput();
                            boolean isStuck = holding.bytes() > 0 && holding.since() == seen.since();
                            if (isStuck) {
                                evict(isPaused() ? StalledConnections.PAUSED : StalledConnections.STUCK);
                            }
                            return isStuck ? gone : CompletableFuture.<Void>completedFuture(null);
                        },
                        channel.eventLoop())
                .thenCompose(outcome -> outcome);
    }

    private void evict(String reason) {
        if (channel.isActive()) {
            LOG.warn("Closing the connection from {}: {}", Origin.of(channel).peer(), reason);
            dismiss(reason);
        }
    }

    /** Closes from here, since TLS would wait for its last bytes to be read. */
    void dismiss(String reason) {
        if (channel.isActive()) {
            requireNonNull(context)
                    .fireUserEventTriggered(new ConnectionPermit.Dismissal(reason))
                    .close();
        }
    }
}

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

/**
 * Reports one connection's buffered bytes to {@link StalledConnections}, and closes the connection when asked. Runs on
 * the connection's event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // There is nothing more to do if closing fails.
final class BufferMeter extends ChannelDuplexHandler {
    private static final Logger LOG = LoggerFactory.getLogger(BufferMeter.class);

    /** A smaller buffer is not worth closing a connection for. */
    private static final long MIN_COUNTED_BYTES = 4 << 10;

    /** Larger messages are charged to a separate budget, by their protocol. */
    private static final long MAX_INPUT_BYTES = 256 << 10;

    private final Channel channel;

    private final StalledConnections stalled;
    private final SocketTraffic.Counter traffic = new SocketTraffic.Counter();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    private volatile StalledConnections.BufferUsage usage = StalledConnections.BufferUsage.NONE;
    private @Nullable ChannelHandlerContext context;
    private long inputBytes;
    private volatile long unsentBytes;

    BufferMeter(Channel channel, StalledConnections stalled) {
        this.channel = channel;
        this.stalled = stalled;
    }

    void setBufferedInput(long bytes) {
        inputBytes = bytes;
        // Input counts as progress only if no output is waiting, so heartbeats do not excuse a client that never reads.
        updateUsage(unsentBytes == 0);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        context = added;
        stalled.register(this);
    }

    /** The protocol handler releases its buffers only at this point. */
    @Override
    public void handlerRemoved(ChannelHandlerContext removed) {
        stalled.unregister(this);
        stalled.add(-usage.bytes());
        usage = StalledConnections.BufferUsage.NONE;
        closed.complete(null);
    }

    @Override
    public void channelRead(ChannelHandlerContext reading, Object input) {
        ByteBuf bytes = (ByteBuf) input;
        try {
            if (usage.bytes() > 0 && stalled.isOverrun()) {
                logAndEvict(StalledConnections.STUCK);
                return;
            }
            traffic.countRead(bytes.readableBytes());
            inputBytes += bytes.readableBytes();
            reading.fireChannelRead(bytes.retain());
            // A few bytes that the protocol handler retains can pin the whole buffer.
            inputBytes = Math.max(inputBytes, bytes.refCnt() > 1 ? bytes.capacity() : 0);
            updateUsage(false);
        } finally {
            bytes.release();
        }
    }

    /** Copies output that has to wait into a buffer of its exact size. */
    @Override
    public void write(ChannelHandlerContext writing, Object output, ChannelPromise promise) {
        if (output instanceof ByteBuf bytes) {
            traffic.countWrite(bytes.readableBytes());
        }
        if (unsentBytes > 0 && output instanceof ByteBuf bytes && bytes.readableBytes() < bytes.capacity() / 4) {
            ByteBuf compact = writing.alloc().ioBuffer(bytes.readableBytes()).writeBytes(bytes);
            bytes.release();
            writing.write(compact, promise);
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
            updateUsage(unsentBytes < before);
        }
    }

    private void updateUsage(boolean madeProgress) {
        long bytes = Math.min(inputBytes, MAX_INPUT_BYTES) + unsentBytes;
        StalledConnections.BufferUsage before = usage;
        if (closed.isDone() || (bytes < MIN_COUNTED_BYTES && before.bytes() == 0)) {
            return;
        }
        usage = bytes < MIN_COUNTED_BYTES
                ? StalledConnections.BufferUsage.NONE
                : new StalledConnections.BufferUsage(
                        bytes, madeProgress || before.bytes() == 0 ? System.nanoTime() : before.since());
        stalled.add(usage.bytes() - before.bytes());
    }

    /** True if the server has stopped reading, so that the client is not to blame for the stall. Thread-safe. */
    boolean isPaused() {
        return !channel.config().isAutoRead() && unsentBytes == 0;
    }

    /** Thread-safe. */
    SocketTraffic traffic(long now) {
        return traffic.read(unsentBytes, now);
    }

    StalledConnections.BufferUsage usage() {
        return usage;
    }

    /** Thread-safe. The future completes when the connection has closed, or has turned out to be making progress. */
    CompletableFuture<Void> evictIfStillStalled(StalledConnections.BufferUsage seen) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            measureOutput();
                            boolean isStuck = usage.bytes() > 0 && usage.since() == seen.since();
                            if (isStuck) {
                                logAndEvict(isPaused() ? StalledConnections.PAUSED : StalledConnections.STUCK);
                            }
                            return isStuck ? closed : CompletableFuture.<Void>completedFuture(null);
                        },
                        channel.eventLoop())
                .thenCompose(outcome -> outcome);
    }

    private void logAndEvict(String reason) {
        if (channel.isActive()) {
            if (ConnectionPermit.of(channel).mayLog()) {
                LOG.warn(
                        "Closing the connection from {}: {}",
                        ClientOrigin.of(channel).peer(),
                        reason);
            }
            evict(reason);
        }
    }

    /** Closes from this point in the pipeline, because the TLS handler would wait for its last bytes to be read. */
    void evict(String reason) {
        if (channel.isActive()) {
            requireNonNull(context)
                    .fireUserEventTriggered(new ConnectionPermit.Eviction(reason))
                    .close();
        }
    }
}

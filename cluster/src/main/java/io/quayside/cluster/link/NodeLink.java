package io.quayside.cluster.link;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.UnavailableException;
import io.quayside.core.rpc.RpcRequest;
import io.quayside.core.rpc.WireCodec;
import io.quayside.core.rpc.WireException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;

/** One connection to another node, on which any number of calls may be waiting. Thread-safe. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and that is handled.
public final class NodeLink extends ChannelInboundHandlerAdapter implements Closeable {
    private final String node;
    private final Channel channel;
    private final WireCodec codec;
    private final Map<Long, CompletableFuture<byte[]>> unanswered = new ConcurrentHashMap<>();
    private final AtomicLong lastCall = new AtomicLong();

    private volatile String lossReason = "the connection closed";

    NodeLink(String node, Channel channel, WireCodec codec) {
        this.codec = codec;
        this.node = node;
        this.channel = channel;
    }

    /**
     * Waits for the answer. After {@code timeout} the connection counts as dead, and is closed.
     *
     * @throws Refusal if the other node refused the request
     * @throws UnavailableException if the request may succeed when it is repeated
     */
    public <R> R call(RpcRequest<R> request, Duration timeout) throws IOException {
        byte[] encoded = codec.encode(RpcRequest.class, request);
        long call = lastCall.incrementAndGet();
        CompletableFuture<byte[]> answered = new CompletableFuture<>();
        unanswered.put(call, answered);
        try {
            write(new FrameCodec.Frame(call, encoded), answered);
            return codec.decodeAnswer(request, answerIn(answered.get(timeout.toMillis(), TimeUnit.MILLISECONDS)));
        } catch (WireException e) {
            throw new UnavailableException("the answer of node " + node + " cannot be read: " + e.getMessage());
        } catch (ExecutionException e) {
            throw new UnavailableException("node " + node + " is lost: " + lossReason);
        } catch (TimeoutException e) {
            close();
            throw new UnavailableException("node " + node + " does not answer");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while calling node " + node);
        } finally {
            unanswered.remove(call);
        }
    }

    /**
     * Starts a call to the other node's {@link RpcServer.PipelineHandler}, which is given such calls in the order in
     * which one thread has made them. After {@code timeout} the connection counts as dead, and is closed.
     *
     * @return the answer, which is given on the event loop
     */
    public CompletableFuture<byte[]> pipeline(byte[] request, Duration timeout) {
        long call = -lastCall.incrementAndGet();
        CompletableFuture<byte[]> answered = new CompletableFuture<>();
        try {
            channel.eventLoop().execute(() -> {
                unanswered.put(call, answered);
                Future<?> deadline =
                        channel.eventLoop().schedule(this::close, timeout.toMillis(), TimeUnit.MILLISECONDS);
                answered.whenComplete((response, failure) -> {
                    unanswered.remove(call);
                    deadline.cancel(false);
                });
                write(new FrameCodec.Frame(call, request), answered);
            });
        } catch (RejectedExecutionException loopHasShutDown) {
            answered.completeExceptionally(loopHasShutDown);
        }
        return answered.thenApply(response -> {
            try {
                return answerIn(response);
            } catch (IOException e) {
                throw new CompletionException(e);
            }
        });
    }

    private void write(FrameCodec.Frame request, CompletableFuture<byte[]> answered) {
        channel.writeAndFlush(request).addListener(written -> {
            if (!written.isSuccess()) {
                answered.completeExceptionally(written.cause());
            }
        });
    }

    private byte[] answerIn(byte[] encoded) throws IOException {
        RpcResponse response = codec.decode(RpcResponse.class, encoded);
        if (response instanceof RpcResponse.Refused refused) {
            throw refused.refusal();
        } else if (response instanceof RpcResponse.Failed failed) {
            throw new UnavailableException("node " + node + ": " + failed.why());
        } else if (response instanceof RpcResponse.InternalFailure) {
            throw new IOException("the request failed on node " + node + ", whose log says why");
        }
        return ((RpcResponse.Answered) response).answer();
    }

    /**
     * Ends the link and returns its bare channel, once the other node has agreed to that. Call it on the event loop.
     */
    public Channel detach() {
        channel.pipeline().remove(this);
        FrameCodec.removeFrom(channel.pipeline());
        return channel;
    }

    public boolean isOpen() {
        return channel.isActive();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object input) {
        FrameCodec.Frame frame = (FrameCodec.Frame) input;
        Optional.ofNullable(unanswered.get(frame.call())).ifPresent(answered -> answered.complete(frame.value()));
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        unanswered.values().forEach(answered -> answered.completeExceptionally(new EOFException()));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        lossReason = Dialer.describe(cause);
        close();
    }

    @Override
    public void close() {
        channel.close();
    }
}

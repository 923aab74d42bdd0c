package io.quayside.cluster.link;

import static java.util.Objects.requireNonNull;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.codec.DecoderException;
import io.quayside.core.api.Refusal;
import io.quayside.core.rpc.RpcHandlers;
import io.quayside.core.rpc.RpcRequest;
import io.quayside.core.rpc.WireException;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts links from other nodes, and runs their requests. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and that is handled.
public final class RpcServer implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(RpcServer.class);

    /** A larger request is never decoded on the event loop. */
    private static final int NON_BLOCKING_BYTES = 512;

    private final LinkProtocol protocol;
    private final RpcHandlers handlers;
    private final PipelineHandler pipelined;
    private final Executor workers;
    private final BiConsumer<Caller, RpcHandlers> linkInitializer;
    private final ChannelGroup channels;

    /** The channels that have been handed over, with the names of the nodes that opened them. */
    private final Map<Channel, String> handedOver = new ConcurrentHashMap<>();

    /** A refused node dials several times a second, so each refusal is logged only once. */
    private final Set<String> loggedRefusals = ConcurrentHashMap.newKeySet();

    /**
     * Marks a request whose handler never waits. A link that has carried only such requests is answered on its event
     * loop.
     */
    public interface NonBlocking {}

    /** Is given the calls of {@link NodeLink#pipeline} on the event loop, in their order, and must not block. */
    public interface PipelineHandler {
        CompletableFuture<byte[]> start(byte[] request);
    }

    /** One accepted link, as seen by the handlers whose state lasts as long as that link. */
    public interface Caller {
        /** {@code task} may block. */
        void whenClosed(Runnable task);

        /** Once the present request is answered, the link ends and its bare channel goes to {@code successor}. */
        void handOver(Consumer<Channel> successor);
    }

    /** @param linkInitializer registers the handlers that belong to one link */
    public RpcServer(
            NettyTransport transport,
            LinkProtocol protocol,
            RpcHandlers handlers,
            PipelineHandler pipelined,
            Executor workers,
            BiConsumer<Caller, RpcHandlers> linkInitializer) {
        this.protocol = protocol;
        this.handlers = handlers;
        this.pipelined = pipelined;
        this.workers = workers;
        this.linkInitializer = linkInitializer;
        this.channels = new DefaultChannelGroup(transport.loops().next(), true);
    }

    /** Returns the port that the server listens on. */
    public int listen(NettyTransport transport, SharedKey key, NodeAddress address) throws IOException {
        InetSocketAddress own;
        try {
            own = address.resolve();
        } catch (UnknownHostException e) {
            throw new IOException("cannot listen for the other nodes on " + address + ": its name is unknown", e);
        }
        ChannelFuture bound = new ServerBootstrap()
                .group(transport.loops())
                .channel(transport.listeners())
                .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, new WriteBufferWaterMark(64 * 1024, 128 * 1024))
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channels.add(channel);
                        FrameCodec.addTo(channel.pipeline().addLast(key.server.newHandler(channel.alloc())));
                        channel.pipeline().addLast(new AcceptedLink(channel));
                    }
                })
                .bind(own)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(
                    "cannot listen for the other nodes on " + address + ": "
                            + bound.cause().getMessage(),
                    bound.cause());
        }
        channels.add(bound.channel());
        return ((InetSocketAddress) bound.channel().localAddress()).getPort();
    }

    /**
     * A node that is paused or cut off does not close its links, so its clients would keep their leases and exclusive
     * queues.
     */
    public void closeHandedOverUnless(Predicate<String> isAlive) {
        handedOver.forEach((channel, node) -> {
            if (!isAlive.test(node)) {
                channel.close();
            }
        });
    }

    @Override
    public void close() {
        channels.close().awaitUninterruptibly();
    }

    private final class AcceptedLink extends ChannelInboundHandlerAdapter implements Caller {
        private final Channel channel;
        private final RpcHandlers own = new RpcHandlers();
        private volatile @Nullable Consumer<Channel> successor;
        private boolean onlyNonBlocking = true;
        private boolean isRefused;

        /** Null until the other node has greeted. */
        private @Nullable String node;

        AcceptedLink(Channel channel) {
            this.channel = channel;
        }

        @Override
        public void handlerAdded(ChannelHandlerContext context) {
            linkInitializer.accept(this, own);
        }

        @Override
        public void whenClosed(Runnable task) {
            channel.closeFuture().addListener(closed -> workers.execute(task));
        }

        @Override
        public void handOver(Consumer<Channel> next) {
            successor = next;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object input) {
            FrameCodec.Frame frame = (FrameCodec.Frame) input;
            if (node != null && frame.isPipelined()) {
                servePipelined(frame);
            } else if (node != null) {
                serve(frame);
            } else if (!isRefused) {
                greet(frame);
            }
        }

        /** A refused node is greeted too, so that it can name the reason in its own log. */
        private void greet(FrameCodec.Frame first) {
            Optional<Greeting> other = Greeting.of(first);
            Optional<String> incompatibility = other.isEmpty()
                    ? Optional.of(Greeting.UNVERSIONED)
                    : protocol.greeting().incompatibilityWith(other.get());
            ChannelFuture greeted = channel.writeAndFlush(protocol.greeting().toFrame());
            if (incompatibility.isEmpty()) {
                node = other.orElseThrow().node();
                return;
            }
            isRefused = true;
            greeted.addListener(ChannelFutureListener.CLOSE);
            String who = other.map(greeting -> "node " + greeting.node())
                    .orElse("the node at " + ((InetSocketAddress) channel.remoteAddress()).getHostString());
            if (loggedRefusals.add(who + incompatibility.get())) {
                LOG.warn("Refusing {}: {}", who, incompatibility.get());
            }
        }

        private void servePipelined(FrameCodec.Frame frame) {
            long call = frame.call();
            pipelined.start(frame.value()).whenComplete((answer, failure) -> {
                RpcResponse response = failure == null
                        ? new RpcResponse.Answered(answer)
                        : new RpcResponse.Failed(Dialer.describe(failure));
                channel.writeAndFlush(
                        new FrameCodec.Frame(call, protocol.codec().encode(RpcResponse.class, response)));
            });
        }

        private void serve(FrameCodec.Frame frame) {
            onlyNonBlocking =
                    onlyNonBlocking && frame.value().length <= NON_BLOCKING_BYTES && isNonBlocking(frame.value());
            if (onlyNonBlocking) {
                send(respondTo(frame));
                return;
            }
            workers.execute(() -> {
                FrameCodec.Frame response = respondTo(frame);
                channel.eventLoop().execute(() -> send(response));
            });
        }

        private boolean isNonBlocking(byte[] request) {
            try {
                return protocol.codec().decodeRequest(RpcRequest.class, request) instanceof NonBlocking;
            } catch (WireException answeredWithTheReasonLater) {
                return false;
            }
        }

        private FrameCodec.Frame respondTo(FrameCodec.Frame frame) {
            return new FrameCodec.Frame(frame.call(), protocol.codec().encode(RpcResponse.class, run(frame.value())));
        }

        private RpcResponse run(byte[] encoded) {
            try {
                RpcRequest<?> request = protocol.codec().decodeRequest(RpcRequest.class, encoded);
                Object answer = (own.handles(request) ? own : handlers).handle(request);
                return new RpcResponse.Answered(protocol.codec().encodeAnswer(request, answer));
            } catch (Refusal refusal) {
                return new RpcResponse.Refused(refusal);
            } catch (IOException | WireException e) {
                return new RpcResponse.Failed(String.valueOf(e.getMessage()));
            } catch (RuntimeException e) {
                LOG.error("A request from node {} failed", node, e);
                return new RpcResponse.InternalFailure();
            }
        }

        private void send(FrameCodec.Frame response) {
            channel.writeAndFlush(response);
            Consumer<Channel> next = successor;
            if (next != null && channel.isActive()) {
                channel.pipeline().remove(this);
                FrameCodec.removeFrom(channel.pipeline());
                handedOver.put(channel, requireNonNull(node));
                channel.closeFuture().addListener(closed -> handedOver.remove(channel));
                next.accept(channel);
            }
        }

        /**
         * Only a debug line: a node that fails to connect logs the reason itself, and a port scan is not worth a
         * warning.
         */
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            LOG.debug(
                    "Closing the link from {}: {}",
                    channel.remoteAddress(),
                    cause instanceof DecoderException ? "it is not a node of this cluster" : Dialer.describe(cause));
            channel.close();
        }
    }
}

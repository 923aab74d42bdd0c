package io.quayside.cluster.link;

import static java.util.Objects.requireNonNullElse;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslHandler;
import io.quayside.core.request.Unavailable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Opens links to other nodes by their names. Thread-safe, and its calls wait. */
public final class Dialer {
    private static final int CONNECT_MILLIS = 1000;
    private static final int HANDSHAKE_MILLIS = 3000;

    private final Network network;
    private final SharedKey key;
    private final Map<String, Address> configured;
    private final Map<String, Address> learnt = new ConcurrentHashMap<>();
    private final Map<Route, Kept> kept = new ConcurrentHashMap<>();

    /** Each has a connection of its own, so that a large call in one holds up none in another. */
    public enum Purpose {
        GOSSIP,
        RAFT,
        ERRANDS
    }

    private record Route(String node, Purpose purpose) {}

    private final class Kept {
        volatile @Nullable Link link;

        synchronized Link get(String node) throws IOException {
            Link open = link;
            if (open == null || !open.isOpen()) {
                open = open(node);
                link = open;
            }
            return open;
        }
    }

    /** @param configured addresses that win over those that are learnt, so that a node can be found after it has moved */
    public Dialer(Network network, SharedKey key, Map<String, Address> configured) {
        this.network = network;
        this.key = key;
        this.configured = configured;
    }

    public void learn(String node, Address address) {
        learnt.put(node, address);
    }

    public Optional<Address> address(String node) {
        return Optional.ofNullable(configured.getOrDefault(node, learnt.get(node)));
    }

    /** One that is kept for the next caller. */
    public Link shared(String node, Purpose purpose) throws IOException {
        return kept.computeIfAbsent(new Route(node, purpose), route -> new Kept())
                .get(node);
    }

    /** Calls that are waiting for any other node fail. */
    public void closeSharedExcept(Purpose purpose, Predicate<String> spared) {
        kept.forEach((route, each) -> {
            if (route.purpose() == purpose && !spared.test(route.node())) {
                Optional.ofNullable(each.link).ifPresent(Link::close);
            }
        });
    }

    public EventLoop anyLoop() {
        return network.loops().next();
    }

    /** One that the caller must close. */
    public Link open(String node) throws IOException {
        return open(node, anyLoop());
    }

    public Link open(String node, EventLoop loop) throws IOException {
        return open(
                node,
                address(node).orElseThrow(() -> new Unavailable("the address of node " + node + " is unknown")),
                loop);
    }

    public Link open(String node, Address address) throws IOException {
        return open(node, address, anyLoop());
    }

    private Link open(String node, Address address, EventLoop loop) throws IOException {
        CompletableFuture<Link> secured = new CompletableFuture<>();
        try {
            ChannelFuture connected = new Bootstrap()
                    .group(loop)
                    .channel(network.sockets())
                    .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
                    .handler(new ChannelInitializer<>() {
                        @Override
                        protected void initChannel(Channel channel) {
                            secure(channel, new Link(node, channel), address, secured);
                        }
                    })
                    .connect(address.resolve())
                    .await();
            if (!connected.isSuccess()) {
                throw new ExecutionException(connected.cause());
            }
            return secured.get();
        } catch (ExecutionException | UnknownHostException e) {
            throw new Unavailable("node " + node + " at " + address + " cannot be reached: " + describe(e));
        } catch (InterruptedException e) {
            secured.thenAccept(Link::close).exceptionally(failed -> null);
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while connecting to node " + node);
        }
    }

    private void secure(Channel channel, Link link, Address address, CompletableFuture<Link> secured) {
        // Given the address, it resumes an earlier session, which spares both ends the signatures.
        SslHandler tls = key.client.newHandler(channel.alloc(), address.host(), address.port());
        tls.setHandshakeTimeoutMillis(HANDSHAKE_MILLIS);
        tls.handshakeFuture().addListener(done -> {
            if (done.isSuccess()) {
                secured.complete(link);
            } else {
                secured.completeExceptionally(done.cause());
            }
        });
        Frames.addTo(channel.pipeline().addLast(tls));
        channel.pipeline().addLast(link);
    }

    static String describe(Throwable thrown) {
        Throwable cause = thrown;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        return cause instanceof UnknownHostException
                ? "its name is unknown"
                : cause instanceof ConnectException
                                && String.valueOf(cause.getMessage()).contains("refused")
                        ? "nothing listens there"
                        : requireNonNullElse(cause.getMessage(), "the connection closed");
    }
}

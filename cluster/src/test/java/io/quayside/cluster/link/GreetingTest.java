package io.quayside.cluster.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.quayside.cluster.NodeProtocol;
import io.quayside.core.api.UnavailableException;
import io.quayside.core.rpc.RpcHandlers;
import io.quayside.core.rpc.RpcRequest;
import io.quayside.core.rpc.WireCodec;
import io.quayside.core.rpc.WireSchema;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Nodes that cannot understand each other say so by name, and run nothing. */
class GreetingTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private record Ping(String text) implements RpcRequest<String> {}

    private record Newer() implements RpcRequest<String> {}

    private final EventLoopGroup loops = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final NettyTransport network =
            new NettyTransport(loops, NioServerSocketChannel.class, NioSocketChannel.class);
    private final List<String> handled = new CopyOnWriteArrayList<>();
    private SharedKey key;

    @BeforeEach
    void deriveKey() throws IOException {
        key = new SharedKey("a secret for the tests only");
    }

    @AfterEach
    void stop() {
        loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    private static WireSchema schema() {
        return NodeProtocol.schema().rpc(200, Ping.class, "1:text");
    }

    /** Starts node b, and dials it as node a. */
    private NodeLink dial(Greeting a, Greeting b) throws IOException {
        RpcHandlers handlers = new RpcHandlers();
        handlers.register(Ping.class, ping -> handled.add(ping.text()) ? "pong" : "");
        int port = new RpcServer(
                        network,
                        new LinkProtocol(b, new WireCodec(schema())),
                        handlers,
                        CompletableFuture::completedFuture,
                        Runnable::run,
                        (caller, own) -> {})
                .listen(network, key, new NodeAddress("127.0.0.1", 0));
        LinkProtocol newer = new LinkProtocol(a, new WireCodec(schema().rpc(201, Newer.class, "")));
        return new Dialer(network, key, newer, Map.of("b", new NodeAddress("127.0.0.1", port))).open("b");
    }

    @Test
    void theGreetingsBytesNeverChange() {
        assertThat(new Greeting("a", 1, 2).toFrame().value())
                .asHexString()
                .isEqualTo("087175617973696465" + "01" + "02" + "0161");
    }

    @Test
    void nodesWithAVersionInCommonWorkTogetherAndAnUnknownCallFailsAlone() throws IOException {
        NodeLink link = dial(new Greeting("a", 1, 2), new Greeting("b", 1, 1));

        assertThatThrownBy(() -> link.call(new Newer(), TIMEOUT))
                .hasMessage("node b: this release does not know RpcRequest 201");
        assertThat(link.call(new Ping("ping"), TIMEOUT)).isEqualTo("pong");
        assertThat(handled).containsExactly("ping");
    }

    @Test
    void nodesWithNoVersionInCommonNameEachOtherAndTheirVersions() {
        assertThatThrownBy(() -> dial(new Greeting("a", 2, 3), new Greeting("b", 1, 1)))
                .isInstanceOf(UnavailableException.class)
                .hasMessageStartingWith("node b at 127.0.0.1:")
                .hasMessageEndingWith(
                        "it speaks version 1 of the protocol between nodes, and node a speaks versions 2 to 3");
    }

    @Test
    void aFirstFrameThatIsACallIsNoGreeting() {
        assertThat(Greeting.of(new FrameCodec.Frame(
                        1, new Greeting("a", 1, 1).toFrame().value())))
                .isEmpty();
        assertThat(Greeting.of(new FrameCodec.Frame(Greeting.CALL, new byte[] {5, 0})))
                .isEmpty();
    }
}

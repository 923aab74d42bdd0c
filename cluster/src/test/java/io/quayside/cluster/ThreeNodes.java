package io.quayside.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.quayside.cluster.link.NettyTransport;
import io.quayside.cluster.link.NodeAddress;
import io.quayside.cluster.metadata.ClusterMetadataCodec;
import io.quayside.core.Broker;
import io.quayside.core.ClusterAdmin;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.Principal;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.Request;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.Encryption;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.report.SyncTimer;
import io.quayside.core.rpc.WireSchema;
import io.quayside.core.topology.AliasRules;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A cluster of the nodes a, b and c in this JVM, on loopback. Closing it checks that no node would have exited. */
final class ThreeNodes implements AutoCloseable {
    private static final String QUEUE = "q";

    /** Below the ports that the system hands out, so that no connection takes the port of a stopped node. */
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(5000, 9000));

    private final EventLoopGroup loops = new MultiThreadIoEventLoopGroup(2, NioIoHandler.newFactory());
    private final Map<String, NodeAddress> peers = new TreeMap<>();
    private final Map<String, Broker> running = new ConcurrentHashMap<>();
    private final List<Throwable> failures = new CopyOnWriteArrayList<>();
    private final Map<String, Encryption> encryptions = new ConcurrentHashMap<>();
    private final Map<String, Cluster> clusters = new ConcurrentHashMap<>();
    private final Path root;
    private final Catalog catalog;

    /** Node a leads all of {@code vhosts}. */
    ThreeNodes(Path root, String... vhosts) throws IOException {
        this(root, Encryption.NONE, vhosts);
    }

    ThreeNodes(Path root, Encryption encryption, String... vhosts) throws IOException {
        this(root, encryption, List.of(vhosts), List.of(vhosts));
    }

    /** The cluster chooses the leaders. */
    static ThreeNodes withLeadersSpread(Path root, String... vhosts) throws IOException {
        return new ThreeNodes(root, Encryption.NONE, List.of(vhosts), List.of());
    }

    private ThreeNodes(Path root, Encryption encryption, List<String> vhosts, List<String> ledByA) throws IOException {
        this.root = root;
        this.catalog = Catalog.EMPTY.with(Catalog.EMPTY.newAccounts(vhosts), List.of(), List.of());
        for (String node : List.of("a", "b", "c")) {
            peers.put(node, new NodeAddress("127.0.0.1", freePort()));
            encryptions.put(node, encryption);
        }
        onEach(peers.keySet(), this::start);
        for (String vhost : ledByA) {
            await().ignoreExceptions().untilAsserted(() -> membership("a").transfer(vhost, "a"));
        }
        awaitSettled();
    }

    private static int freePort() throws IOException {
        while (true) {
            try (ServerSocket probe =
                    new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (BindException taken) {
                // The next may be free.
            }
        }
    }

    private interface NodeAction {
        void run(String node) throws IOException;
    }

    private static void onEach(Collection<String> nodes, NodeAction action) {
        List.copyOf(nodes).stream()
                .map(node -> CompletableFuture.runAsync(
                        () -> {
                            try {
                                action.run(node);
                            } catch (IOException e) {
                                throw new UncheckedIOException(e);
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    static ConditionFactory await() {
        return Awaitility.await()
                .dontCatchUncaughtExceptions()
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(60));
    }

    /** Later starts of the node have the same keys. */
    void start(String node, Encryption encryption) throws IOException {
        encryptions.put(node, encryption);
        start(node);
    }

    void start(String node) throws IOException {
        ClusterSettings settings = new ClusterSettings(node, peers, "a secret for the tests only");
        NettyTransport network = new NettyTransport(loops, NioServerSocketChannel.class, NioSocketChannel.class);
        running.put(
                node,
                Broker.open(
                        new Broker.Options(
                                false,
                                64 << 20,
                                InstantSource.system(),
                                null,
                                AliasRules.NONE,
                                SyncTimer.NONE,
                                failures::add),
                        host -> {
                            Cluster joined = Cluster.join(
                                    settings,
                                    root.resolve(node),
                                    encryptions.get(node),
                                    network,
                                    host,
                                    catalog,
                                    new WireSchema());
                            clusters.put(node, joined);
                            return joined;
                        }));
    }

    void stop(String node) throws IOException {
        running.remove(node).close();
    }

    ClusterNode node(String name) {
        return clusters.get(name).node;
    }

    Broker broker(String node) {
        return running.get(node);
    }

    ClusterAdmin membership(String node) {
        return broker(node).cluster().orElseThrow();
    }

    ClusterAdmin.Group group(String seenBy, String vhost) {
        return membership(seenBy).status().vhosts().stream()
                .filter(group -> group.name().equals(vhost))
                .findFirst()
                .orElseThrow();
    }

    void awaitSettled() {
        for (String node : running.keySet()) {
            await().untilAsserted(() ->
                    assertThat(membership(node).status().groups()).allMatch(ClusterAdmin.Group::isSettled));
        }
    }

    /** @param place the directory to look in: "groups" or "damaged" */
    Path copy(String node, String place, String vhost) throws IOException {
        Path cluster = root.resolve(node).resolve("cluster");
        UUID group = ClusterMetadataCodec.read(AtomicFile.read(cluster.resolve("register"), encryptions.get(node)))
                .placementOf(vhost)
                .orElseThrow()
                .group();
        return cluster.resolve(place).resolve(group.toString());
    }

    /** Returns when all the messages are confirmed. */
    void publish(String node, String vhost, List<String> bodies) throws IOException {
        try (BlockingSession session = new BlockingSession(broker(node).requireVhost(vhost), Principal.SERVER)) {
            session.ask(new Request.DeclareQueue(QueueDefinition.durable(QUEUE, QueuePreset.DECLARED, Map.of())));
            session.askAll(bodies.stream()
                    .map(body -> new Request.Publish(message(body)))
                    .toList());
        }
    }

    private static Message message(String body) {
        return Message.arriving(
                System.currentTimeMillis(),
                MessageFormat.AMQP_0_9_1,
                true,
                0,
                Message.NO_TTL,
                Route.toQueue(QUEUE),
                new byte[0],
                body.getBytes(UTF_8));
    }

    /** Receives that many messages and settles none. As a client would, it begins again if the leader is lost. */
    List<String> read(String node, String vhost, int count) {
        return await().ignoreExceptions()
                .until(
                        () -> {
                            try (BlockingSession session =
                                    new BlockingSession(broker(node).requireVhost(vhost), Principal.SERVER)) {
                                return session
                                        .askAll(Collections.nCopies(count, new Request.Get(QUEUE, false)))
                                        .stream()
                                        .flatMap(fetched -> fetched.deliveries().stream())
                                        .map(delivery ->
                                                new String(delivery.message().body(), UTF_8))
                                        .toList();
                            }
                        },
                        any -> true);
    }

    @Override
    public void close() {
        onEach(running.keySet(), this::stop);
        loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        assertThat(failures).isEmpty();
    }
}

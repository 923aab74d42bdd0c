package io.quayside.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.quayside.cluster.gossip.Gossip;
import io.quayside.cluster.gossip.NodeIdentity;
import io.quayside.cluster.gossip.NodeReport;
import io.quayside.cluster.link.Dialer;
import io.quayside.cluster.link.NettyTransport;
import io.quayside.cluster.link.NodeAddress;
import io.quayside.cluster.link.SharedKey;
import io.quayside.cluster.metadata.ClusterMetadata;
import io.quayside.cluster.metadata.ClusterMetadataCodec;
import io.quayside.cluster.metadata.MetadataStore;
import io.quayside.core.Broker;
import io.quayside.core.DataDirectory;
import io.quayside.core.access.Catalog;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.Encryption;
import io.quayside.core.report.SyncTimer;
import io.quayside.core.rpc.RpcHandlers;
import io.quayside.core.rpc.WireSchema;
import io.quayside.core.topology.AliasRules;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node that is alone, in this JVM. */
class ClusterBootstrapTest {
    private static final ClusterSettings ALONE =
            new ClusterSettings("a", Map.of("a", new NodeAddress("127.0.0.1", 0)), "a secret for the tests only");

    private final EventLoopGroup loops = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final NettyTransport network =
            new NettyTransport(loops, NioServerSocketChannel.class, NioSocketChannel.class);
    private final List<Throwable> failures = new CopyOnWriteArrayList<>();

    @TempDir
    Path root;

    @AfterEach
    void stop() {
        loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        assertThat(failures).isEmpty();
    }

    @Test
    void aVhostWhoseBootstrapDiskIsLostBeginsAgainAsAnotherGroup() throws Exception {
        ClusterMetadata before;
        try (DataDirectory directory = DataDirectory.lock(root, Encryption.NONE)) {
            ClusterMetadata first = ClusterMetadata.initial(
                    directory.serverData(Catalog.initial()),
                    ALONE.peers(),
                    "a",
                    NodeIdentity.of(directory, "a").diskId());
            Catalog catalog = first.data().catalog();
            before = first.with(
                    catalog.with(catalog.newAccounts(List.of("orphan")), List.of(), List.of()), nodes -> "a lost disk");
            AtomicFile.write(directory.clusterMetadata(), Encryption.NONE, ClusterMetadataCodec.write(before));
        }

        try (Broker broker = start()) {
            await().pollInterval(Duration.ofMillis(20))
                    .atMost(Duration.ofSeconds(30))
                    .until(() -> broker.localVhosts().size() == 2);
        }

        try (DataDirectory directory = DataDirectory.lock(root, Encryption.NONE)) {
            ClusterMetadata after =
                    ClusterMetadataCodec.read(AtomicFile.read(directory.clusterMetadata(), Encryption.NONE));
            assertThat(groupOf(after, "orphan")).isNotEqualTo(groupOf(before, "orphan"));
            assertThat(groupOf(after, "/")).isEqualTo(groupOf(before, "/"));
        }
    }

    @Test
    void aWipedNodeThatOnceBeganAloneBeginsNoSecondClusterWhileTheFirstAsksAfterIt() throws IOException {
        try (DataDirectory directory = DataDirectory.lock(root, Encryption.NONE)) {
            NodeIdentity self = NodeIdentity.of(directory, "a");
            NodeReport own = new NodeReport(
                    self, "", 0, Set.of("a"), false, Set.of(), false, false, Map.of(), Map.of(), Map.of());
            RpcHandlers rpcHandlers = new RpcHandlers();
            Dialer dialer = new Dialer(
                    network, new SharedKey(ALONE.secret()), NodeProtocol.of("test", new WireSchema()), ALONE.peers());
            Gossip gossip = new Gossip("a", dialer, rpcHandlers, () -> own, heard -> {});
            MetadataStore metadataStore =
                    new MetadataStore(directory.clusterMetadata(), Encryption.NONE, rpcHandlers, adopted -> {});
            rpcHandlers.handle(new NodeReport.Hello("b", true));

            assertThatThrownBy(() -> new ClusterBootstrap(ALONE, self, directory, metadataStore, gossip, dialer)
                            .awaitMetadata(Catalog.initial()))
                    .hasMessageStartingWith("node b counts this one in its cluster");
            assertThat(directory.clusterMetadata()).doesNotExist();
        }
    }

    private Broker start() throws IOException {
        return Broker.open(
                new Broker.Options(
                        false, 64 << 20, InstantSource.system(), null, AliasRules.NONE, SyncTimer.NONE, failures::add),
                host -> Cluster.join(ALONE, root, Encryption.NONE, network, host, Catalog.initial(), new WireSchema()));
    }

    private static UUID groupOf(ClusterMetadata metadata, String vhost) {
        return metadata.placementOf(vhost).orElseThrow().group();
    }
}

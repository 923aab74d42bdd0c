package io.quayside.cluster;

import io.netty.channel.ChannelHandler;
import io.quayside.cluster.gossip.NodeReport;
import io.quayside.cluster.link.NettyTransport;
import io.quayside.cluster.metadata.ClusterMetadata;
import io.quayside.cluster.metadata.GroupPlacement;
import io.quayside.core.BrokerBackend;
import io.quayside.core.ClusterAdmin;
import io.quayside.core.DataDirectory;
import io.quayside.core.VhostHost;
import io.quayside.core.VhostLimit;
import io.quayside.core.access.Catalog;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Vhost;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.FileConversion;
import io.quayside.core.disk.KeyId;
import io.quayside.core.engine.VhostRuntime;
import io.quayside.core.history.HistoryStore;
import io.quayside.core.journal.Snapshot;
import io.quayside.core.journal.StoredFile;
import io.quayside.core.rpc.RpcRequest;
import io.quayside.core.rpc.WireSchema;
import io.quayside.net.Forwarder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The backend of a broker that is one node of a cluster. */
public final class Cluster implements BrokerBackend {
    private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);
    static final String BACKUP_SCRATCH = "backup";

    private static final Duration BOOTSTRAP_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration BOOTSTRAP_TIMEOUT_PER_GROUP = Duration.ofMillis(500);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    private final DataDirectory directory;
    private final VhostHost host;
    final ClusterNode node;

    private Cluster(DataDirectory directory, VhostHost host, ClusterNode node) {
        this.directory = directory;
        this.host = host;
        this.node = node;
    }

    /**
     * Starts this node. If it has no cluster yet, this waits until it has joined or created one.
     *
     * @param initial the catalog to use if this node creates a cluster from an empty directory
     * @param otherCalls the calls that other modules make through {@link #callLeader}
     */
    public static Cluster join(
            ClusterSettings settings,
            Path root,
            Encryption encryption,
            NettyTransport transport,
            VhostHost host,
            Catalog initial,
            WireSchema otherCalls)
            throws IOException {
        DataDirectory directory = DataDirectory.lock(root, encryption);
        try {
            boolean isNew = Files.notExists(directory.clusterMetadata());
            Cluster cluster = new Cluster(
                    directory,
                    host,
                    new ClusterNode(
                            settings,
                            directory,
                            transport,
                            host,
                            initial,
                            NodeProtocol.of(settings.node(), otherCalls)));
            if (!cluster.metadata().members().containsKey(settings.node())) {
                LOG.warn(
                        "This node is not a member, and only forwards. 'quayside cluster add {} {}' makes it one",
                        settings.node(),
                        settings.ownAddress());
            } else if (isNew) {
                cluster.awaitGroupsServed();
            }
            return cluster;
        } catch (IOException | RuntimeException e) {
            directory.close();
            throw e;
        }
    }

    /** Waits as long as new groups make progress, so that the first clients find every vhost served. */
    private void awaitGroupsServed() {
        long fewestUnserved = Long.MAX_VALUE;
        long deadline = System.nanoTime() + BOOTSTRAP_TIMEOUT.toNanos();
        while (deadline - System.nanoTime() > 0) {
            long bootstrapping = 0;
            long unserved = 0;
            for (GroupPlacement placement : metadata().placements().values()) {
                bootstrapping += placement.isBootstrapping() ? 1 : 0;
                unserved += isServed(placement) ? 0 : 1;
            }
            if (unserved == 0) {
                return;
            } else if (unserved < fewestUnserved) {
                fewestUnserved = unserved;
                // New groups take each step together, so none is finished until all have taken the first steps.
                deadline = System.nanoTime()
                        + BOOTSTRAP_TIMEOUT
                                .plus(BOOTSTRAP_TIMEOUT_PER_GROUP.multipliedBy(bootstrapping))
                                .toNanos();
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }

    private boolean isServed(GroupPlacement placement) {
        return !placement.isBootstrapping()
                && node.gossip.servingNode(placement.group()).isPresent();
    }

    public Forwarder forwarder() {
        return node.tunnels;
    }

    /** Gives {@code listener} the client connections that other nodes forward. */
    public void acceptForwarded(Forwarder.ListenerType listenerType, ChannelHandler listener) {
        node.tunnels.addListener(listenerType, listener);
    }

    private ClusterMetadata metadata() {
        return node.metadataStore.get();
    }

    @Override
    public byte[] secret() {
        return metadata().data().secret();
    }

    @Override
    public String id() {
        return metadata().data().id();
    }

    @Override
    public void change(UnaryOperator<Catalog> change) throws IOException {
        Set<String> before = metadata().vhosts().keySet();
        node.proposer.change(metadata -> {
            ClusterMetadata next = metadata.with(change.apply(metadata.data().catalog()), this::chooseBootstrapDisk);
            for (String member : next.members().keySet()) {
                VhostLimit limit = member.equals(node.self.node())
                        ? VhostLimit.ofThisNode(
                                host.memory(), metadata.vhostsOn(member).size())
                        : VhostLimit.ofNode(host.options().heapBytes());
                limit.check("node " + member, metadata.vhosts().keySet(), next.vhostsOn(member));
            }
            return next;
        });
        if (!before.containsAll(metadata().vhosts().keySet())) {
            awaitGroupsServed();
        }
    }

    private String chooseBootstrapDisk(List<String> nodes) {
        return nodes.stream()
                .flatMap(each -> node.gossip.reportOf(each).stream())
                .sorted(Comparator.comparing(NodeReport::isShortOfSpace))
                .map(NodeReport::identity)
                .findFirst()
                .orElse(node.self)
                .diskId();
    }

    @Override
    public Optional<Vhost> findVhost(String vhost) {
        return host.vhost(vhost).<Vhost>map(local -> local).or(() -> Optional.of(node.remoteVhost(vhost)));
    }

    @Override
    public Snapshot snapshot(String vhost) throws IOException {
        Optional<VhostRuntime> local = host.vhost(vhost);
        return local.isPresent()
                ? local.get().snapshot()
                : requireOwnKey(vhost, node.remoteVhost(vhost).snapshot());
    }

    /** All the files of a backup must have one key. All the files of a snapshot do, since they are one node's. */
    private Snapshot requireOwnKey(String vhost, Snapshot snapshot) throws IOException {
        try {
            StoredFile sample = snapshot.files().get(0);
            Optional<KeyId> key = FileConversion.keyOf(
                    sample.reader().read(0, (int) Math.min(sample.bytes(), FileConversion.HEADER_BYTES)));
            if (key.isPresent() && !key.get().equals(encryptionKey())) {
                throw new Refusal(
                        Refusal.Reason.CONFLICT,
                        "the leader of vhost '" + vhost + "' stores it with " + key.get() + ", and this node uses "
                                + encryptionKey() + ". Back up once every node has the same --encryption-key-file");
            }
            return snapshot;
        } catch (IOException | Refusal e) {
            snapshot.close();
            throw e;
        }
    }

    @Override
    public Optional<HistoryStore> historyStore() {
        return Optional.of(directory.history());
    }

    @Override
    public KeyId encryptionKey() {
        return directory.encryption().keyId();
    }

    @Override
    public <R> R callLeader(String vhost, RpcRequest<R> request) throws IOException {
        return node.router.call(vhost, request);
    }

    @Override
    public Optional<byte[]> read(String name) {
        return metadata().data().document(name);
    }

    @Override
    public void update(String name, Function<Optional<byte[]>, byte[]> change) throws IOException {
        node.proposer.change(metadata -> metadata.with(
                metadata.data().withDocument(name, change.apply(metadata.data().document(name)))));
    }

    /** The files as a standalone server would have them, so that a backup can start such a server, or a new cluster. */
    @Override
    public synchronized List<StoredFile> serverFiles() throws IOException {
        Path scratch = directory.cluster().resolve(BACKUP_SCRATCH);
        Directories.deleteTree(scratch);
        try (DataDirectory copy = DataDirectory.lock(scratch, directory.encryption())) {
            copy.store(metadata().data());
            return copy.openServerFiles();
        } finally {
            Directories.deleteTree(scratch);
        }
    }

    @Override
    public OptionalLong freeBytes() throws IOException {
        return OptionalLong.of(directory.reserve().freeBytes());
    }

    @Override
    public Optional<ClusterAdmin> cluster() {
        return Optional.of(node.admin);
    }

    @Override
    public void close() throws IOException {
        try (directory) {
            node.close();
        }
    }
}

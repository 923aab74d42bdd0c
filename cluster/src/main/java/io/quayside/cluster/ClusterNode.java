package io.quayside.cluster;

import io.quayside.cluster.control.LeaderLoadMonitor;
import io.quayside.cluster.control.MetadataProposer;
import io.quayside.cluster.control.NodeDisk;
import io.quayside.cluster.control.PlacementReconciler;
import io.quayside.cluster.control.ReplicaHosts;
import io.quayside.cluster.control.ReplicaRepairs;
import io.quayside.cluster.control.SeedVhosts;
import io.quayside.cluster.forward.ClientTunnels;
import io.quayside.cluster.forward.LeaderRouter;
import io.quayside.cluster.gossip.Gossip;
import io.quayside.cluster.gossip.NodeIdentity;
import io.quayside.cluster.gossip.NodeReport;
import io.quayside.cluster.gossip.UserActivityExchange;
import io.quayside.cluster.link.Dialer;
import io.quayside.cluster.link.LinkProtocol;
import io.quayside.cluster.link.NettyTransport;
import io.quayside.cluster.link.RpcServer;
import io.quayside.cluster.link.SharedKey;
import io.quayside.cluster.link.WorkerPool;
import io.quayside.cluster.metadata.ClusterMetadata;
import io.quayside.cluster.metadata.MetadataStore;
import io.quayside.cluster.metadata.NodeRemovalCheck;
import io.quayside.cluster.raft.RaftNode;
import io.quayside.cluster.raft.Replica;
import io.quayside.cluster.remote.RemoteVhost;
import io.quayside.cluster.remote.RemoteVhostService;
import io.quayside.core.DataDirectory;
import io.quayside.core.VhostHost;
import io.quayside.core.VhostLimit;
import io.quayside.core.access.Catalog;
import io.quayside.core.api.Alarm;
import io.quayside.core.rpc.RpcHandlers;
import io.quayside.core.rpc.WireCodec;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the parts of one node together, and runs the control loop that drives them. */
final class ClusterNode implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterNode.class);
    static final String GROUPS = "groups";

    private static final Duration ROUND_INTERVAL = Duration.ofMillis(100);

    /** A round looks at every group, so rounds come less often while nothing changes. */
    private static final Duration IDLE_ROUND_INTERVAL = Duration.ofMillis(500);

    /** A node that keeps crashing must not be given leadership each time that it comes back. */
    private static final Duration MIN_STABLE_UPTIME = Duration.ofSeconds(3);

    final NodeIdentity self;
    final MetadataStore metadataStore;
    final Gossip gossip;
    final LeaderRouter router;
    final ClientTunnels tunnels;
    final MetadataProposer proposer;
    final ClusterAdminService admin;
    final LeaderLoadMonitor leaderLoads;

    private final ClusterSettings settings;
    private final DataDirectory directory;
    private final VhostHost host;
    private final NodeDisk disk;
    private final WireCodec codec;
    private final Dialer dialer;
    private final RaftNode raft;
    private final PlacementReconciler reconciler;
    private final ReplicaRepairs repairs;
    private final RpcServer rpcServer;
    private final Executor workers = new WorkerPool("cluster");
    private final Thread controlThread = new Thread(this::runControlLoop, "cluster-control");
    private final long startedAt = System.nanoTime();

    /** Rebuilt in each round. */
    private volatile NodeReport report;

    private volatile boolean leaving;
    private final AtomicBoolean roundDue = new AtomicBoolean(true);

    ClusterNode(
            ClusterSettings settings,
            DataDirectory directory,
            NettyTransport transport,
            VhostHost host,
            Catalog initial,
            LinkProtocol protocol)
            throws IOException {
        this.settings = settings;
        this.directory = directory;
        this.host = host;
        this.disk = new NodeDisk(directory.reserve());

        SharedKey key = new SharedKey(settings.secret());
        RpcHandlers rpcHandlers = host.rpcHandlers();
        this.codec = protocol.codec();
        this.dialer = new Dialer(transport, key, protocol, settings.peers());
        PeerKeys peerKeys = new PeerKeys(settings.node(), directory.encryption(), dialer);
        peerKeys.answerWith(rpcHandlers);
        NodeConversion.runIfNeeded(directory, settings.peers().keySet(), peerKeys);
        this.self = NodeIdentity.of(directory, settings.node());
        this.metadataStore = new MetadataStore(
                directory.clusterMetadata(), directory.encryption(), rpcHandlers, this::onMetadataChanged);
        UserActivityExchange userActivity = new UserActivityExchange(host, dialer);
        this.gossip = new Gossip(self.node(), dialer, rpcHandlers, () -> report, other -> {
            fetchMetadataIfNewer(other);
            userActivity.fetchFrom(other.node());
        });
        metadataStore.load();
        this.raft = new RaftNode(
                self.node(),
                directory.cluster().resolve(GROUPS),
                directory.encryption(),
                host.memory(),
                () -> metadataStore.find().map(ClusterMetadata::vhostsPerNode).orElse(0),
                dialer,
                rpcHandlers,
                new ReplicaHosts(
                        metadataStore, gossip, host, disk, directory.encryption(), self.node(), this::requestRound));
        this.report = report(Map.of());
        this.router = new LeaderRouter(self.node(), metadataStore, gossip, dialer, rpcHandlers);
        this.tunnels = new ClientTunnels(host, router);
        this.proposer = new MetadataProposer(metadataStore, raft, router, gossip, dialer, rpcHandlers, workers);
        this.repairs = new ReplicaRepairs(self.node(), metadataStore, raft, gossip, dialer, rpcHandlers);
        this.leaderLoads =
                new LeaderLoadMonitor(self.node(), metadataStore, raft, gossip, dialer, proposer, rpcHandlers);
        VhostLimit limit = VhostLimit.ofNode(host.options().heapBytes());
        this.admin = new ClusterAdminService(
                self.node(), metadataStore, gossip, proposer, dialer, repairs, new NodeRemovalCheck(limit));
        this.reconciler = new PlacementReconciler(
                self, metadataStore, raft, gossip, proposer, new SeedVhosts(directory, metadataStore), disk, workers);
        RemoteVhostService remoteVhosts = new RemoteVhostService(host, codec);
        this.rpcServer =
                new RpcServer(transport, protocol, rpcHandlers, raft::receiveAppend, workers, (caller, own) -> {
                    remoteVhosts.register(caller, own);
                    tunnels.registerHandlers(caller, own);
                });
        try {
            rpcServer.listen(transport, key, settings.ownAddress());
            controlThread.start();
            new ClusterBootstrap(settings, self, directory, metadataStore, gossip, dialer).awaitMetadata(initial);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    RemoteVhost remoteVhost(String name) {
        return new RemoteVhost(name, router, codec, workers);
    }

    private void onMetadataChanged(ClusterMetadata metadata) {
        metadata.members().forEach(dialer::learn);
        host.applyCatalog(metadata.data().catalog());
        host.notifyWatchers();
        requestRound();
    }

    private void requestRound() {
        roundDue.set(true);
        LockSupport.unpark(controlThread);
    }

    private void fetchMetadataIfNewer(NodeReport other) throws IOException {
        if (metadataStore
                .find()
                .filter(own -> own.version() < other.metadataVersion())
                .isPresent()) {
            metadataStore.fetchFrom(other.node(), dialer);
        }
    }

    private void runControlLoop() {
        try {
            long roundAt = System.nanoTime();
            long changesSeen = 0;
            while (!leaving) {
                Optional<ClusterMetadata> known = metadataStore.find();
                if (known.isPresent()) {
                    disk.reserve().keepHeadroom();
                    leaderLoads.sampleIfDue(workers);
                }
                gossip.pollOnly(known.map(ClusterMetadata::members)
                        .orElse(settings.peers())
                        .keySet());
                if (roundDue.getAndSet(false)
                        || gossip.changeCount() != changesSeen
                        || reconciler.hasRunningSteps()
                        || System.nanoTime() - roundAt >= IDLE_ROUND_INTERVAL.toNanos()) {
                    changesSeen = gossip.changeCount();
                    publish(report(known.isPresent() ? reconciler.reconcileAll() : Map.of()));
                    repairs.reviewLocalDamage();
                    roundAt = System.nanoTime();
                }
                router.closeStaleLinks();
                host.tenants().keepReportsOf(gossip.reachableNodes());
                rpcServer.closeHandedOverUnless(gossip::isPolledBy);
                LockSupport.parkNanos(ROUND_INTERVAL.toNanos());
            }
        } catch (IOException | RuntimeException | Error e) {
            host.options().onFailure().accept(e);
        }
    }

    private void publish(NodeReport fresh) {
        if (fresh.equals(report)) {
            return;
        }
        if (fresh.isShortOfSpace() && !report.isShortOfSpace()) {
            LOG.warn("This node is short of disk space. It hands over its vhosts, and is sent no messages while a "
                    + "majority of the other nodes has room");
        } else if (!fresh.isShortOfSpace() && report.isShortOfSpace()) {
            LOG.info("This node has disk space again, and catches up");
        }
        report = fresh;
        roundDue.set(true);
    }

    /** @param knownStatuses the statuses that this round has already computed */
    private NodeReport report(Map<UUID, Replica.Status> knownStatuses) throws IOException {
        Optional<ClusterMetadata> register = metadataStore.find();
        Map<UUID, Replica.Status> groups = new HashMap<>(knownStatuses);
        raft.replicas().forEach((group, replica) -> groups.computeIfAbsent(group, unseen -> replica.status()));
        Map<String, Alarm> alarms = new HashMap<>();
        host.vhosts()
                .forEach(vhost ->
                        Optional.ofNullable(vhost.alarm()).ifPresent(alarm -> alarms.put(vhost.name(), alarm)));
        return new NodeReport(
                self,
                register.map(known -> known.data().id()).orElse(""),
                register.map(ClusterMetadata::version).orElse(0L),
                settings.peers().keySet(),
                register.isEmpty() && directory.hasServerData(),
                gossip.reachableNodes(),
                !leaving && System.nanoTime() - startedAt > MIN_STABLE_UPTIME.toNanos(),
                disk.isShortOfSpace(),
                groups,
                alarms,
                raft.damaged().all());
    }

    @Override
    public void close() throws IOException {
        leaving = true;
        try {
            controlThread.join();
            report = report(Map.of());
            reconciler.handOverAll();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            gossip.close();
            raft.close();
            router.closeAll();
            rpcServer.close();
        }
    }
}

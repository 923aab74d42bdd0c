package io.quayside.cluster.control;

import io.quayside.cluster.gossip.Gossip;
import io.quayside.cluster.link.Dialer;
import io.quayside.cluster.link.RpcServer;
import io.quayside.cluster.metadata.ClusterMetadata;
import io.quayside.cluster.metadata.GroupPlacement;
import io.quayside.cluster.metadata.LeaderLoadBalancer;
import io.quayside.cluster.metadata.LeaderLoadBalancer.VhostLoad;
import io.quayside.cluster.metadata.MetadataStore;
import io.quayside.cluster.raft.RaftNode;
import io.quayside.cluster.vhost.ReplicatedVhost;
import io.quayside.core.rpc.RpcHandlers;
import io.quayside.core.rpc.RpcRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Samples the load of every vhost, and changes a planned leader when {@link LeaderLoadBalancer} says so. Every node
 * reports its work, and the node that leads the metadata decides. Thread-safe.
 */
public final class LeaderLoadMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderLoadMonitor.class);
    private static final Duration SAMPLE_INTERVAL = Duration.ofSeconds(10);

    private final String self;
    private final MetadataStore metadataStore;
    private final RaftNode raft;
    private final Gossip gossip;
    private final Dialer dialer;
    private final MetadataProposer proposer;
    private final LeaderLoadBalancer balancer = new LeaderLoadBalancer();
    private final AtomicBoolean sampling = new AtomicBoolean();

    private Map<UUID, Work> lastWork = Map.of();
    private volatile long sampledAt = System.nanoTime();

    /** Answered with {@link ReplicatedVhost#workDone} of each group that the node serves. */
    public record ReadWork() implements RpcRequest<Map<UUID, Long>>, RpcServer.NonBlocking {}

    private record Work(String node, long units) {}

    public LeaderLoadMonitor(
            String self,
            MetadataStore metadataStore,
            RaftNode raft,
            Gossip gossip,
            Dialer dialer,
            MetadataProposer proposer,
            RpcHandlers rpcHandlers) {
        this.self = self;
        this.metadataStore = metadataStore;
        this.raft = raft;
        this.gossip = gossip;
        this.dialer = dialer;
        this.proposer = proposer;
        rpcHandlers.register(ReadWork.class, read -> ownWork());
    }

    private Map<UUID, Long> ownWork() {
        Map<UUID, Long> work = new HashMap<>();
        raft.replicas().forEach((group, replica) -> {
            if (replica.state() instanceof ReplicatedVhost vhost) {
                vhost.workDone().ifPresent(units -> work.put(group, units));
            }
        });
        return work;
    }

    /** Does not block. */
    public void sampleIfDue(Executor workers) {
        Duration elapsed = Duration.ofNanos(System.nanoTime() - sampledAt);
        if (elapsed.compareTo(SAMPLE_INTERVAL) >= 0 && sampling.compareAndSet(false, true)) {
            sampledAt = System.nanoTime();
            workers.execute(() -> {
                try {
                    sample(elapsed);
                } finally {
                    sampling.set(false);
                }
            });
        }
    }

    /** @param elapsed the time since the last sample */
    public synchronized void sample(Duration elapsed) {
        ClusterMetadata metadata = metadataStore.get();
        boolean decides = gossip.servingNode(metadata.metadataGroup().group()).equals(Optional.of(self));
        Map<UUID, Work> work = decides && metadata.vhosts().size() > 1 ? readWork(metadata) : Map.of();
        List<VhostLoad> loads = loadsSinceLastSample(metadata, work, elapsed);
        lastWork = work;
        balancer.observe(loads).ifPresent(move -> propose(metadata, move));
    }

    private Map<UUID, Work> readWork(ClusterMetadata metadata) {
        Map<UUID, Work> work = new HashMap<>();
        for (String node : metadata.members().keySet()) {
            try {
                Map<UUID, Long> own = node.equals(self)
                        ? ownWork()
                        : dialer.shared(node, Dialer.Purpose.GOSSIP).call(new ReadWork(), Gossip.TIMEOUT);
                own.forEach((group, units) -> work.put(group, new Work(node, units)));
            } catch (IOException e) {
                LOG.debug("No leader moves for its load while node {} does not answer: {}", node, e.getMessage());
                return Map.of();
            }
        }
        return work;
    }

    /** Empty if a vhost is served by another node than planned, since the loads are then about to change. */
    private List<VhostLoad> loadsSinceLastSample(ClusterMetadata metadata, Map<UUID, Work> work, Duration elapsed) {
        List<VhostLoad> loads = new ArrayList<>();
        for (GroupPlacement placement : metadata.vhosts().values()) {
            Work before = lastWork.get(placement.group());
            Work now = work.get(placement.group());
            if (before == null || now == null) {
                continue;
            }
            if (!now.node().equals(placement.leader())
                    || !before.node().equals(now.node())
                    || now.units() < before.units()) {
                return List.of();
            }
            loads.add(new VhostLoad(
                    placement, (now.units() - before.units()) * 1000 / elapsed.toMillis(), successors(placement)));
        }
        return loads;
    }

    private Set<String> successors(GroupPlacement placement) {
        return gossip.leaderOf(placement.group()).stream()
                .flatMap(leader -> leader.status().upToDateNodes().stream())
                .filter(node -> placement.nodes().indexOf(node) > 0)
                .filter(node -> gossip.reportOf(node)
                        .filter(report -> report.isStable() && !report.isShortOfSpace())
                        .isPresent())
                .collect(Collectors.toSet());
    }

    private void propose(ClusterMetadata metadata, LeaderLoadBalancer.Move move) {
        String vhost = metadata.vhostOf(move.group()).orElseThrow();
        LOG.info("Node {} is much busier than node {}, which is to lead vhost '{}'", move.from(), move.to(), vhost);
        try {
            // An operator may have changed the placement since the sample.
            proposer.change(latest -> latest.withPlacement(
                    move.group(),
                    placement -> placement.equals(metadata.vhosts().get(vhost))
                            ? placement.withLeader(move.to())
                            : placement));
        } catch (IOException e) {
            LOG.warn("Vhost '{}' keeps its leader: {}", vhost, e.getMessage());
        }
    }
}

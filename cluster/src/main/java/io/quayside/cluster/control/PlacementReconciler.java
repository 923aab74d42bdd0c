package io.quayside.cluster.control;

import io.quayside.cluster.gossip.Gossip;
import io.quayside.cluster.gossip.NodeIdentity;
import io.quayside.cluster.metadata.GroupPlacement;
import io.quayside.cluster.metadata.MetadataStore;
import io.quayside.cluster.raft.RaftNode;
import io.quayside.cluster.raft.Replica;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings this node's groups in line with the placements in the metadata, one step at a time. Each step is a request to
 * Ratis, which refuses any step that would be unsafe.
 */
public final class PlacementReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(PlacementReconciler.class);

    /** Handing over leadership closes the vhost's clients, so a failed attempt is not repeated soon. */
    private static final Duration HAND_OVER_INTERVAL = Duration.ofSeconds(15);

    /** Each step syncs and may hold an election. Hundreds of steps at once would make each other time out. */
    private static final int MAX_RUNNING_STEPS = 16;

    private static final int MAX_REOPENINGS_PER_MINUTE = 20;

    private final NodeIdentity self;
    private final MetadataStore metadataStore;
    private final RaftNode raft;
    private final Gossip gossip;
    private final MetadataProposer proposer;
    private final SeedVhosts seeds;
    private final NodeDisk disk;
    private final Executor workers;
    private final Map<UUID, CompletableFuture<?>> runningSteps = new HashMap<>();
    private final Map<GroupPlacement, Long> handedOverAt = new HashMap<>();
    private final Map<UUID, List<Long>> reopenedAt = new HashMap<>();
    private final Set<UUID> bootstrappedSinceStart = new HashSet<>();
    private final Set<UUID> seedsDiscarded = new HashSet<>();

    public PlacementReconciler(
            NodeIdentity self,
            MetadataStore metadataStore,
            RaftNode raft,
            Gossip gossip,
            MetadataProposer proposer,
            SeedVhosts seeds,
            NodeDisk disk,
            Executor workers) {
        this.disk = disk;
        this.self = self;
        this.metadataStore = metadataStore;
        this.raft = raft;
        this.gossip = gossip;
        this.proposer = proposer;
        this.seeds = seeds;
        this.workers = workers;
    }

    /** For one thread. Returns the statuses that it computed on the way, whose groups are all still on this node. */
    public Map<UUID, Replica.Status> reconcileAll() throws IOException {
        raft.stopDamaged();
        Map<UUID, GroupPlacement> planned = metadataStore.get().placements();
        for (UUID group : raft.replicas().keySet()) {
            if (!planned.containsKey(group)) {
                raft.leave(group, "the vhost is deleted");
            }
        }
        runningSteps.values().removeIf(CompletableFuture::isDone);
        handedOverAt.values().removeIf(at -> System.nanoTime() - at > HAND_OVER_INTERVAL.toNanos());
        seedsDiscarded.retainAll(planned.keySet());
        Map<UUID, Replica.Status> seen = new HashMap<>();
        for (GroupPlacement placement : planned.values()) {
            if (!raft.damaged().contains(placement.group())) {
                reconcile(placement, seen);
            }
        }
        return seen;
    }

    public boolean hasRunningSteps() {
        return !runningSteps.isEmpty();
    }

    private void reconcile(GroupPlacement placement, Map<UUID, Replica.Status> seen) throws IOException {
        UUID group = placement.group();
        if (placement.leader().equals(self.node())
                && !runningSteps.containsKey(group)
                && hasLostBootstrapDisk(placement)) {
            runningSteps.put(
                    group, updatePlacement(group, old -> old.isBootstrapping() ? old.restartedOn(self.diskId()) : old));
        }
        Optional<Replica> replica = raft.replica(group);
        boolean isBootstrapNode = placement.bootstrapDisk().equals(self.diskId());
        boolean isWanted = placement.nodes().contains(self.node());
        // Ratis stores the voters with the first entry, so a group whose bootstrap stopped before that has no voters.
        if (isBootstrapNode
                && replica.filter(found -> bootstrappedSinceStart.contains(group)
                                || found.status().votersSince() >= 0)
                        .isEmpty()) {
            if (!disk.isFull()) {
                bootstrappedSinceStart.add(group);
                raft.bootstrap(group, seeds.prepare(group));
            }
        } else if (replica.isEmpty()) {
            if (isWanted && isExcludedByLeader(group, -1) && !disk.isFull()) {
                raft.join(group);
            }
        } else if (!isBootstrapNode
                && (!isWanted || !replica.get().isAlive())
                && isExcludedByLeader(group, replica.get().status().votersSince())) {
            raft.leave(group, "the vhost has moved");
        } else if (!replica.get().isAlive()) {
            if (!disk.isFull()) {
                reopen(group);
            }
        } else {
            if (!placement.isBootstrapping() && seedsDiscarded.add(group)) {
                seeds.discard(group);
            }
            replica.get().reviewLeadership();
            replica.get().reviewReplication();
            if (!runningSteps.containsKey(group) && runningSteps.size() < MAX_RUNNING_STEPS) {
                Replica.Status status = replica.get().status();
                seen.put(group, status);
                nextStep(placement, replica.get(), status).ifPresent(step -> runningSteps.put(group, step));
            }
        }
    }

    /** Ratis closes a group in which this node has no vote, even if the node is about to be given one. */
    private void reopen(UUID group) throws IOException {
        List<Long> times = reopenedAt.computeIfAbsent(group, first -> new ArrayList<>());
        times.removeIf(at -> System.nanoTime() - at > TimeUnit.MINUTES.toNanos(1));
        times.add(System.nanoTime());
        if (times.size() > MAX_REOPENINGS_PER_MINUTE) {
            throw new IOException("Ratis keeps closing the group " + group + "; the log says why");
        }
        raft.reopen(group);
    }

    /**
     * True if the disk that was to bootstrap the group was lost before any other node had a vote. Such a group has
     * never served.
     */
    private boolean hasLostBootstrapDisk(GroupPlacement placement) {
        return placement.isBootstrapping()
                && gossip.leaderOf(placement.group()).isEmpty()
                && metadataStore.get().members().keySet().stream()
                        .allMatch(node -> gossip.reportOf(node)
                                .filter(report -> !report.identity().diskId().equals(placement.bootstrapDisk())
                                        && report.statusIn(placement.group())
                                                .filter(status -> status.votersSince() >= 0
                                                        && status.voters().size() != 1)
                                                .isEmpty())
                                .isPresent());
    }

    /**
     * True if the group's leader says that this node has no vote. A node that has lost its disk has forgotten its votes
     * and its log, and could help elect a node that lacks confirmed messages. So it rejoins only as a new member, after
     * the leader has removed it.
     */
    private boolean isExcludedByLeader(UUID group, long since) {
        return gossip.leaderOf(group)
                .map(Gossip.LeaderClaim::status)
                .filter(leader -> !leader.voters().isEmpty()
                        && !leader.voters().contains(self.node())
                        && leader.votersSince() >= since)
                .isPresent();
    }

    /** Starts the group's next change of voters or of leader, if this node leads the group and a change is needed. */
    private Optional<CompletableFuture<?>> nextStep(GroupPlacement placement, Replica replica, Replica.Status status) {
        List<String> voters = status.voters();
        if (!status.isLeader() || voters.isEmpty()) {
            return Optional.empty();
        }
        UUID group = placement.group();
        List<String> votersWithData = voters.stream()
                .filter(node -> gossip.reportOf(node)
                        .filter(report -> report.statusIn(group).isEmpty())
                        .isEmpty())
                .toList();
        List<String> newcomers = placement.nodes().stream()
                .filter(node -> !voters.contains(node)
                        && gossip.reportOf(node)
                                .flatMap(report -> report.statusIn(group))
                                .isPresent())
                // A newcomer refuses to vote until it hears of the change. If a sole voter loses the lead
                // before then, Ratis can elect it again only if there is one newcomer.
                .limit(voters.size() == 1 ? 1 : Long.MAX_VALUE)
                .toList();
        if (votersWithData.size() < voters.size() && 2 * votersWithData.size() > voters.size()) {
            return Optional.of(setVoters(placement, replica, votersWithData));
        } else if (!newcomers.isEmpty()) {
            return Optional.of(setVoters(
                    placement,
                    replica,
                    Stream.concat(voters.stream(), newcomers.stream()).toList()));
        } else if (placement.isBootstrapping()) {
            return voters.size() < placement.quorum()
                    ? Optional.empty()
                    : Optional.of(updatePlacement(group, GroupPlacement::bootstrapped));
        }
        boolean isComplete = voters.containsAll(placement.nodes());
        boolean mustGiveUpLead = (isComplete && !placement.nodes().contains(self.node()))
                || gossip.nodesShortOfSpace().contains(self.node());
        Optional<String> successor = placement.nodes().stream()
                .limit(mustGiveUpLead ? Long.MAX_VALUE : 1)
                .filter(node -> canTakeOver(node, group, status))
                .findFirst();
        if (successor.isPresent() && handedOverAt.putIfAbsent(placement, System.nanoTime()) == null) {
            return Optional.of(replica.handOver(successor.get()));
        } else if (isComplete
                && voters.size() > placement.nodes().size()
                && placement.nodes().contains(self.node())) {
            return Optional.of(setVoters(placement, replica, placement.nodes()));
        }
        return Optional.empty();
    }

    private boolean canTakeOver(String node, UUID group, Replica.Status status) {
        return !node.equals(self.node())
                && status.upToDateNodes().contains(node)
                && gossip.reportOf(node)
                        .filter(report -> report.isStable()
                                && !report.isShortOfSpace()
                                && report.statusIn(group)
                                        .filter(Replica.Status::isReplaying)
                                        .isEmpty()
                                && status.upToDateNodes().stream()
                                        .allMatch(voter -> voter.equals(node)
                                                || report.reachableNodes().contains(voter)))
                        .isPresent();
    }

    private CompletableFuture<?> setVoters(GroupPlacement placement, Replica replica, List<String> voters) {
        String name = metadataStore
                .get()
                .vhostOf(placement.group())
                .map(vhost -> "Vhost '" + vhost + "'")
                .orElse("The register");
        return replica.setVoters(voters).whenComplete((done, failure) -> {
            if (failure == null) {
                LOG.info("{} is now on {}", name, String.join(", ", new TreeSet<>(voters)));
            } else {
                LOG.debug("{} could not be put on {}: {}", name, voters, failure.toString());
            }
        });
    }

    private CompletableFuture<?> updatePlacement(UUID group, UnaryOperator<GroupPlacement> change) {
        return CompletableFuture.runAsync(
                () -> {
                    try {
                        proposer.change(metadata -> metadata.withPlacement(group, change));
                    } catch (IOException e) {
                        LOG.debug("The register will be told later of the group {}: {}", group, e.getMessage());
                    }
                },
                workers);
    }

    /** Before this node stops, hands each group that it leads to an up-to-date node. Any thread may call it. */
    public void handOverAll() {
        List<CompletableFuture<?>> handOvers = new ArrayList<>();
        raft.replicas().forEach((group, replica) -> {
            Replica.Status status = replica.status();
            status.upToDateNodes().stream()
                    .filter(node -> status.voters().contains(node) && canTakeOver(node, group, status))
                    .findFirst()
                    .ifPresent(successor -> handOvers.add(replica.handOver(successor)));
        });
        handOvers.forEach(CompletableFuture::join);
    }
}

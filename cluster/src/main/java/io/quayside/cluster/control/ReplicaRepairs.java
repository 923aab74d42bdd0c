package io.quayside.cluster.control;

import io.quayside.cluster.gossip.Gossip;
import io.quayside.cluster.link.Dialer;
import io.quayside.cluster.link.NodeLink;
import io.quayside.cluster.metadata.ClusterMetadata;
import io.quayside.cluster.metadata.GroupPlacement;
import io.quayside.cluster.metadata.MetadataStore;
import io.quayside.cluster.raft.RaftNode;
import io.quayside.cluster.raft.Replica;
import io.quayside.cluster.vhost.SnapshotCheck;
import io.quayside.core.api.Refusal;
import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Encryption;
import io.quayside.core.report.Damage;
import io.quayside.core.rpc.RpcHandlers;
import io.quayside.core.rpc.RpcRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports damaged copies of vhosts, and replaces a copy when the operator asks. A repair only sets the damaged files
 * aside. The node then looks as if its disk were empty, and {@link PlacementReconciler} has it rejoin as a new member
 * once it has lost its vote.
 */
public final class ReplicaRepairs {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaRepairs.class);

    /** The operator waits during the check, and the {@code quayside} command gives up after ten minutes. */
    private static final Duration VERIFY_TIMEOUT = Duration.ofMinutes(5);

    private static final Duration CALL_TIMEOUT = VERIFY_TIMEOUT.plusMinutes(1);

    private final String self;
    private final MetadataStore metadataStore;
    private final RaftNode raft;
    private final Gossip gossip;
    private final Dialer dialer;
    private final RpcHandlers rpcHandlers;

    /** For the thread that calls {@link #reviewLocalDamage}. */
    private final Set<UUID> logged = new HashSet<>();

    /** Asks the leader to check the snapshot that it would send. Answered with the damage, if there is any. */
    public record VerifySnapshot(UUID group) implements RpcRequest<Optional<String>> {}

    /** Asks a node to set its damaged copy aside. Answered with the new path of the damaged files. */
    public record SetAside(UUID group) implements RpcRequest<String> {}

    public ReplicaRepairs(
            String self,
            MetadataStore metadataStore,
            RaftNode raft,
            Gossip gossip,
            Dialer dialer,
            RpcHandlers rpcHandlers) {
        this.self = self;
        this.metadataStore = metadataStore;
        this.raft = raft;
        this.gossip = gossip;
        this.dialer = dialer;
        this.rpcHandlers = rpcHandlers;
        rpcHandlers.register(VerifySnapshot.class, asked -> damageInSnapshot(asked.group()));
        rpcHandlers.register(SetAside.class, asked -> setAside(asked.group()));
    }

    /** This node's damaged copies. */
    public List<Damage> localDamage() {
        return raft.damaged().all().entrySet().stream()
                .flatMap(copy -> metadataStore.get().vhostOf(copy.getKey()).stream()
                        .map(vhost -> Damage.ofCopy(vhost, self, copy.getValue())))
                .toList();
    }

    /** The damaged copies of the vhost on the reachable members. */
    public List<Damage> damageOf(String vhost, UUID group) {
        return metadataStore.get().members().keySet().stream()
                .flatMap(node -> reason(node, group).map(what -> Damage.ofCopy(vhost, node, what)).stream())
                .toList();
    }

    public boolean isDamaged(String node, UUID group) {
        return reason(node, group).isPresent();
    }

    private Optional<String> reason(String node, UUID group) {
        return gossip.reportOf(node).map(report -> report.damaged().get(group));
    }

    /**
     * Logs each damaged copy once in each run of the node, and sets aside the copies of deleted vhosts. For one thread.
     */
    public void reviewLocalDamage() throws IOException {
        Map<UUID, String> damaged = raft.damaged().all();
        logged.retainAll(damaged.keySet());
        for (Map.Entry<UUID, String> copy : damaged.entrySet()) {
            Optional<ClusterMetadata> register = metadataStore.find();
            Optional<String> vhost = register.flatMap(known -> known.vhostOf(copy.getKey()));
            if (vhost.isPresent() && logged.add(copy.getKey())) {
                LOG.error(
                        "The {}",
                        Damage.ofCopy(vhost.get(), self, copy.getValue()).text());
            } else if (vhost.isEmpty() && register.isPresent()) {
                LOG.info(
                        "The damaged copy of a deleted vhost is now in {}",
                        raft.damaged().setAside(copy.getKey()));
            }
        }
    }

    /** Any node may run this. Returns the path of the damaged files on {@code node}. */
    public String repair(String vhost, String node) throws IOException {
        GroupPlacement placement = metadataStore
                .get()
                .placementOf(vhost)
                .orElseThrow(() -> new Refusal(Refusal.Reason.NOT_FOUND, "there is no vhost '" + vhost + "'"));
        UUID group = placement.group();
        if (!metadataStore.get().members().containsKey(node)) {
            throw new Refusal(Refusal.Reason.NOT_FOUND, "there is no node " + node);
        } else if (gossip.reportOf(node).isEmpty()) {
            throw conflict("node " + node + " does not answer");
        } else if (!isDamaged(node, group)) {
            throw conflict("node " + node + " has no damaged copy of vhost '" + vhost + "'");
        }
        // Not during the group's bootstrap, when a bootstrap node without a copy would create the group again, empty.
        String leader = gossip.servingNode(group)
                .filter(any -> !placement.isBootstrapping())
                .orElseThrow(
                        () -> conflict("no other node serves vhost '" + vhost + "', so there is no copy to fetch"));
        Optional<String> damage = callNode(leader, new VerifySnapshot(group));
        if (damage.isPresent()) {
            throw conflict("the copy that node " + leader + " would send is damaged too: " + damage.get()
                    + ". First have another node lead the vhost, with 'quayside cluster transfer'");
        }
        return callNode(node, new SetAside(group));
    }

    private <R> R callNode(String node, RpcRequest<R> request) throws IOException {
        if (node.equals(self)) {
            return rpcHandlers.handle(request);
        }
        try (NodeLink link = dialer.open(node)) {
            return link.call(request, CALL_TIMEOUT);
        }
    }

    /**
     * Ratis sends files unchecked. A leader with damage stays in service, since the vhost may have no quorum without
     * it.
     */
    private Optional<String> damageInSnapshot(UUID group) throws IOException {
        Optional<Encryption> encryption = raft.replica(group).map(Replica::encryption);
        if (encryption.isEmpty()) {
            return Optional.empty();
        }
        try {
            SnapshotCheck.verify(
                    () -> raft.replica(group).flatMap(Replica::latestSnapshot), encryption.get(), VERIFY_TIMEOUT);
        } catch (DamageException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
        return Optional.empty();
    }

    private String setAside(UUID group) throws IOException {
        ClusterMetadata metadata = metadataStore.get();
        GroupPlacement placement = metadata.placements().get(group);
        // Checked again, because this node's metadata may be older than the caller's.
        if (placement == null || placement.isBootstrapping() || !raft.damaged().contains(group)) {
            throw conflict("node " + self + " has no damaged copy to replace now");
        }
        Path target = raft.damaged().setAside(group);
        LOG.info(
                "The damaged copy of vhost '{}' is now in {}, and this node fetches a fresh copy",
                metadata.vhostOf(group).orElseThrow(),
                target);
        return target.toString();
    }

    private static Refusal conflict(String text) {
        return new Refusal(Refusal.Reason.CONFLICT, text);
    }
}

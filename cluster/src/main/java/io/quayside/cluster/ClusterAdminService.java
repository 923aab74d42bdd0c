package io.quayside.cluster;

import io.quayside.cluster.control.MetadataProposer;
import io.quayside.cluster.control.ReplicaRepairs;
import io.quayside.cluster.gossip.Gossip;
import io.quayside.cluster.gossip.NodeReport;
import io.quayside.cluster.link.Dialer;
import io.quayside.cluster.link.NodeAddress;
import io.quayside.cluster.link.NodeLink;
import io.quayside.cluster.metadata.ClusterMetadata;
import io.quayside.cluster.metadata.GroupPlacement;
import io.quayside.cluster.metadata.MetadataStore;
import io.quayside.cluster.metadata.NodeRemovalCheck;
import io.quayside.core.ClusterAdmin;
import io.quayside.core.api.Refusal;
import io.quayside.core.report.Damage;
import io.quayside.core.rpc.RpcRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The operator's commands for the cluster, as run on this node. */
record ClusterAdminService(
        String self,
        MetadataStore metadataStore,
        Gossip gossip,
        MetadataProposer proposer,
        Dialer dialer,
        ReplicaRepairs repairs,
        NodeRemovalCheck removals)
        implements ClusterAdmin {
    @Override
    public Status status() {
        ClusterMetadata metadata = metadataStore.get();
        return new Status(
                self,
                metadata.members().entrySet().stream()
                        .map(member -> new Node(
                                member.getKey(),
                                dialer.address(member.getKey())
                                        .orElse(member.getValue())
                                        .toString(),
                                gossip.reportOf(member.getKey()).isPresent()))
                        .toList(),
                group("", metadata.metadataGroup()),
                metadata.vhosts().entrySet().stream()
                        .map(vhost -> group(vhost.getKey(), vhost.getValue()))
                        .toList());
    }

    @Override
    public boolean isRegisterCurrent() {
        GroupPlacement placement = metadataStore.get().metadataGroup();
        List<NodeReport> reports = placement.nodes().stream()
                .flatMap(node -> gossip.reportOf(node).stream())
                .filter(report -> report.metadataVersion() > 0)
                .toList();
        long ownVersion = metadataStore.get().version();
        return reports.size() >= placement.quorum()
                && reports.stream().allMatch(report -> report.metadataVersion() <= ownVersion);
    }

    @Override
    public String nodeOf(String vhost) {
        return metadataStore
                .get()
                .placementOf(vhost)
                .map(placement -> gossip.servingNode(placement.group()).orElse(placement.leader()))
                .orElse(self);
    }

    private Group group(String name, GroupPlacement placement) {
        List<Damage> damage = repairs.damageOf(name, placement.group());
        return gossip.leaderOf(placement.group())
                .map(claim -> new Group(
                        name,
                        claim.status().isServing() ? claim.node() : "",
                        placement.nodes(),
                        placement.isPinned(),
                        claim.status().voters(),
                        claim.status().upToDateNodes().stream()
                                .filter(claim.status().voters()::contains)
                                .toList(),
                        damage))
                .orElse(new Group(name, "", placement.nodes(), placement.isPinned(), List.of(), List.of(), damage));
    }

    @Override
    public <R> R call(String node, RpcRequest<R> request, Duration timeout) throws IOException {
        return dialer.shared(node, Dialer.Purpose.REQUESTS).call(request, timeout);
    }

    @Override
    public void add(String node, String address) throws IOException {
        NodeAddress parsed;
        try {
            ClusterSettings.checkName(node);
            parsed = NodeAddress.parse(address);
            try (NodeLink link = dialer.open(node, parsed)) {
                gossip.checkIdentity(node, link.call(new NodeReport.Hello(self, true), Gossip.TIMEOUT));
            }
        } catch (IllegalArgumentException | IOException e) {
            throw new Refusal(Refusal.Reason.INVALID, "cannot add the node: " + e.getMessage());
        }
        proposer.change(metadata -> metadata.withMember(node, parsed));
    }

    @Override
    public void remove(String node) throws IOException {
        proposer.change(metadata -> {
            ClusterMetadata next = metadata.withoutMember(node);
            removals.check(node, metadata, next);
            if (next.placements().values().stream()
                    .anyMatch(placement -> placement.nodes().stream()
                                    .filter(each -> gossip.reportOf(each).isPresent()
                                            && !repairs.isDamaged(each, placement.group()))
                                    .count()
                            < placement.quorum())) {
                throw new Refusal(
                        Refusal.Reason.CONFLICT,
                        "without node " + node + ", too few of the others answer, with sound copies, to make a quorum");
            }
            return next;
        });
    }

    @Override
    public void transfer(String vhost, String node) throws IOException {
        if (metadataStore.get().members().containsKey(node)
                && gossip.reportOf(node).isEmpty()) {
            throw new Refusal(Refusal.Reason.CONFLICT, "node " + node + " does not answer");
        }
        if (metadataStore
                .get()
                .placementOf(vhost)
                .filter(placement -> repairs.isDamaged(node, placement.group()))
                .isPresent()) {
            throw new Refusal(
                    Refusal.Reason.CONFLICT,
                    "the " + Damage.ofCopy(vhost, node, "").summary());
        }
        proposer.change(metadata -> metadata.withLeader(vhost, node));
    }

    @Override
    public void unpin(String vhost) throws IOException {
        proposer.change(metadata -> metadata.withoutPin(vhost));
    }

    @Override
    public List<Damage> ownDamage() {
        return repairs.localDamage();
    }

    @Override
    public String repair(String vhost, String node) throws IOException {
        return repairs.repair(vhost, node);
    }
}

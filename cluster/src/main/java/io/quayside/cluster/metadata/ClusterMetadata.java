package io.quayside.cluster.metadata;

import static java.util.Objects.requireNonNull;

import io.quayside.cluster.link.NodeAddress;
import io.quayside.core.ServerData;
import io.quayside.core.access.Catalog;
import io.quayside.core.api.Refusal;
import io.quayside.core.disk.Encryption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Everything that a cluster knows apart from the content of its vhosts. Operators know it as the register. One Raft
 * group orders its versions, and every node keeps the latest version that it has heard of.
 *
 * @param recentChangeIds lets a node whose proposal got no answer find out whether the proposal was accepted
 * @param members the members' addresses, by name
 * @param metadataGroup the placement of the group that orders the metadata
 */
public record ClusterMetadata(
        long version,
        List<UUID> recentChangeIds,
        ServerData data,
        Map<String, NodeAddress> members,
        GroupPlacement metadataGroup,
        Map<String, GroupPlacement> vhosts) {
    private static final int CHANGES_KEPT = 100;

    /** The metadata of a new cluster. Every group is bootstrapped on the disk of the node that creates it. */
    public static ClusterMetadata initial(ServerData data, Map<String, NodeAddress> members, String node, String disk) {
        GroupPlacement own = new GroupPlacement(
                UUID.randomUUID(), new PlacementBalancer(members.keySet(), Map.of()).nodesForNewGroup(), disk);
        return new ClusterMetadata(1, List.of(), data, members, own.withLeader(node), Map.of())
                .with(data.catalog(), nodes -> disk);
    }

    public ClusterMetadata next(UUID change) {
        List<UUID> latest = Stream.concat(Stream.of(change), recentChangeIds.stream())
                .limit(CHANGES_KEPT)
                .toList();
        return new ClusterMetadata(version + 1, latest, data, members, metadataGroup, vhosts);
    }

    public ClusterMetadata with(ServerData next) {
        return new ClusterMetadata(version, recentChangeIds, next, members, metadataGroup, vhosts);
    }

    /**
     * @param bootstrapDisk chooses the disk on which a new vhost is bootstrapped, given the nodes that are to hold it
     */
    public ClusterMetadata with(Catalog catalog, Function<List<String>, String> bootstrapDisk) {
        Map<String, GroupPlacement> placements = new TreeMap<>(vhosts);
        placements.keySet().retainAll(catalog.accounts().keySet());
        for (String vhost : catalog.accounts().keySet()) {
            if (!placements.containsKey(vhost)) {
                List<String> nodes = new PlacementBalancer(members.keySet(), placements).nodesForNewGroup();
                placements.put(vhost, new GroupPlacement(UUID.randomUUID(), nodes, bootstrapDisk.apply(nodes)));
            }
        }
        return new ClusterMetadata(version, recentChangeIds, data.with(catalog), members, metadataGroup, placements);
    }

    public ClusterMetadata withMember(String node, NodeAddress address) {
        Map<String, NodeAddress> all = new TreeMap<>(members);
        all.put(node, address);
        return members.containsKey(node)
                ? new ClusterMetadata(version, recentChangeIds, data, all, metadataGroup, vhosts)
                : withMembers(all);
    }

    public ClusterMetadata withoutMember(String node) {
        requireMember(node);
        if (members.size() == 1) {
            throw new Refusal(Refusal.Reason.CONFLICT, "node " + node + " is the only one");
        }
        Map<String, NodeAddress> rest = new TreeMap<>(members);
        rest.remove(node);
        return withMembers(rest);
    }

    private ClusterMetadata withMembers(Map<String, NodeAddress> next) {
        GroupPlacement nextMetadataGroup =
                requireNonNull(new PlacementBalancer(next.keySet(), Map.of("", metadataGroup))
                        .rebalanced()
                        .get(""));
        return new ClusterMetadata(
                version,
                recentChangeIds,
                data,
                next,
                nextMetadataGroup,
                new PlacementBalancer(next.keySet(), vhosts).rebalanced());
    }

    /** An operator's choice, which pins the leader. */
    public ClusterMetadata withLeader(String vhost, String node) {
        requireMember(node);
        return withPlacement(groupOf(vhost), old -> old.withLeader(node).pinned());
    }

    /** Lets load move the vhost's leader again. */
    public ClusterMetadata withoutPin(String vhost) {
        return withPlacement(groupOf(vhost), GroupPlacement::unpinned);
    }

    private UUID groupOf(String vhost) {
        return placementOf(vhost)
                .orElseThrow(() -> new Refusal(Refusal.Reason.NOT_FOUND, "there is no vhost '" + vhost + "'"))
                .group();
    }

    public ClusterMetadata withPlacement(UUID group, UnaryOperator<GroupPlacement> change) {
        UnaryOperator<GroupPlacement> ifChosen =
                placement -> placement.group().equals(group) ? change.apply(placement) : placement;
        Map<String, GroupPlacement> all = new TreeMap<>(vhosts);
        all.replaceAll((name, placement) -> ifChosen.apply(placement));
        return new ClusterMetadata(version, recentChangeIds, data, members, ifChosen.apply(metadataGroup), all);
    }

    private void requireMember(String node) {
        if (!members.containsKey(node)) {
            throw new Refusal(Refusal.Reason.NOT_FOUND, "there is no node " + node);
        }
    }

    public Optional<GroupPlacement> placementOf(String vhost) {
        return Optional.ofNullable(vhosts.get(vhost));
    }

    /** The placements by group, with the metadata's own group first. */
    public Map<UUID, GroupPlacement> placements() {
        Map<UUID, GroupPlacement> all = new LinkedHashMap<>();
        Stream.concat(Stream.of(metadataGroup), vhosts.values().stream())
                .forEach(placement -> all.put(placement.group(), placement));
        return all;
    }

    /** The vhosts that {@code member} should hold. */
    public List<String> vhostsOn(String member) {
        return vhosts.entrySet().stream()
                .filter(vhost -> vhost.getValue().nodes().contains(member))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** How many vhosts a member holds, on average. */
    public int vhostsPerNode() {
        return vhosts.size() * metadataGroup.nodes().size() / members.size();
    }

    /** Binds the files of a vhost's group to its account, as on a standalone server, so that a backup can hold them. */
    public Encryption encryptionOf(UUID group, Encryption ofNode) {
        return vhostOf(group)
                .map(data.catalog().accounts()::get)
                .map(account -> ofNode.ofVhost(account.id()))
                .orElse(ofNode);
    }

    public Optional<String> vhostOf(UUID group) {
        return vhosts.entrySet().stream()
                .filter(vhost -> vhost.getValue().group().equals(group))
                .map(Map.Entry::getKey)
                .findFirst();
    }
}

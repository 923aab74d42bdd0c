package io.quayside.cluster.metadata;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * The nodes that one Raft group should be on.
 *
 * @param nodes the planned leader comes first
 * @param bootstrapDisk the disk id of the node that is to create the group, or empty once the group is on a quorum. A
 *     wiped node has a new disk id, so it never creates the group a second time
 * @param isPinned whether an operator has chosen the planned leader, which load then does not change
 */
public record GroupPlacement(UUID group, List<String> nodes, String bootstrapDisk, boolean isPinned) {
    GroupPlacement(UUID group, List<String> nodes, String bootstrapDisk) {
        this(group, nodes, bootstrapDisk, false);
    }

    public String leader() {
        return nodes.get(0);
    }

    public int quorum() {
        return nodes.size() / 2 + 1;
    }

    public boolean isBootstrapping() {
        return !bootstrapDisk.isEmpty();
    }

    public GroupPlacement bootstrapped() {
        return new GroupPlacement(group, nodes, "", isPinned);
    }

    public GroupPlacement restartedOn(String disk) {
        return new GroupPlacement(UUID.randomUUID(), nodes, disk, isPinned);
    }

    GroupPlacement pinned() {
        return new GroupPlacement(group, nodes, bootstrapDisk, true);
    }

    GroupPlacement unpinned() {
        return new GroupPlacement(group, nodes, bootstrapDisk, false);
    }

    /** A pin ends with the leader that it was for. */
    GroupPlacement withNodes(List<String> others) {
        return new GroupPlacement(group, List.copyOf(others), bootstrapDisk, isPinned && others.indexOf(leader()) == 0);
    }

    /** If {@code node} does not hold the group, it replaces the planned leader. */
    public GroupPlacement withLeader(String node) {
        List<String> order = new ArrayList<>(nodes);
        order.remove(nodes.contains(node) ? node : leader());
        order.add(0, node);
        return withNodes(order);
    }
}

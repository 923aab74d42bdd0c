package io.quayside.cluster.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Where one group should be.
 *
 * @param nodes those that should hold it, with the one that should lead first
 * @param founder the disk of the node that is to begin it, until it is on a quorum; then empty. A node that has been wiped has
 *     another disk, and so never begins a group again
 */
public record Placement(UUID group, List<String> nodes, String founder) {
    public String leader() {
        return nodes.get(0);
    }

    public int quorum() {
        return nodes.size() / 2 + 1;
    }

    public Placement founded() {
        return new Placement(group, nodes, "");
    }

    public Placement begunAgainOn(String disk) {
        return new Placement(UUID.randomUUID(), nodes, disk);
    }

    Placement on(List<String> others) {
        return new Placement(group, List.copyOf(others), founder);
    }

    /** If {@code node} did not hold it, it takes the place of the one that was to lead. */
    Placement ledBy(String node) {
        List<String> order = new ArrayList<>(nodes);
        order.remove(nodes.contains(node) ? node : leader());
        order.add(0, node);
        return on(order);
    }
}

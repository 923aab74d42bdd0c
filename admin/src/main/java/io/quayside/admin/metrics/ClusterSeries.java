package io.quayside.admin.metrics;

import io.quayside.core.ClusterAdmin;
import java.io.IOException;
import java.util.List;

/** The metrics of a cluster as this node sees it. Every node reports every vhost, since a vhost may have no leader. */
final class ClusterSeries {
    private static final String PREFIX = "quayside_cluster_";

    private static final Series<ClusterAdmin.Node> REACHABLE =
            new Series<>("node_reachable", "1 while the node answers this node", node -> node.reachable() ? 1 : 0);

    private static final List<Series<ClusterAdmin.Group>> OF_VHOSTS = List.of(
            new Series<>(
                    "vhost_has_leader",
                    "1 while the vhost has a leader",
                    vhost -> vhost.leader().isEmpty() ? 0 : 1),
            new Series<>(
                    "vhost_planned_copies",
                    "The copies that the vhost should have",
                    vhost -> vhost.planned().size()),
            new Series<>(
                    "vhost_current_copies",
                    "The copies that answer and are up to date",
                    vhost -> vhost.current().size()));

    private ClusterSeries() {}

    static void write(SeriesWriter out, ClusterAdmin.Status cluster) throws IOException {
        out.write(PREFIX, REACHABLE, cluster.nodes(), node -> SeriesWriter.labels("node", node.name()));
        out.write(PREFIX, OF_VHOSTS, cluster.vhosts(), vhost -> SeriesWriter.labels("vhost", vhost.name()));
    }
}

package io.quayside.cluster;

import io.quayside.cluster.gossip.Gossip;
import io.quayside.cluster.gossip.NodeIdentity;
import io.quayside.cluster.gossip.NodeReport;
import io.quayside.cluster.link.Dialer;
import io.quayside.cluster.metadata.ClusterMetadata;
import io.quayside.cluster.metadata.ClusterMetadataCodec;
import io.quayside.cluster.metadata.MetadataStore;
import io.quayside.core.DataDirectory;
import io.quayside.core.access.Catalog;
import io.quayside.core.api.UnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gets the first metadata for a node that belongs to no cluster, by joining a peer's cluster or creating a new one. */
record ClusterBootstrap(
        ClusterSettings settings,
        NodeIdentity self,
        DataDirectory directory,
        MetadataStore metadataStore,
        Gossip gossip,
        Dialer dialer) {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterBootstrap.class);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    /**
     * Waits for as long as it takes.
     *
     * @param initial the catalog to use if this node creates a cluster from an empty directory
     */
    void awaitMetadata(Catalog initial) throws IOException {
        if (metadataStore.find().isEmpty()) {
            LOG.info(
                    "Node {} has no cluster yet. It joins one that any of its peers has, or else begins one when they all answer",
                    self.node());
        }
        long began = System.nanoTime();
        while (metadataStore.find().isEmpty()) {
            List<NodeReport> reports = settings.peers().keySet().stream()
                    .flatMap(node -> gossip.reportOf(node).stream())
                    .toList();
            Optional<NodeReport> member = reports.stream()
                    .filter(report -> report.metadataVersion() > 0)
                    .findFirst();
            if (member.isPresent()) {
                join(member.get().node());
            } else if (reports.size() == settings.peers().size()
                    && chooseFirstNode(reports).equals(self.node())
                    && isUnknownToAnyCluster(began)) {
                requireKeysOf(settings.peers().keySet());
                metadataStore.acceptIfNewer(ClusterMetadataCodec.write(ClusterMetadata.initial(
                        directory.serverData(initial), settings.peers(), self.node(), self.diskId())));
                LOG.info(
                        "Began a cluster of {}",
                        String.join(", ", settings.peers().keySet()));
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
        directory.deleteServerFiles();
    }

    /**
     * A node that created a cluster alone, and was wiped after the cluster grew, has no configured peer to learn of
     * that cluster from. The other members still poll it, which is how it finds out.
     */
    private boolean isUnknownToAnyCluster(long began) throws IOException {
        Optional<String> member = gossip.contactingMember();
        if (member.filter(node -> !settings.peers().containsKey(node)).isPresent()) {
            throw new IOException("node " + member.get()
                    + " counts this one in its cluster: add it to --peers, so that this one can join");
        }
        return member.isEmpty()
                && (settings.peers().size() > 1 || System.nanoTime() - began > Gossip.TIMEOUT.toNanos());
    }

    private void requireKeysOf(Collection<String> nodes) throws IOException {
        new PeerKeys(self.node(), directory.encryption(), dialer).requireAgreementWith(nodes);
    }

    private void join(String member) throws IOException {
        if (directory.hasServerData()) {
            throw new IOException("the data directory " + directory.root() + " holds a server's data, and node "
                    + member + " has a cluster already. Only a new cluster can begin with such data");
        }
        requireKeysOf(List.of(member));
        try {
            metadataStore.fetchFrom(member, dialer);
        } catch (UnavailableException e) {
            LOG.debug("Cannot join yet: {}", e.getMessage());
        }
    }

    /**
     * Call this only when every peer has answered, so that a wiped node never creates a second cluster beside the
     * first.
     */
    private String chooseFirstNode(List<NodeReport> reports) throws IOException {
        for (NodeReport report : reports) {
            if (!report.peers().equals(settings.peers().keySet())) {
                throw new IOException("a new cluster's nodes must name the same --peers, and node " + report.node()
                        + " names " + String.join(", ", report.peers()));
            }
        }
        List<String> withData = reports.stream()
                .filter(NodeReport::hasServerData)
                .map(NodeReport::node)
                .toList();
        if (withData.size() > 1) {
            throw new IOException("nodes " + String.join(" and ", withData)
                    + " each hold a server's data, and a cluster can begin with only one's");
        }
        return withData.isEmpty() ? Collections.min(settings.peers().keySet()) : withData.get(0);
    }
}

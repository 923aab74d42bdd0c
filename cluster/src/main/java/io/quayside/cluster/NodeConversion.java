package io.quayside.cluster;

import io.quayside.cluster.gossip.NodeIdentity;
import io.quayside.cluster.metadata.ClusterMetadata;
import io.quayside.cluster.metadata.ClusterMetadataCodec;
import io.quayside.cluster.raft.GroupConversion;
import io.quayside.core.DataDirectory;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.ConversionStep;
import io.quayside.core.disk.Encryption;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Moves a node's data directory to the key that the node was started with, before anything else reads it. */
final class NodeConversion {
    private NodeConversion() {}

    /** Changes nothing if a running node could not work with this node afterwards. */
    static void runIfNeeded(DataDirectory directory, Set<String> peers, PeerKeys peerKeys) throws IOException {
        if (!directory.needsConversion()) {
            return;
        }
        Optional<ClusterMetadata> metadata = Files.exists(directory.clusterMetadata())
                ? Optional.of(
                        ClusterMetadataCodec.read(AtomicFile.read(directory.clusterMetadata(), directory.encryption())))
                : Optional.empty();
        Set<String> nodes = new TreeSet<>(peers);
        metadata.ifPresent(known -> {
            known.members().forEach(peerKeys.dialer()::learn);
            nodes.addAll(known.members().keySet());
        });
        peerKeys.requireAgreementWith(nodes);
        directory.convert(() -> steps(directory, metadata));
    }

    private static List<ConversionStep> steps(DataDirectory directory, Optional<ClusterMetadata> metadata)
            throws IOException {
        Encryption encryption = directory.encryption();
        List<ConversionStep> steps = new ArrayList<>(GroupConversion.steps(
                directory.cluster().resolve(ClusterNode.GROUPS),
                group -> metadata.map(known -> known.encryptionOf(group, encryption))
                        .orElse(encryption)));
        steps.add(ConversionStep.deleting(directory.cluster().resolve(Cluster.BACKUP_SCRATCH)));
        steps.addAll(
                metadata.isPresent()
                        ? AtomicFile.conversionSteps(NodeIdentity.fileIn(directory), encryption)
                        : List.of(ConversionStep.deleting(NodeIdentity.fileIn(directory))));
        steps.addAll(AtomicFile.conversionSteps(directory.clusterMetadata(), encryption));
        return steps;
    }
}

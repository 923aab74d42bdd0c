package io.quayside.cluster.control;

import io.quayside.cluster.gossip.Gossip;
import io.quayside.cluster.metadata.GroupPlacement;
import io.quayside.cluster.metadata.MetadataStore;
import io.quayside.cluster.metadata.ReplicatedMetadata;
import io.quayside.cluster.raft.Replica;
import io.quayside.cluster.raft.ReplicatedState;
import io.quayside.cluster.raft.SnapshotStore;
import io.quayside.cluster.vhost.ReplicatedVhost;
import io.quayside.core.VhostHost;
import io.quayside.core.disk.Encryption;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/** Creates the {@link Replica.Host} of each group on this node. A group holds either the metadata or one vhost. */
public record ReplicaHosts(
        MetadataStore metadataStore,
        Gossip gossip,
        VhostHost host,
        NodeDisk disk,
        Encryption encryption,
        String self,
        Runnable onServingChanged)
        implements Function<UUID, Replica.Host> {
    @Override
    public Replica.Host apply(UUID group) {
        boolean isMetadata = metadataStore.get().metadataGroup().group().equals(group);
        // A group that the metadata no longer lists is about to be deleted, so its name does not matter.
        String vhost = metadataStore.get().vhostOf(group).orElse(group.toString());
        Encryption ofGroup = metadataStore.get().encryptionOf(group, encryption);
        return new Replica.Host() {
            @Override
            public Encryption encryption() {
                return ofGroup;
            }

            @Override
            public String name() {
                return isMetadata ? "the register" : "vhost '" + vhost + "'";
            }

            @Override
            public ReplicatedState createState(
                    SnapshotStore snapshots, Path workDirectory, Consumer<Throwable> onFailure) {
                return isMetadata
                        ? new ReplicatedMetadata(metadataStore, snapshots, ofGroup)
                        : new ReplicatedVhost(vhost, workDirectory, ofGroup, snapshots, host, onFailure);
            }

            @Override
            public int minVoters() {
                return Optional.ofNullable(metadataStore.get().placements().get(group))
                        .map(GroupPlacement::quorum)
                        .orElse(Integer.MAX_VALUE);
            }

            @Override
            public boolean isPlannedLeader() {
                return Optional.ofNullable(metadataStore.get().placements().get(group))
                        .filter(placement -> placement.leader().equals(self))
                        .isPresent();
            }

            @Override
            public Set<String> nodesShortOfSpace() {
                return gossip.nodesShortOfSpace();
            }

            @Override
            public boolean isDiskFull() {
                return disk.isFull();
            }

            @Override
            public void servingChanged() {
                onServingChanged.run();
            }

            @Override
            public boolean toleratesDamage() {
                return !isMetadata;
            }

            @Override
            public void failed(Throwable cause) {
                host.options().onFailure().accept(cause);
            }
        };
    }
}

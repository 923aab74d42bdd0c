package io.quayside.cluster.metadata;

import io.quayside.cluster.raft.LeaderTerm;
import io.quayside.cluster.raft.LogPosition;
import io.quayside.cluster.raft.ReplicatedState;
import io.quayside.cluster.raft.SnapshotStore;
import io.quayside.core.api.UnavailableException;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The state of the metadata's Raft group on one node. Each payload is a whole version, so it is also a snapshot. */
public final class ReplicatedMetadata implements ReplicatedState {
    private static final String FILE = "register";

    private final MetadataStore metadataStore;
    private final SnapshotStore snapshots;
    private final Encryption encryption;

    private volatile @Nullable LeaderTerm leadership;
    private volatile CompletableFuture<Boolean> committed = new CompletableFuture<>();

    public ReplicatedMetadata(MetadataStore metadataStore, SnapshotStore snapshots, Encryption encryption) {
        this.encryption = encryption;
        this.metadataStore = metadataStore;
        this.snapshots = snapshots;
    }

    /** Returns false, and does nothing, unless {@code encoded} is the next version. */
    public synchronized boolean propose(byte[] encoded) throws IOException {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        committed = done;
        LeaderTerm present = leadership;
        if (present == null || present.hasEnded()) {
            throw new UnavailableException("it does not lead the register now");
        } else if (ClusterMetadataCodec.read(encoded).version()
                != metadataStore.get().version() + 1) {
            return false;
        }
        present.submit(ByteBuffer.wrap(encoded), position -> {
            apply(encoded, position);
            done.complete(true);
        });
        // Waits for as long as the leadership lasts. After a timeout, two proposals could get the same version.
        if (!done.join()) {
            throw new UnavailableException("it has lost the lead of the register");
        }
        return true;
    }

    @Override
    public void restore(Optional<Path> snapshot) throws IOException {
        if (snapshot.isPresent()) {
            metadataStore.acceptIfNewer(AtomicFile.read(snapshot.get().resolve(FILE), encryption));
        }
    }

    @Override
    public void apply(byte[] payload, LogPosition position) throws IOException {
        metadataStore.acceptIfNewer(payload);
        AtomicFile.write(Directories.create(snapshots.draft(position)).resolve(FILE), encryption, payload);
        snapshots.publish(position);
    }

    @Override
    public void startLeading(LeaderTerm fresh) {
        leadership = fresh;
    }

    @Override
    public void halt() {
        committed.complete(false);
    }

    @Override
    public void stopLeading(String reason) {
        leadership = null;
    }

    @Override
    public void close() {}
}

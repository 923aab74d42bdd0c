package io.quayside.cluster.raft;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;

/** Stands for Ratis on a leader, and commits each entry as it is appended. */
public final class InstantLog {
    public final Lead lead = new Lead(1, this::commit, () -> {});
    public final Snapshots snapshots;

    public InstantLog(Path snapshotDirectory) throws IOException {
        snapshots = new Snapshots(snapshotDirectory);
        snapshots.load();
    }

    private CompletableFuture<?> commit(ByteString entry) {
        Piece piece = Piece.parse(entry);
        try {
            if (piece.isLast()) {
                lead.claim(piece).orElseThrow().apply(new Mark(piece.term(), piece.sequence()));
            }
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}

package io.quayside.cluster.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.cluster.raft.LeaderTerm;
import io.quayside.cluster.raft.LogPosition;
import io.quayside.cluster.raft.ReplicatedState;
import io.quayside.cluster.raft.SnapshotStore;
import io.quayside.core.VhostHost;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.engine.VhostRuntime;
import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.FileJournal;
import io.quayside.core.journal.Journal;
import io.quayside.core.journal.ReplicationBatch;
import io.quayside.core.journal.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A vhost on one of its nodes. A follower keeps only files: it stores the leader's batches, pages and checkpoints, and
 * builds no state. To lead, it recovers from those files as a server does after a crash.
 */
public final class ReplicatedVhost implements ReplicatedState {
    private static final long NO_TERM = -1;

    private final String vhost;
    private final Path directory;
    private final Encryption encryption;
    private final SnapshotStore snapshots;
    private final VhostHost host;
    private final Consumer<Throwable> onFailure;

    private @Nullable ReplicaJournal copy;

    /** The term of the leader whose pages the copy has. Each leader numbers its pages on from the last checkpoint. */
    private long term = NO_TERM;

    private long termLed = NO_TERM;
    private volatile @Nullable LeaderJournal journal;
    private volatile @Nullable VhostRuntime writer;

    public ReplicatedVhost(
            String vhost,
            Path directory,
            Encryption encryption,
            SnapshotStore snapshots,
            VhostHost host,
            Consumer<Throwable> onFailure) {
        this.onFailure = onFailure;
        this.vhost = vhost;
        this.directory = directory;
        this.encryption = encryption;
        this.snapshots = snapshots;
        this.host = host;
    }

    /** Prepares a stopped server's vhost for hard-linking. Afterwards only its empty files can change. */
    public static void seal(Path directory, Encryption encryption, String vhost) throws IOException {
        try (Journal files = FileJournal.replicaIn(directory, encryption, vhost)) {
            files.recover(new NoOpListener(), new NoOpListener());
        }
    }

    @Override
    public void restore(Optional<Path> snapshot) throws IOException {
        close();
        Directories.deleteTree(directory);
        if (snapshot.isPresent()) {
            Snapshot.linkAll(snapshot.get(), directory);
        }
    }

    @Override
    public void apply(byte[] payload, LogPosition position) throws IOException {
        if (position.term() != term) {
            reopen(position.term()).recover(new NoOpListener());
        }
        ReplicaJournal files = requireNonNull(copy);
        files.awaitRoom();
        ReplicationBatch.read(payload, new ReplicationBatch.Reader() {
            private long uncounted = payload.length;

            @Override
            public void batch(Batch batch) {
                files.append(batch, uncounted);
                uncounted = 0;
            }

            @Override
            public void replayedPage(Batch page) {
                if (position.term() != termLed) {
                    batch(page);
                }
            }

            @Override
            public void checkpoint(Checkpoint checkpoint) {
                files.checkpoint(checkpoint, position);
            }
        });
    }

    @Override
    public void startLeading(LeaderTerm leadership) throws IOException {
        termLed = leadership.term();
        LeaderJournal fresh = new LeaderJournal(
                vhost, leadership, reopen(leadership.term()), host.options().syncs());
        journal = fresh;
        if (leadership.hasEnded()) {
            fresh.halt();
        }
        writer = host.start(vhost, fresh, onFailure);
    }

    /**
     * The work since this node began to serve the vhost: a unit for each change to an entry, and for each KiB that it has
     * replicated. Empty unless it serves the vhost now. Any thread may call it.
     */
    public OptionalLong workDone() {
        LeaderJournal leading = journal;
        return writer == null || leading == null ? OptionalLong.empty() : OptionalLong.of(leading.workDone());
    }

    private ReplicaJournal reopen(long nextTerm) throws IOException {
        close();
        term = nextTerm;
        copy = new ReplicaJournal(directory, encryption, vhost, snapshots, host.memory(), onFailure);
        return copy;
    }

    @Override
    public void halt() {
        Optional.ofNullable(journal).ifPresent(LeaderJournal::halt);
    }

    @Override
    public void stopLeading(String reason) throws IOException {
        VhostRuntime running = writer;
        if (running != null) {
            writer = null;
            host.unregister(running);
            running.stop(reason);
        }
    }

    @Override
    public void close() throws IOException {
        halt();
        term = NO_TERM;
        if (copy != null) {
            copy.close();
            copy = null;
        }
    }

    /** For opening a journal without building its state. */
    private static final class NoOpListener implements Journal.Recovery, Journal.Listener {
        @Override
        public void accept(Fact fact) {}

        @Override
        public void finish() {}

        @Override
        public void committed(long position) {}

        @Override
        public void failed(Throwable cause) {}
    }
}

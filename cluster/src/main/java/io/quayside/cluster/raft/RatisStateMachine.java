package io.quayside.cluster.raft;

import static java.util.Objects.requireNonNull;

import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Directories;
import io.quayside.core.journal.Snapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.exceptions.StateMachineException;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.server.storage.RaftStorageDirectory;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/**
 * The state machine that Ratis drives for one group. It joins chunks into payloads, applies them, and tells Ratis how
 * much of the log may be purged.
 */
final class RatisStateMachine extends BaseStateMachine {
    /**
     * The position of a seed, which is the state before the first entry. The log starts after it, so every other node
     * must be sent it as a snapshot.
     */
    private static final LogPosition SEED = new LogPosition(0, 1);

    private final Replica replica;
    private final RatisGroup group;
    private final ReplicatedState state;
    private final SnapshotStore snapshots;
    private final Path groupDirectory;
    private final Optional<Path> seed;
    private final LogDirectorySync directorySync;

    private final List<LogChunk> partialPayload = new ArrayList<>();

    /** The place of the last chunk that was applied, without its bytes. */
    private @Nullable LogChunk lastChunk;

    private boolean paused;
    private final AtomicLong purgeable = new AtomicLong(RaftLog.INVALID_LOG_INDEX);

    RatisStateMachine(
            Replica replica,
            RatisGroup group,
            ReplicatedState state,
            SnapshotStore snapshots,
            Path groupDirectory,
            Optional<Path> seed) {
        this.replica = replica;
        this.group = group;
        this.state = state;
        this.snapshots = snapshots;
        this.groupDirectory = groupDirectory;
        this.seed = seed;
        this.directorySync = new LogDirectorySync(groupDirectory);
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId id, RaftStorage storage) throws IOException {
        super.initialize(server, id, storage);
        Directories.sync(requireNonNull(groupDirectory.getParent()));
        group.aboutToOpenLog();
        UnfinishedFiles.cleanUp(groupDirectory);
        snapshots.load();
        if (seed.isPresent() && snapshots.latest().isEmpty()) {
            Snapshot.linkAll(seed.get(), snapshots.draft(SEED));
            snapshots.publish(SEED);
        }
        startFromLatest();
        RaftLogRepair.repair(storage, getLastAppliedTermIndex().getIndex());
    }

    @Override
    public synchronized void reinitialize() throws IOException {
        snapshots.load();
        startFromLatest();
    }

    private synchronized void startFromLatest() throws IOException {
        Directories.sync(groupDirectory);
        // Ratis starts from the latest snapshot, and must not then be told of an earlier one.
        snapshots.deleteAllButLatest();
        state.restore(snapshots.latest());
        Optional.ofNullable(snapshots.getLatestSnapshot())
                .ifPresent(latest -> setLastAppliedTermIndex(latest.getTermIndex()));
        partialPayload.clear();
        lastChunk = null;
        paused = false;
        getLifeCycle().transition(LifeCycle.State.STARTING);
        getLifeCycle().transition(LifeCycle.State.RUNNING);
    }

    /** A snapshot has arrived, and is about to replace the log. It is synced here, because Ratis does not sync it. */
    @Override
    public synchronized void pause() {
        Path received = groupDirectory.resolve(RaftStorageDirectory.TMP_DIR_NAME);
        // Comes first, so that a failure leaves the group running on its present snapshot.
        try {
            group.incoming.convertFilesIn(received);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        paused = true;
        purgeable.set(RaftLog.INVALID_LOG_INDEX);
        try {
            state.close();
            Directories.syncTree(received);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        getLifeCycle().transition(LifeCycle.State.PAUSING);
        getLifeCycle().transition(LifeCycle.State.PAUSED);
    }

    @Override
    public TransactionContext preAppendTransaction(TransactionContext transaction) throws IOException {
        LogChunk chunk = LogChunk.parse(transaction.getStateMachineLogEntry().getLogData());
        if (!replica.acceptIfNext(chunk)) {
            throw new StateMachineException(
                    "piece " + chunk.sequence() + " of term " + chunk.term() + " is out of turn", false);
        }
        return transaction;
    }

    /** The log's own thread calls this as it syncs, and counts no entry as stored until this is done. */
    @Override
    public CompletableFuture<Void> flush(long logIndex) {
        try {
            directorySync.syncIfChanged();
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public synchronized CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        if (!paused && replica.damage().isEmpty()) {
            try {
                applyChunk(
                        LogChunk.parse(entry.getStateMachineLogEntry().getLogData()),
                        new LogPosition(entry.getTerm(), entry.getIndex()));
            } catch (IOException | RuntimeException e) {
                replica.fail(e);
                if (replica.damage().isPresent()) {
                    // The replica is closing the group, and Ratis would only add a stack trace.
                    return CompletableFuture.completedFuture(Message.EMPTY);
                }
                throw new IllegalStateException("entry " + entry.getIndex() + " cannot be applied", e);
            }
            updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        }
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    private void applyChunk(LogChunk chunk, LogPosition position) throws IOException {
        if (chunk.isEncrypted()
                && (chunk.term() != position.term() || (lastChunk != null && !chunk.follows(lastChunk)))) {
            throw new DamageException("entry " + position.index() + " in " + groupDirectory + " is out of its place");
        }
        if (lastChunk != null && chunk.term() != lastChunk.term()) {
            // A payload that an earlier leader left unfinished never takes effect.
            partialPayload.clear();
        }
        lastChunk = chunk.with(false, ByteString.EMPTY);
        partialPayload.add(chunk);
        if (chunk.isLast()) {
            Optional<LeaderTerm.CommitCallback> own =
                    replica.leadership().flatMap(leadership -> leadership.takeCommitCallback(chunk));
            if (own.isPresent()) {
                own.get().apply(position);
            } else {
                state.apply(decryptPayload(), position);
            }
            partialPayload.clear();
        }
    }

    private byte[] decryptPayload() throws DamageException {
        ByteString payload = ByteString.EMPTY;
        for (LogChunk chunk : partialPayload) {
            payload = payload.concat(group.entries.decrypt(chunk));
        }
        return payload.toByteArray();
    }

    boolean hasOldSnapshots() {
        return snapshots.previousIndex() >= 0;
    }

    /**
     * The log is kept from the second-latest snapshot on, so that a follower that is a little behind needs no snapshot.
     */
    synchronized void dropOldSnapshots() throws IOException {
        long previous = snapshots.previousIndex();
        if (!paused && replica.damage().isEmpty() && previous >= 0 && !replica.isNeededByFollower(previous)) {
            snapshots.deleteAllButLatest();
            purgeable.set(previous);
        }
    }

    /**
     * Takes no snapshot, since the replicated state makes its own. Ratis calls this after each round of entries, and
     * purges its log up to the returned index.
     */
    @Override
    public long takeSnapshot() {
        return purgeable.getAndSet(RaftLog.INVALID_LOG_INDEX);
    }

    @Override
    public StateMachineStorage getStateMachineStorage() {
        return snapshots;
    }

    @Override
    public void notifyLeaderReady() {
        replica.reviewLeadership();
    }

    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto configuration) {
        replica.reviewLeadership();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> unfinished) {
        replica.endLeadership("this node has lost the lead");
    }

    /** Ratis would otherwise only log the failure, and stall. */
    @Override
    public void notifyLogFailed(Throwable cause, LogEntryProto entry) {
        replica.fail(cause);
    }

    @Override
    public synchronized void close() throws IOException {
        replica.endLeadership("this node has left the group");
        paused = true;
        state.close();
    }
}

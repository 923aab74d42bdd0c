package io.quayside.cluster.raft;

import static java.util.Objects.requireNonNull;

import io.quayside.core.disk.Directories;
import io.quayside.core.journal.Snapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collection;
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

/** Ratis's view of a group on this node: it puts parcels together, applies them, and says how much of the log may go. */
final class Machine extends BaseStateMachine {
    /** A seed is the state before the first entry. With the log starting behind it, every other node must be sent it. */
    private static final Mark SEED = new Mark(0, 1);

    private final Replica replica;
    private final Group group;
    private final Content content;
    private final Snapshots snapshots;
    private final Path home;
    private final Optional<Path> seed;
    private final LogNames logNames;

    private ByteString parcel = ByteString.EMPTY;
    private long parcelTerm;
    private boolean paused;
    private final AtomicLong purgeable = new AtomicLong(RaftLog.INVALID_LOG_INDEX);

    Machine(Replica replica, Group group, Content content, Snapshots snapshots, Path home, Optional<Path> seed) {
        this.replica = replica;
        this.group = group;
        this.content = content;
        this.snapshots = snapshots;
        this.home = home;
        this.seed = seed;
        this.logNames = new LogNames(home);
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId id, RaftStorage storage) throws IOException {
        super.initialize(server, id, storage);
        Directories.sync(requireNonNull(home.getParent()));
        group.aboutToOpenLog();
        Leftovers.clear(home);
        snapshots.load();
        if (seed.isPresent() && snapshots.latest().isEmpty()) {
            Snapshot.linkAll(seed.get(), snapshots.draft(SEED));
            snapshots.publish(SEED);
        }
        startFromLatest();
        LogRepair.mend(storage, getLastAppliedTermIndex().getIndex());
    }

    @Override
    public synchronized void reinitialize() throws IOException {
        snapshots.load();
        startFromLatest();
    }

    private synchronized void startFromLatest() throws IOException {
        Directories.sync(home);
        // Ratis starts from the latest, and must not then be told of an earlier one.
        snapshots.deleteAllButLatest();
        content.restore(snapshots.latest());
        Optional.ofNullable(snapshots.getLatestSnapshot())
                .ifPresent(latest -> setLastAppliedTermIndex(latest.getTermIndex()));
        parcel = ByteString.EMPTY;
        paused = false;
        getLifeCycle().transition(LifeCycle.State.STARTING);
        getLifeCycle().transition(LifeCycle.State.RUNNING);
    }

    /** A snapshot has come, and is about to replace the log. Ratis does not sync it. */
    @Override
    public synchronized void pause() {
        paused = true;
        purgeable.set(RaftLog.INVALID_LOG_INDEX);
        try {
            content.close();
            Directories.syncTree(home.resolve(RaftStorageDirectory.TMP_DIR_NAME));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        getLifeCycle().transition(LifeCycle.State.PAUSING);
        getLifeCycle().transition(LifeCycle.State.PAUSED);
    }

    @Override
    public TransactionContext preAppendTransaction(TransactionContext transaction) throws IOException {
        Piece piece = Piece.parse(transaction.getStateMachineLogEntry().getLogData());
        if (!replica.admits(piece)) {
            throw new StateMachineException(
                    "piece " + piece.sequence() + " of term " + piece.term() + " is out of turn", false);
        }
        return transaction;
    }

    /** The log's own thread calls it as it syncs, and counts no entry as stored before it is done. */
    @Override
    public CompletableFuture<Void> flush(long logIndex) {
        try {
            logNames.syncIfChanged();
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
                take(
                        Piece.parse(entry.getStateMachineLogEntry().getLogData()),
                        new Mark(entry.getTerm(), entry.getIndex()));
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

    private void take(Piece piece, Mark mark) throws IOException {
        // What an earlier leader left unfinished never takes effect.
        ByteString soFar = piece.term() == parcelTerm ? parcel.concat(piece.bytes()) : piece.bytes();
        parcelTerm = piece.term();
        parcel = piece.isLast() ? ByteString.EMPTY : soFar;
        if (piece.isLast()) {
            Optional<Lead.OnCommit> own = replica.lead().flatMap(lead -> lead.claim(piece));
            if (own.isPresent()) {
                own.get().apply(mark);
            } else {
                content.apply(soFar.toByteArray(), mark);
            }
        }
    }

    boolean hasOldSnapshots() {
        return snapshots.previousIndex() >= 0;
    }

    /** The log is kept from the last snapshot but one, so that a follower that is a little behind needs none. */
    synchronized void dropOldSnapshots() throws IOException {
        long previous = snapshots.previousIndex();
        if (!paused && replica.damage().isEmpty() && previous >= 0 && !replica.isAwaitedAt(previous)) {
            snapshots.deleteAllButLatest();
            purgeable.set(previous);
        }
    }

    /** The content makes its own. Ratis asks after each round of entries, and purges its log up to the answer. */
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
        replica.review();
    }

    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto configuration) {
        replica.review();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> unfinished) {
        replica.endLead("this node has lost the lead");
    }

    /** Ratis would otherwise only log it, and stall. */
    @Override
    public void notifyLogFailed(Throwable cause, LogEntryProto entry) {
        replica.fail(cause);
    }

    @Override
    public synchronized void close() throws IOException {
        replica.endLead("this node has left the group");
        paused = true;
        content.close();
    }
}

package io.quayside.cluster.vhost;

import io.quayside.cluster.raft.LogPosition;
import io.quayside.cluster.raft.SnapshotStore;
import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.FileCheck;
import io.quayside.core.disk.SegmentScanner;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.FileJournal;
import io.quayside.core.journal.Journal;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.memory.MemoryTree;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/**
 * This node's journal of a vhost, with everything that the group has committed. Only a checkpoint syncs it, and that
 * checkpoint is also the group's snapshot. After a crash, the journal is rebuilt from the snapshot and Ratis's log.
 */
final class ReplicaJournal implements Journal.Listener, Closeable {
    private static final long MAX_UNWRITTEN_BYTES = 8 << 20;
    private static final int FEW_FILES = 100;

    private final FileJournal journal;
    private final SnapshotStore snapshots;
    private final MemoryAccount unwritten;
    private final Consumer<Throwable> onFailure;

    private long appendedBytes;
    private long writtenBytes;
    private boolean failed;

    ReplicaJournal(
            Path directory,
            Encryption encryption,
            String vhost,
            SnapshotStore snapshots,
            MemoryTree memory,
            Consumer<Throwable> onFailure)
            throws IOException {
        verifyLastSegment(directory, encryption);
        this.journal = FileJournal.replicaIn(directory, encryption, vhost);
        this.snapshots = snapshots;
        this.unwritten = memory.open(Budget.PUBLISHES, vhost);
        this.onFailure = onFailure;
    }

    /**
     * Recovery would mistake a flaw in the last segment for a torn write, and cut committed batches away. No crash
     * tears these files, since they are rebuilt at each start.
     */
    private static void verifyLastSegment(Path directory, Encryption encryption) throws IOException {
        Map.Entry<Long, Path> last =
                SegmentScanner.segments(directory.resolve("journal")).lastEntry();
        if (last != null) {
            FileCheck.verify(last.getValue(), encryption);
        }
    }

    /** Discards the pages that were stored since the last checkpoint. */
    void recover(Journal.Recovery replay) throws IOException {
        journal.recover(replay, this);
    }

    /** For reads, and for the data that only this node stores. */
    Journal journal() {
        return journal;
    }

    /** @param bytes the batch's approximate size */
    synchronized void append(Batch batch, long bytes) {
        appendedBytes += Math.max(1, bytes);
        unwritten.set(appendedBytes - writtenBytes);
        journal.append(appendedBytes, batch);
    }

    void checkpoint(Checkpoint checkpoint, LogPosition position) {
        journal.checkpoint(checkpoint, snapshots.draft(position), () -> snapshots.publish(position));
    }

    /**
     * Each checkpoint begins new files and links all the others, so a vhost with many files can afford no extra
     * checkpoints.
     */
    boolean hasFewFiles() {
        return snapshots.fileCount() < FEW_FILES;
    }

    /** Waits while too much is unwritten. Otherwise a node that is catching up would hold the whole log in memory. */
    synchronized void awaitRoom() throws IOException {
        try {
            while (appendedBytes - writtenBytes > Math.min(MAX_UNWRITTEN_BYTES, unwritten.allowance()) && !failed) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for the disk");
        }
    }

    @Override
    public synchronized void committed(long position) {
        writtenBytes = position;
        unwritten.set(appendedBytes - writtenBytes);
        notifyAll();
    }

    @Override
    public synchronized void failed(Throwable cause) {
        failed = true;
        notifyAll();
        onFailure.accept(cause);
    }

    /** The other nodes have the record, so this copy must not go on without it. */
    @Override
    public void damageSkipped(DamageException damage) {
        failed(damage);
    }

    @Override
    public void close() throws IOException {
        try (unwritten) {
            journal.close();
        }
    }
}

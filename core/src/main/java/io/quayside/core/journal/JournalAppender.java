package io.quayside.core.journal;

import io.quayside.core.binary.Encoder;
import io.quayside.core.disk.DiskSpace;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.FactCodec;
import io.quayside.core.report.SyncTimer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Writes batches and syncs them in groups. For one thread, except for the methods that report on disk space. */
final class JournalAppender {
    private static final long BYTES_BETWEEN_SPACE_CHECKS = 4L << 20;

    /**
     * Spare files are kept only while this much is written between two housekeepings. At a lower rate a spare file may
     * leave the system's cache, and each small write to it would begin with a read.
     */
    private static final long BUSY_BYTES = 4L << 20;

    private static final int TYPICAL_FACT_BYTES = 24;

    private final JournalLogs logs;
    private final long reserveBytes;
    private final DiskSpace space;
    private final @Nullable SyncTimer syncs;
    private final LongConsumer onCommit;

    private final AtomicLong bytesSinceCheckpoint = new AtomicLong();
    private volatile boolean shortOfSpace;
    private volatile boolean idle;
    private long bytesSinceSpaceCheck;

    private long bytesSinceHousekeeping;
    private long messagesWritten;
    private long writtenPosition;
    private long committedPosition;
    private boolean needsSync;
    private boolean lastSyncUnrecorded;

    JournalAppender(
            JournalLogs logs, long reserveBytes, DiskSpace space, @Nullable SyncTimer syncs, LongConsumer onCommit) {
        this.syncs = syncs;
        this.logs = logs;
        this.reserveBytes = reserveBytes;
        this.space = space;
        this.onCommit = onCommit;
    }

    void write(long position, Batch batch) throws IOException {
        SegmentLog journal = logs.journal();
        long bytes = logs.overflow().write(batch) + Batch.StoredMessage.writeAll(batch.bodies, journal);

        if (!batch.facts.isEmpty()) {
            bytes += endBatch(batch.facts);
            journal.rollIfFull();
            needsSync = true;
        }
        writtenPosition = position;
        messagesWritten += batch.bodyCount();
        if (bytes > 0) {
            requestHousekeeping();
        }
        bytesSinceCheckpoint.addAndGet(bytes);
        bytesSinceSpaceCheck += bytes;
        bytesSinceHousekeeping += bytes;
        if (bytesSinceSpaceCheck >= BYTES_BETWEEN_SPACE_CHECKS) {
            bytesSinceSpaceCheck = 0;
            checkSpace();
        }
    }

    /** True if {@link #runHousekeeping} has nothing to do but check the space. Any thread may call it. */
    boolean isIdle() {
        return idle;
    }

    /** Any thread may call it, for example after a checkpoint that may have left spare files. */
    void requestHousekeeping() {
        idle = false;
    }

    void runHousekeeping() throws IOException {
        idle = bytesSinceHousekeeping == 0;
        if (bytesSinceHousekeeping < BUSY_BYTES || shortOfSpace) {
            logs.journal().deleteSpareFiles();
        }
        bytesSinceHousekeeping = 0;
        checkSpace();
        // Until a later batch records the last sync, damage to the last batch would be mistaken for a torn write.
        if (lastSyncUnrecorded) {
            endBatch(List.of());
            logs.journal().flush();
            lastSyncUnrecorded = false;
        }
    }

    private int endBatch(List<Fact> facts) throws IOException {
        byte[] encoded = FactCodec.write(new Encoder(TYPICAL_FACT_BYTES * facts.size()), facts)
                .toArray();
        logs.journal().commit(encoded);
        return encoded.length;
    }

    /** Makes everything written so far durable, and reports the committed position. */
    void commit() throws IOException {
        if (syncs == null) {
            logs.journal().flush();
        } else if (needsSync) {
            Runnable synced = syncs.start();
            logs.journal().sync();
            synced.run();
            needsSync = false;
            lastSyncUnrecorded = true;
        }
        if (writtenPosition > committedPosition) {
            committedPosition = writtenPosition;
            onCommit.accept(committedPosition);
        }
    }

    /** Seals the segments written so far, for a checkpoint. */
    JournalLogs.Boundary rollForCheckpoint() throws IOException {
        commit();
        bytesSinceCheckpoint.set(0);
        lastSyncUnrecorded = false;
        return logs.roll();
    }

    void checkSpace() throws IOException {
        shortOfSpace = space.freeBytes() < reserveBytes;
    }

    long messagesWritten() {
        return messagesWritten;
    }

    long bytesSinceCheckpoint() {
        return bytesSinceCheckpoint.get();
    }

    boolean isShortOfSpace() {
        return shortOfSpace || space.hasRunOut();
    }
}

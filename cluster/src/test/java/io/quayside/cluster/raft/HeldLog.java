package io.quayside.cluster.raft;

import static java.util.Objects.requireNonNull;

import io.quayside.core.disk.IoTask;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;

/** Stands for Ratis on a leader. Entries and leadership checks wait until the test lets them through. */
public final class HeldLog {
    public final LeaderTerm leadership = new LeaderTerm(1, this::append, this::check, () -> {});
    public final SnapshotStore snapshots;

    private final BlockingQueue<LogChunk> entries = new LinkedBlockingQueue<>();
    private final BlockingQueue<Runnable> checks = new LinkedBlockingQueue<>();

    public HeldLog(Path snapshotDirectory) throws IOException {
        snapshots = new SnapshotStore(snapshotDirectory);
        snapshots.load();
    }

    private CompletableFuture<?> append(ByteString entry) {
        entries.add(LogChunk.parse(entry));
        return CompletableFuture.completedFuture(null);
    }

    private void check(long term, Runnable onConfirmed) {
        checks.add(onConfirmed);
    }

    /** Waits for the next entry, and returns the task that commits it. */
    public IoTask awaitEntry() throws InterruptedException {
        LogChunk chunk = requireNonNull(entries.poll(30, TimeUnit.SECONDS), "no entry has come");
        return () -> leadership
                .takeCommitCallback(chunk)
                .orElseThrow()
                .apply(new LogPosition(chunk.term(), chunk.sequence()));
    }

    /** Waits for the next leadership check, and returns the task that confirms it. */
    public Runnable awaitCheck() throws InterruptedException {
        return requireNonNull(checks.poll(30, TimeUnit.SECONDS), "no check has come");
    }

    public boolean hasNewEntries() {
        return !entries.isEmpty();
    }
}

package io.quayside.core.journal;

import static java.util.Objects.requireNonNull;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.DiskSpace;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.IoTask;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.disk.WriteRetrier;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.FactCodec;
import io.quayside.core.fact.MessageCodec;
import io.quayside.core.message.Message;
import io.quayside.core.report.SyncTimer;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A vhost's storage in one directory, as docs/internals/storage-format.md describes it. This class hands each piece of
 * work to the right thread of {@link JournalThreads}.
 */
public final class FileJournal implements Journal {
    private final SyncPacer syncPacer = new SyncPacer();
    private final Path directory;
    private final Encryption encryption;
    private final JournalSizes sizes;
    private final JournalThreads threads;
    private final DiskSpace space;
    private final WriteRetrier retrier;
    private final @Nullable SyncTimer syncs;

    /** Work for the appending thread, which runs all waiting tasks and then syncs once. */
    private final ConcurrentLinkedQueue<IoTask> tasks = new ConcurrentLinkedQueue<>();

    private final AtomicBoolean draining = new AtomicBoolean();
    private final AtomicBoolean watchingSpace = new AtomicBoolean();
    private volatile long lastCheckpointBytes;
    private volatile boolean checkpointing;
    private volatile boolean closing;
    private volatile boolean failed;

    // Set by recovery, before any other thread runs.
    private @Nullable OverflowLogs overflow;
    private @Nullable Components running;

    private record Components(
            JournalLogs logs, JournalAppender appender, SpaceReclaimer reclaimer, Listener listener) {}

    /** @param syncs null if batches are durable elsewhere, so that only a checkpoint syncs them here */
    public FileJournal(
            Path directory,
            Encryption encryption,
            JournalSizes sizes,
            JournalThreads threads,
            DiskSpace space,
            @Nullable SyncTimer syncs) {
        this.syncs = syncs;
        this.directory = directory;
        this.encryption = encryption;
        this.sizes = sizes;
        this.threads = threads;
        this.space = space;
        // Writes wait for disk space only while the journal runs. A start or a stop that waited would seem to hang.
        this.retrier = space.retrier(() -> running != null && !closing);
    }

    /** A journal with the default sizes, and threads of its own. */
    public static FileJournal in(Path directory, Encryption encryption, String vhost, DiskSpace space, SyncTimer syncs)
            throws IOException {
        return withDefaults(Directories.create(directory), encryption, vhost, space, syncs);
    }

    /**
     * A journal for batches that are durable elsewhere. It fails on a full disk, so that another replica takes over.
     */
    public static FileJournal replicaIn(Path directory, Encryption encryption, String vhost) throws IOException {
        return withDefaults(
                directory, encryption, vhost, Files.getFileStore(Directories.create(directory))::getUsableSpace, null);
    }

    private static FileJournal withDefaults(
            Path directory, Encryption encryption, String vhost, DiskSpace space, @Nullable SyncTimer syncs) {
        return new FileJournal(
                directory, encryption, JournalSizes.DEFAULT, JournalThreads.start("journal-" + vhost), space, syncs);
    }

    @Override
    public void recover(Recovery replay, Listener listener) throws IOException {
        Decoder checkpoint = new Decoder(
                Files.exists(checkpointFile())
                        ? AtomicFile.read(checkpointFile(), encryption)
                        : encode(JournalLogs.Boundary.START, List.of()));
        Path journal = directory.resolve("journal");
        long firstReplayed = checkpoint.number();
        // Checked before any page is discarded, so that a mislaid checkpoint can still be put back.
        SegmentLog.requireTail(journal, firstReplayed);
        overflow = OverflowLogs.open(directory, encryption, sizes, retrier, checkpoint.number());
        FactCodec.read(checkpoint, replay::restore);
        JournalLogs logs = new JournalLogs(
                SegmentLog.openAndReplay(
                        journal,
                        encryption,
                        sizes.segmentBytes(),
                        retrier,
                        firstReplayed,
                        facts -> FactCodec.read(new Decoder(facts), replay)),
                overflow);
        List.of(logs.journal(), overflow.pages(), overflow.spill())
                .forEach(log -> log.reportSkippedDamageTo(listener::damageSkipped));
        replay.finish();
        if (syncs != null) {
            logs.journal().reuseFiles();
        }
        running = new Components(
                logs,
                new JournalAppender(logs, sizes.reserveBytes(), space, syncs, listener::committed),
                new SpaceReclaimer(logs, space.optionalWriteRetrier(), () -> closing, listener::pageDamaged),
                listener);
        running.appender().checkSpace();
    }

    @Override
    public void append(long position, Batch batch) {
        if (running != null) {
            submit(() -> running().appender().write(position, batch));
            return;
        }
        try {
            overflow().write(batch);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void runHousekeeping() {
        if (running().appender().isIdle()) {
            watchSpace();
            return;
        }
        submit(() -> {
            running().appender().runHousekeeping();
            if (space.needsReplenishing()) {
                threads.checkpointer().execute(space::replenish);
            }
        });
    }

    /** Housekeeping for an idle journal. It starts none of the journal's own threads. */
    private void watchSpace() {
        if (watchingSpace.compareAndSet(false, true)) {
            threads.spaceWatcher()
                    .execute(() -> runOrFail(() -> {
                        watchingSpace.set(false);
                        running().appender().checkSpace();
                        if (space.needsReplenishing()) {
                            space.replenish();
                        }
                    }));
        }
    }

    @Override
    public boolean supportsPaging() {
        return true;
    }

    @Override
    public void readMessages(
            NavigableSet<Long> journaled, NavigableSet<Long> spilled, Consumer<Map<Long, Message>> then) {
        afterCommit(() -> {
            Map<Long, Message> found = new LinkedHashMap<>();
            BiConsumer<Long, byte[]> keep = (id, stored) -> found.put(id, MessageCodec.read(stored));
            running().logs().journal().read(journaled, keep);
            overflow().spill().read(spilled, keep);
            then.accept(found);
        });
    }

    @Override
    public void readPage(long pageId, Consumer<Optional<PageSlots>> then) {
        afterCommit(() -> then.accept(overflow().page(pageId)));
    }

    @Override
    public PageSlots readPageNow(long pageId) {
        try {
            return overflow()
                    .page(pageId)
                    .orElseThrow(() ->
                            new DamageException("page " + pageId + " in " + directory + " is missing or damaged"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public boolean wantsCheckpoint(ReleasedMessages sinceLast) {
        // A checkpoint lists every queue and page. A large one comes less often, so that it stays a small part of the
        // work.
        long interval = Math.max(sizes.checkpointBytes() / (isShortOfSpace() ? 64 : 1), 4 * lastCheckpointBytes);
        return !checkpointing
                && Math.max(running().appender().bytesSinceCheckpoint(), sinceLast.totalBytes()) >= interval;
    }

    @Override
    public void checkpoint(Checkpoint checkpoint) {
        checkpointThen(checkpoint, boundary -> {});
    }

    /** Takes a checkpoint, hard-links the resulting files into {@code copy}, and runs {@code then}. */
    public void checkpoint(Checkpoint checkpoint, Path copy, IoTask then) {
        checkpointThen(checkpoint, boundary -> {
            Snapshot.link(directory, running().logs(), boundary, copy);
            then.run();
        });
    }

    private interface AfterCheckpoint {
        void run(JournalLogs.Boundary boundary) throws IOException;
    }

    private void checkpointThen(Checkpoint checkpoint, AfterCheckpoint then) {
        checkpointing = true;
        submit(() -> {
            JournalLogs.Boundary boundary = running().appender().rollForCheckpoint();
            threads.checkpointer()
                    .execute(() -> runOrFail(() -> {
                        writeCheckpoint(checkpoint, boundary);
                        running().appender().requestHousekeeping();
                        then.run(boundary);
                        checkpointing = false;
                    }));
        });
    }

    private void writeCheckpoint(Checkpoint checkpoint, JournalLogs.Boundary boundary) throws IOException {
        // Recovery discards the pages that no checkpoint names, so pages need not be durable before now.
        overflow().pages().syncSealed();
        byte[] content = encode(boundary, checkpoint.facts());
        AtomicFile.write(checkpointFile(), encryption, content, retrier);
        lastCheckpointBytes = content.length;
        running().reclaimer().reclaim(checkpoint, boundary, isShortOfSpace() ? 0 : sizes.checkpointBytes());
        if (space.hasRunOut()) {
            // Refills the reserve before another program takes the space that was just freed.
            space.replenish();
        }
    }

    private static byte[] encode(JournalLogs.Boundary boundary, List<Fact> facts) {
        return FactCodec.write(new Encoder().number(boundary.journal()).number(boundary.pages()), facts)
                .toArray();
    }

    /** The files are opened on the checkpointer's thread, the only thread that replaces and deletes them. */
    @Override
    public void snapshot(CompletableFuture<Snapshot> result) {
        submit(() -> {
            running().appender().commit();
            JournalLogs.Boundary boundary = running().logs().roll();
            threads.checkpointer().execute(() -> {
                try {
                    result.complete(Snapshot.of(directory, running().logs(), boundary));
                } catch (IOException e) {
                    result.completeExceptionally(e);
                }
            });
        });
    }

    @Override
    public boolean isShortOfSpace() {
        return running().appender().isShortOfSpace();
    }

    @Override
    public void close() throws IOException {
        closing = true;
        threads.stop();
        Closeable open = running != null ? running.logs() : overflow;
        if (open != null) {
            open.close();
        }
    }

    private void submit(IoTask task) {
        syncPacer.noteArrival();
        tasks.add(task);
        if (draining.compareAndSet(false, true)) {
            threads.appender().execute(() -> runOrFail(this::drain));
        }
    }

    /** A read passes through the appender, so that it sees all earlier appends, and only once they are durable. */
    private void afterCommit(IoTask read) {
        submit(() -> {
            running().appender().commit();
            threads.reader().execute(() -> runOrFail(read));
        });
    }

    private void drain() throws IOException {
        syncPacer.beforeWriting();
        long messagesBefore = running().appender().messagesWritten();
        draining.set(false);
        // Runs only the tasks that are waiting now. Otherwise a busy writer could put the sync off for ever.
        for (int waiting = tasks.size(); waiting > 0; waiting--) {
            requireNonNull(tasks.poll()).run();
        }
        running().appender().commit();
        syncPacer.afterSync(running().appender().messagesWritten() - messagesBefore);
    }

    /** After a failed write or sync the state of the disk is unknown, so the journal runs no further task. */
    private void runOrFail(IoTask task) {
        if (failed) {
            return;
        }
        try {
            task.run();
        } catch (IOException | RuntimeException | Error e) {
            failed = true;
            running().listener().failed(e);
        }
    }

    private Components running() {
        return requireNonNull(running);
    }

    private OverflowLogs overflow() {
        return requireNonNull(overflow);
    }

    private Path checkpointFile() {
        return directory.resolve("checkpoint");
    }
}

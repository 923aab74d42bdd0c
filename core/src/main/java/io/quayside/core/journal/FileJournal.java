package io.quayside.core.journal;

import static java.util.Objects.requireNonNull;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.disk.WholeFile;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.FactCodec;
import io.quayside.core.fact.MessageCodec;
import io.quayside.core.message.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A vhost's storage in one directory, as docs/storage.md describes it. */
public final class FileJournal implements Journal {
    private static final byte[] NOTHING = {};
    private static final long BYTES_BETWEEN_SPACE_CHECKS = 4L << 20;

    private final Path directory;
    private final JournalSizes sizes;
    private final JournalThreads threads;
    private final FreeSpace freeSpace;

    /** Work for the appender, which takes all that is waiting and syncs once. */
    private final ConcurrentLinkedQueue<Job> jobs = new ConcurrentLinkedQueue<>();

    private final AtomicBoolean draining = new AtomicBoolean();
    private final AtomicLong bytesSinceCheckpoint = new AtomicLong();
    private volatile long lastCheckpointBytes;
    private volatile boolean checkpointing;
    private volatile boolean shortOfSpace;
    private volatile boolean closing;
    private volatile boolean failed;

    // Set by recovery, before any other thread runs.
    private @Nullable SegmentLog pages;
    private @Nullable SegmentLog spill;
    private @Nullable Running running;

    // The appender's own.
    private long writtenPosition;
    private long committedPosition;
    private boolean syncOwed;
    private boolean lastSyncUnrecorded;
    private long bytesSinceSpaceCheck;

    @FunctionalInterface
    public interface FreeSpace {
        long bytes() throws IOException;
    }

    @FunctionalInterface
    private interface Job {
        void run() throws IOException;
    }

    private record Running(SegmentLog log, Reclaimer reclaimer, Listener listener) {}

    public FileJournal(Path directory, JournalSizes sizes, JournalThreads threads, FreeSpace freeSpace) {
        this.directory = directory;
        this.sizes = sizes;
        this.threads = threads;
        this.freeSpace = freeSpace;
    }

    @Override
    public void recover(Consumer<Fact> replay, Listener listener) throws IOException {
        Decoder checkpoint = new Decoder(
                Files.exists(checkpointFile())
                        ? WholeFile.read(checkpointFile())
                        : encode(new Reclaimer.Cut(1, 1, 1), List.of()));
        long firstReplayed = checkpoint.number();
        // Checked before any page is discarded, so that a mislaid checkpoint can still be put back.
        SegmentLog.requireTail(directory.resolve("journal"), firstReplayed);
        pages = SegmentLog.rewound(directory.resolve("pages"), sizes.segmentBytes(), true, checkpoint.number());
        spill = SegmentLog.rewound(directory.resolve("spill"), sizes.segmentBytes(), false, 1);
        FactCodec.read(checkpoint, replay);
        SegmentLog log = SegmentLog.replayed(
                directory.resolve("journal"),
                sizes.segmentBytes(),
                firstReplayed,
                facts -> FactCodec.read(new Decoder(facts), replay));
        checkSpace();
        running = new Running(log, new Reclaimer(log, pages, spill, () -> closing), listener);
    }

    @Override
    public void append(long position, Batch batch) {
        if (running != null) {
            submit(() -> write(position, batch));
            return;
        }
        try {
            writeOverflow(batch);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public boolean takesOverflow() {
        return true;
    }

    @Override
    public void readMessages(
            NavigableSet<Long> journaled, NavigableSet<Long> spilled, Consumer<Map<Long, Message>> then) {
        afterCommit(() -> {
            Map<Long, Message> found = new LinkedHashMap<>();
            BiConsumer<Long, byte[]> keep = (id, stored) -> found.put(id, MessageCodec.read(stored));
            running().log().read(journaled, keep);
            requireNonNull(spill).read(spilled, keep);
            then.accept(found);
        });
    }

    @Override
    public void readPage(long pageId, Consumer<Optional<Slots>> then) {
        afterCommit(() -> then.accept(page(pageId)));
    }

    @Override
    public Slots readPageNow(long pageId) {
        try {
            return page(pageId)
                    .orElseThrow(
                            () -> new IOException("page " + pageId + " in " + directory + " is missing or damaged"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Optional<Slots> page(long pageId) throws IOException {
        List<Slots> found = new ArrayList<>(1);
        requireNonNull(pages).read(new TreeSet<>(Set.of(pageId)), (id, slots) -> found.add(Slots.decode(slots)));
        return found.stream().findFirst();
    }

    @Override
    public boolean wantsCheckpoint(Released sinceLast) {
        // A checkpoint lists every queue and page, so a large one must come less often to stay a small part of the
        // work.
        long interval = shortOfSpace
                ? sizes.checkpointBytes() / 64
                : Math.max(sizes.checkpointBytes(), 4 * lastCheckpointBytes);
        return !checkpointing && Math.max(bytesSinceCheckpoint.get(), sinceLast.totalBytes()) >= interval;
    }

    @Override
    public void checkpoint(Checkpoint checkpoint) {
        checkpointing = true;
        submit(() -> {
            commit();
            Reclaimer.Cut cut = new Reclaimer.Cut(
                    running().log().roll(),
                    requireNonNull(pages).roll(),
                    requireNonNull(spill).roll());
            bytesSinceCheckpoint.set(0);
            lastSyncUnrecorded = false;
            threads.keeper().execute(() -> guarded(() -> keep(checkpoint, cut)));
        });
    }

    private void keep(Checkpoint checkpoint, Reclaimer.Cut cut) throws IOException {
        byte[] content = encode(cut, checkpoint.facts());
        WholeFile.write(checkpointFile(), content);
        lastCheckpointBytes = content.length;
        running().reclaimer().reclaim(checkpoint, cut, shortOfSpace ? 0 : sizes.checkpointBytes());
        checkpointing = false;
    }

    private static byte[] encode(Reclaimer.Cut cut, List<Fact> facts) {
        return FactCodec.write(new Encoder().number(cut.journal()).number(cut.pages()), facts)
                .toArray();
    }

    @Override
    public boolean isShortOfSpace() {
        return shortOfSpace;
    }

    @Override
    public void close() throws IOException {
        closing = true;
        threads.stop();
        for (SegmentLog log : Arrays.asList(running == null ? null : running.log(), pages, spill)) {
            if (log != null) {
                log.close();
            }
        }
    }

    private void submit(Job job) {
        jobs.add(job);
        if (draining.compareAndSet(false, true)) {
            threads.appender().execute(() -> guarded(this::drain));
        }
    }

    /** Reads pass through the appender, so they see all that was appended before them, and only once it is durable. */
    private void afterCommit(Job read) {
        submit(() -> {
            commit();
            threads.reader().execute(() -> guarded(read));
        });
    }

    private void drain() throws IOException {
        draining.set(false);
        // Only what is waiting now, or a busy writer could put the sync off for ever.
        for (int waiting = jobs.size(); waiting > 0; waiting--) {
            requireNonNull(jobs.poll()).run();
        }
        commit();
    }

    private void write(long position, Batch batch) throws IOException {
        SegmentLog log = running().log();
        long bytes = writeOverflow(batch) + writeBodies(log, batch.bodies);
        boolean idle = bytes == 0 && batch.facts.isEmpty();
        if (!batch.facts.isEmpty()) {
            byte[] facts = FactCodec.write(new Encoder(), batch.facts).toArray();
            log.commit(facts);
            log.rollIfFull();
            bytes += facts.length;
            syncOwed = true;
        } else if (idle && lastSyncUnrecorded) {
            // Until a later batch vouches for it, damage to the last one would pass for a torn write.
            log.commit(FactCodec.write(new Encoder(), List.of()).toArray());
            log.flush();
            lastSyncUnrecorded = false;
        }
        writtenPosition = position;
        bytesSinceCheckpoint.addAndGet(bytes);
        bytesSinceSpaceCheck += bytes;
        if (idle || bytesSinceSpaceCheck >= BYTES_BETWEEN_SPACE_CHECKS) {
            checkSpace();
        }
    }

    private long writeOverflow(Batch batch) throws IOException {
        if (!batch.hasOverflow()) {
            return 0;
        }
        long bytes = writeBodies(requireNonNull(spill), batch.spilled);
        for (Map.Entry<Long, byte[]> page : batch.pages.entrySet()) {
            requireNonNull(pages).append(page.getKey(), page.getValue(), NOTHING);
            bytes += page.getValue().length;
        }
        for (SegmentLog log : List.of(spill, requireNonNull(pages))) {
            log.flush();
            log.rollIfFull();
        }
        return bytes;
    }

    private static long writeBodies(SegmentLog log, List<Batch.Body> bodies) throws IOException {
        long bytes = 0;
        for (Batch.Body body : bodies) {
            log.append(
                    body.id(),
                    MessageCodec.prefix(body.message()),
                    body.message().body());
            bytes += body.message().size();
        }
        return bytes;
    }

    private void commit() throws IOException {
        if (syncOwed) {
            running().log().sync();
            syncOwed = false;
            lastSyncUnrecorded = true;
        }
        if (writtenPosition > committedPosition) {
            committedPosition = writtenPosition;
            running().listener().committed(committedPosition);
        }
    }

    private void checkSpace() throws IOException {
        shortOfSpace = freeSpace.bytes() < sizes.reserveBytes();
        bytesSinceSpaceCheck = 0;
    }

    /** After a failed write or sync nobody knows what is on disk, so nothing is tried again. */
    private void guarded(Job job) {
        if (failed) {
            return;
        }
        try {
            job.run();
        } catch (IOException | RuntimeException | Error e) {
            failed = true;
            running().listener().failed(e);
        }
    }

    private Running running() {
        return requireNonNull(running);
    }

    private Path checkpointFile() {
        return directory.resolve("checkpoint");
    }
}

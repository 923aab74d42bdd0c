package io.quayside.core.disk;

import java.io.Closeable;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An append-only log of blobs with rising ids, cut into segment files. One thread appends; others may read blobs
 * that have been flushed, and one may {@linkplain SegmentSweeper sweep}.
 */
public final class SegmentLog implements Closeable {

    /** No segment with nothing in it is larger. */
    public static final int MAX_EMPTY_BYTES = FileHeader.ENCRYPTED_BYTES;

    private static final Logger LOG = LoggerFactory.getLogger(SegmentLog.class);

    private final Path directory;
    private final Encryption encryption;
    private final long segmentBytes;
    private final Durability durability;

    private boolean reusesFiles;

    private final WriteRetrier retrier;
    private final WriteBuffer buffer;
    private final NavigableMap<Long, Segment> sealed = new ConcurrentSkipListMap<>();

    /** Keeps a segment from being replaced in the middle of a read. The appending thread never takes this lock. */
    private final Object readLock = new Object();

    private final SpareSegmentFiles spareFiles;

    /**
     * A snapshot may still be reading the segments up to this number, so their files must not be reused. For the
     * sweeping thread.
     */
    private long lastSharedSegment;

    private volatile Consumer<DamageException> onSkippedDamage = damage -> {};

    private volatile OpenSegment open;
    private long syncedOffset;
    private long openBlobBytes;

    /** Guarded by {@link #readLock}. A backlog is read from one segment many times over. */
    private WeakReference<IndexedSegment> lastRead = new WeakReference<>(null);

    /**
     * Sealed segments that {@link #syncSealed} has yet to sync. They stay open, so that the sync reports a failed
     * write-back.
     */
    private final Queue<RecordWriter> unsynced = new ConcurrentLinkedQueue<>();

    /** When a sealed segment reaches the disk. */
    public enum Durability {
        /** Before the next segment begins. */
        WHEN_SEALED,
        /** At {@link #syncSealed}, so that the appending thread does not wait for a long sync. */
        ON_REQUEST,
        NEVER
    }

    private record IndexedSegment(Segment segment, SparseIndex index) {}

    /** The segment being written. */
    private record OpenSegment(long number, Path file, RecordWriter writer, SparseIndex index) {}

    private SegmentLog(
            Path directory,
            Encryption encryption,
            long segmentBytes,
            Durability durability,
            WriteRetrier retrier,
            List<Segment> segments,
            long nextNumber)
            throws IOException {
        this.directory = directory;
        this.encryption = encryption;
        this.segmentBytes = segmentBytes;
        this.durability = durability;
        this.retrier = retrier;
        this.buffer = WriteBuffer.growing(retrier);
        this.spareFiles = new SpareSegmentFiles(retrier);
        long lastId = 0;
        for (Segment segment : segments) {
            if (segment.ids().first() <= lastId) {
                // A crash came between merging this segment into an earlier one and deleting it.
                Files.delete(segment.file());
            } else {
                sealed.put(segment.number(), segment);
                lastId = Math.max(lastId, segment.ids().last());
            }
        }
        this.open = start(nextNumber);
    }

    /** Opens a log as it stood before segment {@code firstDiscarded}, and deletes the rest. */
    public static SegmentLog openTruncated(
            Path directory,
            Encryption encryption,
            long segmentBytes,
            Durability durability,
            WriteRetrier retrier,
            long firstDiscarded)
            throws IOException {
        List<Segment> segments = new ArrayList<>();
        for (long number : Segment.numbersIn(Directories.create(directory))) {
            if (number < firstDiscarded) {
                segments.add(Segment.open(directory, encryption, number));
            } else {
                Files.delete(Segment.file(directory, number));
            }
        }
        return new SegmentLog(directory, encryption, segmentBytes, durability, retrier, segments, firstDiscarded);
    }

    /** Fails unless the log is new, or has every segment from {@code first} to its end. */
    public static void requireTail(Path directory, long first) throws IOException {
        List<Long> numbers = Segment.numbersIn(Directories.create(directory));
        if (numbers.isEmpty() && first == 1) {
            return;
        }
        for (long number = first; number <= Math.max(last(numbers), first); number++) {
            if (Collections.binarySearch(numbers, number) < 0) {
                throw new DamageException(
                        Segment.file(directory, number) + " is missing, or the checkpoint that replaced it is");
            }
        }
    }

    private static long last(List<Long> numbers) {
        return numbers.isEmpty() ? 0 : numbers.get(numbers.size() - 1);
    }

    /** Opens a log, and gives {@code batches} the content of each whole batch from segment {@code firstReplayed} on. */
    public static SegmentLog openAndReplay(
            Path directory,
            Encryption encryption,
            long segmentBytes,
            WriteRetrier retrier,
            long firstReplayed,
            Consumer<byte[]> batches)
            throws IOException {
        List<Long> numbers = Segment.numbersIn(directory);
        long last = last(numbers);
        for (long number = firstReplayed; number <= last; number++) {
            SegmentReplay.run(Segment.file(directory, number), encryption, number == last, retrier, batches);
        }
        List<Segment> segments = new ArrayList<>();
        for (long number : numbers) {
            segments.add(Segment.open(directory, encryption, number));
        }
        return new SegmentLog(directory, encryption, segmentBytes, Durability.WHEN_SEALED, retrier, segments, last + 1);
    }

    /**
     * Makes new segments overwrite the files of dead segments. For a log that is synced constantly, and whose files
     * have no other hard links.
     */
    public void reuseFiles() {
        reusesFiles = true;
    }

    /** {@code listener} is told of damage in a sealed segment that a read or a sweep has logged and skipped. */
    public void reportSkippedDamageTo(Consumer<DamageException> listener) {
        onSkippedDamage = listener;
    }

    void reportSkipped(DamageException damage) {
        onSkippedDamage.accept(damage);
    }

    /** Appends the blob that is {@code first} followed by {@code second}. The caller must not change the arrays. */
    public void append(long id, byte[] first, byte[] second) throws IOException {
        OpenSegment segment = open;
        segment.index().add(id, segment.writer().offset());
        segment.writer().appendBlob(id, first, second);
        openBlobBytes += first.length + second.length;
    }

    /** Ends a batch: {@code content} is replayed only if every blob since the last commit is whole. */
    public void commit(byte[] content) throws IOException {
        open.writer().appendCommit(syncedOffset, content);
    }

    public void flush() throws IOException {
        open.writer().flush();
    }

    public void sync() throws IOException {
        open.writer().sync();
        syncedOffset = open.writer().offset();
    }

    public void rollIfFull() throws IOException {
        if (open.writer().offset() >= segmentBytes) {
            roll();
        }
    }

    /** Seals the open segment unless it is empty, and returns the number of the segment that takes the next append. */
    public long roll() throws IOException {
        OpenSegment full = open;
        if (!full.writer().isEmpty()) {
            RecordWriter writer = full.writer();
            writer.seal(full.index().encode());
            switch (durability) {
                case WHEN_SEALED -> writer.syncAndClose();
                case ON_REQUEST -> unsynced.add(writer);
                case NEVER -> writer.close();
            }
            sealed.put(
                    full.number(),
                    new Segment(full.number(), full.file(), full.index().ids(), writer.offset(), openBlobBytes));
            openBlobBytes = 0;
            open = start(full.number() + 1);
        }
        return open.number();
    }

    /** Makes every segment that has been sealed durable. For the sweeping thread. */
    public void syncSealed() throws IOException {
        for (RecordWriter writer = unsynced.poll(); writer != null; writer = unsynced.poll()) {
            writer.syncAndClose();
        }
    }

    private OpenSegment start(long number) throws IOException {
        Path file = Segment.file(directory, number);
        Path draft = isDurable() ? Directories.draftOf(file) : file;
        RecordWriter writer = spareFiles.moveTo(draft)
                ? RecordWriter.overwrite(draft, encryption, buffer)
                : RecordWriter.create(draft, encryption, buffer);
        if (isDurable()) {
            writer.sync();
            Directories.publish(file, retrier);
        }
        syncedOffset = writer.headerBytes();
        return new OpenSegment(number, file, writer, new SparseIndex());
    }

    /** Gives {@code found} each requested blob that the log has. A damaged blob is logged and left out. */
    public void read(NavigableSet<Long> ids, BiConsumer<Long, byte[]> found) throws IOException {
        synchronized (readLock) {
            OpenSegment current = open;
            for (Segment segment : sealed.headMap(current.number()).values()) {
                read(segment, within(ids, segment.ids()), found);
            }
            Set<Long> inOpen = within(ids, current.index().ids());
            if (!inOpen.isEmpty()) {
                try (RecordReader reader = new RecordReader(current.file(), encryption)) {
                    // A search may only have reached bytes that are not yet flushed, which is no damage to report.
                    read(reader, current.index(), inOpen, found, damage -> {});
                }
            }
        }
    }

    private static Set<Long> within(NavigableSet<Long> ids, IdRange range) {
        return range.isEmpty() ? Set.of() : ids.subSet(range.first(), true, range.last(), true);
    }

    private void read(Segment segment, Set<Long> ids, BiConsumer<Long, byte[]> found) throws IOException {
        if (ids.isEmpty()) {
            return;
        }
        try (RecordReader reader = new RecordReader(segment.file(), encryption)) {
            IndexedSegment indexed = lastRead.get();
            if (indexed == null || !indexed.segment().equals(segment)) {
                indexed = new IndexedSegment(segment, SparseIndex.decode(reader.seal()));
                lastRead = new WeakReference<>(indexed);
            }
            read(reader, indexed.index(), ids, found, this::reportSkipped);
        }
    }

    private static void read(
            RecordReader reader,
            SparseIndex index,
            Set<Long> ids,
            BiConsumer<Long, byte[]> found,
            Consumer<DamageException> onDamage)
            throws IOException {
        reader.seek(0);
        for (long id : ids) {
            reader.seek(Math.max(reader.offset(), index.offsetBefore(id)));
            try {
                reader.findBlob(id).ifPresent(blob -> found.accept(id, blob));
            } catch (DamageException e) {
                LOG.error("Cannot read record {}: {}", id, e.getMessage());
                onDamage.accept(e);
            }
        }
    }

    /** Frees the disk space that is held for future appends. */
    public void deleteSpareFiles() throws IOException {
        spareFiles.deleteAll();
        open.writer().trim();
    }

    /**
     * The files for a snapshot, which may go on reading them after they are deleted. That also holds for the header of
     * segment {@code number}.
     */
    public List<Path> shareFilesBefore(long number) {
        lastSharedSegment = number;
        return sealedBefore(number).stream().map(Segment::file).toList();
    }

    public Path file(long number) {
        return Segment.file(directory, number);
    }

    List<Segment> sealedBefore(long number) {
        return List.copyOf(sealed.headMap(number).values());
    }

    void delete(Segment segment) throws IOException {
        synchronized (readLock) {
            sealed.remove(segment.number());
            if (reusesFiles && segment.number() > lastSharedSegment && segment.bytes() >= segmentBytes / 16) {
                spareFiles.keepOrDelete(segment.file());
            } else {
                Files.delete(segment.file());
            }
        }
    }

    /** Puts the draft of {@code merged} in place of the neighbouring segments whose live blobs it holds. */
    void replace(List<Segment> sources, Segment merged) throws IOException {
        synchronized (readLock) {
            lastRead.clear();
            Directories.publish(merged.file(), retrier);
            sealed.put(merged.number(), merged);
            for (Segment source : sources.subList(1, sources.size())) {
                delete(source);
            }
        }
    }

    /** The size of one of this log's segments with nothing in it. */
    public int emptyBytes() {
        return open.writer().headerBytes();
    }

    Encryption encryption() {
        return encryption;
    }

    boolean isDurable() {
        return durability != Durability.NEVER;
    }

    long segmentBytes() {
        return segmentBytes;
    }

    @Override
    public void close() throws IOException {
        open.writer().close();
        for (RecordWriter writer : unsynced) {
            writer.close();
        }
        spareFiles.deleteAll();
    }
}

package io.quayside.core.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reclaims a log's disk space by mark and sweep. Segments with nothing live are deleted. Sparse segments are rewritten
 * only while the log is over twice its live bytes plus some slack, so a backlog that drains in order is never copied.
 */
public final class SegmentSweeper {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentSweeper.class);

    private final SegmentLog log;
    private final WriteRetrier retrier;
    private final BooleanSupplier stopping;
    private final Map<Segment, Usage> usage = new HashMap<>();

    /** The references to a log's blobs, at one moment. */
    public interface References {
        /** An upper bound on the bytes that have died among {@code ids} since the last sweep. */
        long releasedBytes(IdRange ids);

        LiveIds mark(IdRange ids) throws IOException;

        /** False if a blob may have died before it was appended. */
        default boolean areLiveWhenAppended() {
            return false;
        }
    }

    /** The live bytes that a segment's last marking found, and the bytes that may have died since. */
    private record Usage(long markedBytes, long releasedBytes) {
        long liveBytesAtLeast() {
            return markedBytes - releasedBytes;
        }

        /** Marking costs reads, so a segment is marked again only when an eighth of it may have died. */
        boolean isStale() {
            return releasedBytes >= markedBytes / 8;
        }
    }

    /** @param retrier for the rewriting of segments, which is abandoned if the disk is full */
    public SegmentSweeper(SegmentLog log, WriteRetrier retrier, BooleanSupplier stopping) {
        this.retrier = retrier;
        this.log = log;
        this.stopping = stopping;
    }

    /** Sweeps the segments before {@code firstKept}, which {@code references} must cover in full. */
    public void sweep(long firstKept, References references, long slackBytes) throws IOException {
        long excessBytes = -slackBytes;
        for (Segment segment : log.sealedBefore(firstKept)) {
            if (stopping.getAsBoolean()) {
                return;
            }
            long liveBytes = measure(segment, references);
            if (liveBytes == 0) {
                usage.remove(segment);
                log.delete(segment);
            } else {
                excessBytes += segment.bytes() - 2 * liveBytes;
            }
        }
        for (List<Segment> run : runsToMerge(log.sealedBefore(firstKept), excessBytes > 0)) {
            if (!stopping.getAsBoolean()) {
                merge(run, references);
            }
        }
    }

    private long measure(Segment segment, References references) throws IOException {
        if (segment.ids().isEmpty()) {
            return 0;
        }
        // Marking reads every page that overlaps the segment, which a new segment is spared until some of it may have
        // died.
        Usage before = usage.getOrDefault(
                segment,
                segment.newBlobBytes() > 0 && references.areLiveWhenAppended()
                        ? new Usage(segment.newBlobBytes(), 0)
                        : null);
        Usage now = before == null
                ? null
                : new Usage(before.markedBytes(), before.releasedBytes() + references.releasedBytes(segment.ids()));
        if (now == null || now.isStale()) {
            now = new Usage(markedBytes(segment, references), 0);
        }
        usage.put(segment, now);
        return now.liveBytesAtLeast();
    }

    /** If damage hides the references to a segment, the whole segment counts as live. */
    private long markedBytes(Segment segment, References references) throws IOException {
        try {
            return references.mark(segment.ids()).bytes();
        } catch (DamageException e) {
            LOG.error("Cannot reclaim space from {}: {}", segment.file(), e.getMessage());
            log.reportSkipped(e);
            return segment.bytes();
        }
    }

    /** Groups neighbouring segments that are sparse, or so small that their number would otherwise grow without end. */
    private List<List<Segment>> runsToMerge(List<Segment> segments, boolean overBudget) {
        Predicate<Segment> wasteful = segment -> overBudget && 2 * liveBytes(segment) < segment.bytes();
        List<List<Segment>> runs = new ArrayList<>();
        List<Segment> run = new ArrayList<>();
        long runBytes = 0;
        for (Segment segment : segments) {
            boolean candidate = wasteful.test(segment) || segment.bytes() < log.segmentBytes() / 16;
            if (!candidate || runBytes + liveBytes(segment) > log.segmentBytes()) {
                runs.add(run);
                run = new ArrayList<>();
                runBytes = 0;
            }
            if (candidate) {
                run.add(segment);
                runBytes += liveBytes(segment);
            }
        }
        runs.add(run);
        runs.removeIf(each -> each.size() < 2 && each.stream().noneMatch(wasteful));
        return runs;
    }

    private long liveBytes(Segment segment) {
        return requireNonNull(usage.get(segment)).liveBytesAtLeast();
    }

    private void merge(List<Segment> run, References references) throws IOException {
        Segment first = run.get(0);
        Path draft = Directories.draftOf(first.file());
        SparseIndex index = new SparseIndex();
        Segment merged;
        try (RecordWriter writer = RecordWriter.create(draft, log.encryption(), WriteBuffer.forOneFile(retrier))) {
            for (Segment source : run) {
                copyLive(source, references.mark(source.ids()), writer, index);
            }
            writer.seal(index.encode());
            if (log.isDurable()) {
                writer.sync();
            }
            merged = new Segment(first.number(), first.file(), index.ids(), writer.offset(), 0);
        } catch (DamageException | DiskFullException e) {
            if (e instanceof DamageException damage) {
                LOG.error("Cannot reclaim space: {}", e.getMessage());
                log.reportSkipped(damage);
            }
            Files.deleteIfExists(draft);
            return;
        }
        log.replace(run, merged);
        run.forEach(usage::remove);
    }

    private void copyLive(Segment source, LiveIds live, RecordWriter writer, SparseIndex index) throws IOException {
        try (RecordReader reader = new RecordReader(source.file(), log.encryption())) {
            for (LogRecord record = reader.next(); record.kind() != LogRecord.SEAL; record = reader.next()) {
                for (LogRecord blob : record.blobs()) {
                    if (live.contains(blob.key())) {
                        index.add(blob.key(), writer.offset());
                        writer.appendBlob(blob.key(), blob.payload(), LogRecord.NOTHING);
                    }
                }
            }
        }
    }
}

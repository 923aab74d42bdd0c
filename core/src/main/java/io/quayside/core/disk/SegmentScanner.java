package io.quayside.core.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Finds every sound record of a segment that may be damaged anywhere. It changes nothing. */
public final class SegmentScanner {
    /** No id gets this high. The limit saves reading most of the garbage that looks like a long record. */
    private static final long HIGHEST_ID = 1L << 48;

    private SegmentScanner() {}

    public interface Visitor {
        void blob(long id, byte[] content) throws IOException;

        /** @param content the batch's own bytes, without the synced offset */
        void commit(byte[] content);

        /** These bytes hold no sound record. */
        void damage(long from, long to);
    }

    /** The segments of a log, by their numbers. */
    public static NavigableMap<Long, Path> segments(Path directory) throws IOException {
        NavigableMap<Long, Path> segments = new TreeMap<>();
        for (Path file : Directories.finishedFilesIn(directory)) {
            Segment.numberOf(file).ifPresent(number -> segments.put(number, file));
        }
        return segments;
    }

    /** @param mayBeTorn whether the file is a journal's last segment, whose unsynced end a crash may have torn */
    public static void run(Path file, Encryption encryption, boolean mayBeTorn, Visitor visitor) throws IOException {
        long size = Files.size(file);
        try (RecordReader reader = RecordReader.toleratingDamagedHeader(
                file, encryption, () -> visitor.damage(0, FileHeader.PLAIN_BYTES))) {
            for (long start = reader.offset(); start < size || !mayBeTorn; start = reader.offset()) {
                reader.seek(start);
                LogRecord record = reader.tryNext();
                if (record == null) {
                    if (mayBeTorn && !reader.wasSyncedPast(start)) {
                        return;
                    }
                    long next = reader.nextSoundAfter(start, HIGHEST_ID);
                    visitor.damage(start, Math.max(start, next));
                    if (next >= size) {
                        return;
                    }
                    reader.seek(next);
                } else if (LogRecord.holdsBlobs(record.kind())) {
                    for (LogRecord blob : record.blobs()) {
                        visitor.blob(blob.key(), blob.payload());
                    }
                } else if (record.kind() == LogRecord.COMMIT) {
                    visitor.commit(record.batch());
                } else {
                    if (!mayBeTorn && !reader.endsWith(start)) {
                        visitor.damage(reader.offset(), size);
                    }
                    return;
                }
            }
        }
    }
}

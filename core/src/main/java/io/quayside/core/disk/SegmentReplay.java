package io.quayside.core.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the batches of one segment after a restart, and distinguishes a write torn by a crash from damage. */
final class SegmentReplay {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentReplay.class);

    private SegmentReplay() {}

    /** Leaves the segment sealed. Only a log's last segment can be torn, as each is synced before the next begins. */
    static void run(Path file, Encryption encryption, boolean isLast, WriteRetrier retrier, Consumer<byte[]> batches)
            throws IOException {
        SparseIndex index = new SparseIndex();
        Map<Long, Long> uncommitted = new LinkedHashMap<>();

        try (RecordReader reader = new RecordReader(file, encryption)) {
            long start = reader.offset();
            long committedEnd = start;
            long knownSynced = start;
            LogRecord record;
            while ((record = reader.tryNext()) != null && record.kind() != LogRecord.SEAL) {
                if (LogRecord.holdsBlobs(record.kind())) {
                    for (LogRecord blob : record.blobs()) {
                        uncommitted.put(blob.key(), start);
                    }
                } else {
                    uncommitted.forEach(index::add);
                    uncommitted.clear();
                    batches.accept(record.batch());
                    committedEnd = reader.offset();
                    knownSynced = ByteBuffer.wrap(record.payload()).getLong();
                }
                start = reader.offset();
            }
            if (record == null && (!isLast || reader.wasSyncedPast(start))) {
                throw new DamageException(file, start, "a record that had been synced fails its checksum");
            }
            if (!isLast) {
                return;
            }
            if (record == null && Files.size(file) > committedEnd) {
                LOG.info("Cutting an unfinished write from {} at offset {}", file, committedEnd);
            }
            try (RecordWriter writer =
                    RecordWriter.resume(file, reader.header(), committedEnd, WriteBuffer.forOneFile(retrier))) {
                writer.writeAgainFrom(knownSynced);
                writer.seal(index.encode());
                writer.sync();
            }
        }
    }
}

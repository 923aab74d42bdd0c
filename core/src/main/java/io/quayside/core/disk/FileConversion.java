package io.quayside.core.disk;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites one file under another key, and replaces it in a single rename.
 *
 * @param encryption reads the file's present key, and writes with the new one
 * @param mayBeTorn whether the file is a journal's last segment, whose unsynced end is left out if a crash tore it
 */
public record FileConversion(Path file, Encryption encryption, boolean mayBeTorn) implements ConversionStep {
    /** How many of a file's first bytes say which key it has. */
    public static final int HEADER_BYTES = FileHeader.ENCRYPTED_BYTES;

    /** The key that a file's first bytes name. Empty if they are not a sound header. */
    public static Optional<KeyId> keyOf(byte[] start) {
        return FileHeader.keyOf(start);
    }

    /** Empty if the file is missing, or has no sound header. */
    public static Optional<KeyId> keyOf(Path file) throws IOException {
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        try (InputStream in = Files.newInputStream(file)) {
            return keyOf(in.readNBytes(HEADER_BYTES));
        }
    }

    @Override
    public void verify() throws IOException {
        try (RecordReader reader = new RecordReader(file, encryption)) {
            LogRecord record;
            do {
                record = next(reader);
            } while (record != null && record.kind() != LogRecord.SEAL);
        }
    }

    @Override
    public void run() throws IOException {
        if (keyOf(file).equals(Optional.of(encryption.keyId()))) {
            return;
        }
        try (RecordReader reader = new RecordReader(file, encryption);
                RecordWriter writer = RecordWriter.create(
                        Directories.draftOf(file), encryption, WriteBuffer.forOneFile(WriteRetrier.NO_RETRY))) {
            copy(reader, writer);
            writer.sync();
        }
        Directories.publish(file);
    }

    /** Records change their length, so every offset that the file holds is worked out again. */
    private void copy(RecordReader reader, RecordWriter writer) throws IOException {
        SparseIndex index = new SparseIndex();
        for (LogRecord record = next(reader); record != null; record = next(reader)) {
            if (record.kind() == LogRecord.SEAL) {
                writer.seal(Segment.numberOf(file).isPresent() ? index.encode() : record.payload());
                return;
            } else if (record.kind() == LogRecord.COMMIT) {
                writer.appendCommitToDraft(record.batch());
            }
            for (LogRecord blob : record.blobs()) {
                index.add(blob.key(), writer.offset());
                writer.appendBlob(blob.key(), blob.payload(), LogRecord.NOTHING);
            }
        }
    }

    /** Null at the end of a segment that has no seal. */
    private @Nullable LogRecord next(RecordReader reader) throws IOException {
        long start = reader.offset();
        if (reader.isAtEnd()) {
            return null;
        }
        LogRecord record = reader.tryNext();
        if (record == null && (!mayBeTorn || reader.wasSyncedPast(start))) {
            throw new DamageException(file, start, "a record fails its checksum");
        }
        return record;
    }
}

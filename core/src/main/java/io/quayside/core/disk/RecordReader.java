package io.quayside.core.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the records of one file, checking each. */
final class RecordReader implements Closeable {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final Path file;
    private final FileChannel channel;
    private final long size;
    private final FileHeader header;
    private final ByteBuffer window = ByteBuffer.allocate(BUFFER_BYTES).limit(0);
    private long windowStart;
    private long offset;
    private List<LogRecord> lastGroup = List.of();
    private long lastGroupStart = -1;

    /** A record's header, before the record's checksum has been verified. */
    private record Prefix(int length, int checksum, byte kind, long key) {}

    RecordReader(Path file, Encryption encryption) throws IOException {
        this(file, encryption, null);
    }

    private RecordReader(Path file, Encryption encryption, @Nullable Runnable onDamagedHeader) throws IOException {
        this.file = file;
        this.channel = FileChannel.open(file);
        try {
            this.size = channel.size();
            this.header = readHeader(encryption, onDamagedHeader);
            this.offset = header.bytes();
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    static RecordReader toleratingDamagedHeader(Path file, Encryption encryption, Runnable onDamagedHeader)
            throws IOException {
        return new RecordReader(file, encryption, onDamagedHeader);
    }

    private FileHeader readHeader(Encryption encryption, @Nullable Runnable onDamage) throws IOException {
        byte[] start = take((int) Math.min(size, FileHeader.ENCRYPTED_BYTES));
        try {
            return FileHeader.parse(file, start, encryption);
        } catch (DamageException e) {
            if (onDamage == null) {
                throw e;
            }
            onDamage.run();
        }
        FileHeader guess = FileHeader.guess(file, start, encryption);
        offset = guess.bytes();
        // The salt can be recovered: it is the XOR of the first record's stored checksum and its unsalted checksum.
        Prefix first = prefix();
        return new FileHeader(
                first == null ? 0 : first.checksum() ^ checksum(0, first, take(first.length())), guess.cipher());
    }

    private static int checksum(int salt, Prefix prefix, byte[] payload) {
        return ByteBuffer.wrap(LogRecord.header(salt, prefix.kind(), prefix.key(), payload, LogRecord.NOTHING))
                .getInt(LogRecord.CHECKSUM_OFFSET);
    }

    FileHeader header() {
        return header;
    }

    long offset() {
        return offset;
    }

    boolean isAtEnd() {
        return offset == size;
    }

    void seek(long newOffset) {
        offset = newOffset;
    }

    /** Reads the record at the offset, and moves past it. Returns null, without moving, if no sound record is there. */
    @Nullable
    LogRecord tryNext() throws IOException {
        long start = offset;
        Prefix prefix = prefix();
        if (prefix != null) {
            byte[] payload = take(prefix.length());
            if (checksum(header.salt(), prefix, payload) == prefix.checksum()) {
                RecordCipher cipher = header.cipher();
                byte[] content = cipher == null
                        ? payload
                        : cipher.decrypt(LogRecord.place(start, prefix.kind(), prefix.key()), payload);
                if (content != null) {
                    return new LogRecord(prefix.kind(), prefix.key(), content);
                }
            }
        }
        offset = start;
        return null;
    }

    LogRecord next() throws IOException {
        LogRecord record = tryNext();
        if (record == null) {
            throw new DamageException(file, offset, "a record fails its checksum");
        }
        return record;
    }

    /**
     * Looks for a blob from the offset on. Other records are skipped unread, so damage in them does not fail the
     * search.
     */
    Optional<byte[]> findBlob(long id) throws IOException {
        while (true) {
            long start = offset;
            Prefix prefix = prefix();
            offset = start;
            if (prefix == null) {
                throw new DamageException(file, start, "a record's length is wrong");
            }
            if (prefix.kind() == LogRecord.SEAL || (prefix.kind() == LogRecord.BLOB && prefix.key() > id)) {
                return Optional.empty();
            }
            if (prefix.kind() == LogRecord.BLOB && prefix.key() == id) {
                return Optional.of(next().payload());
            }
            if (prefix.kind() == LogRecord.BLOB_GROUP && prefix.key() >= id) {
                return findInGroup(id);
            }
            offset += LogRecord.HEADER_BYTES + prefix.length();
        }
    }

    /** Stays at the group's start, because the next blob that is wanted is often in the same group. */
    private Optional<byte[]> findInGroup(long id) throws IOException {
        long start = offset;
        if (start != lastGroupStart) {
            lastGroup = next().blobs();
            lastGroupStart = start;
            offset = start;
        }
        for (LogRecord blob : lastGroup) {
            if (blob.key() == id) {
                return Optional.of(blob.payload());
            }
        }
        return Optional.empty();
    }

    /** Null if the file is too short for the record that the header at the offset describes. */
    private @Nullable Prefix prefix() throws IOException {
        if (offset < 0 || size - offset < LogRecord.HEADER_BYTES) {
            return null;
        }
        ByteBuffer bytes = ByteBuffer.wrap(take(LogRecord.HEADER_BYTES));
        Prefix prefix = new Prefix(bytes.getInt(), bytes.getInt(), bytes.get(), bytes.getLong());
        return prefix.length() >= 0 && prefix.length() <= size - offset ? prefix : null;
    }

    /** The payload of the seal, which is the file's last record. */
    byte[] seal() throws IOException {
        offset = size - Long.BYTES;
        offset = ByteBuffer.wrap(take(Long.BYTES)).getLong();
        LogRecord seal = tryNext();
        if (seal == null || seal.kind() != LogRecord.SEAL) {
            throw new DamageException(file, size - Long.BYTES, "the record that ends the file is unreadable");
        }
        return seal.payload();
    }

    /** The offset of the next sound record, or the file's size if there is none. */
    long nextSoundAfter(long damage, long highestId) throws IOException {
        for (long start = damage + 1; start < size; start++) {
            offset = start;
            Prefix prefix = prefix();
            offset = start;
            if (prefix != null
                    && (LogRecord.holdsBlobs(prefix.kind())
                            ? prefix.key() > 0 && prefix.key() < highestId
                            : prefix.key() == start)
                    && tryNext() != null) {
                return start;
            }
        }
        return size;
    }

    /** True if only the eight bytes that point to the seal follow the offset. */
    boolean endsWith(long sealStart) throws IOException {
        long sealEnd = offset;
        boolean fits = size - sealEnd == Long.BYTES
                && ByteBuffer.wrap(take(Long.BYTES)).getLong() == sealStart;
        offset = sealEnd;
        return fits;
    }

    /** Whether any sound batch beyond {@code damage} says that the file had been synced past that offset. */
    boolean wasSyncedPast(long damage) throws IOException {
        long lastEightBytes = 0;
        for (long chunk = damage + 1; chunk < size; chunk += BUFFER_BYTES) {
            offset = chunk;
            byte[] bytes = take((int) Math.min(BUFFER_BYTES, size - chunk));
            for (int i = 0; i < bytes.length; i++) {
                // A commit's header ends with its own offset.
                lastEightBytes = lastEightBytes << Byte.SIZE | (bytes[i] & 0xFF);
                long start = chunk + i + 1 - LogRecord.HEADER_BYTES;
                if (lastEightBytes == start && start > damage && syncedBefore(start) > damage) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The synced offset that the commit at {@code start} records, or 0 if no sound commit is there. */
    private long syncedBefore(long start) throws IOException {
        offset = start;
        LogRecord record = tryNext();
        return record != null && record.kind() == LogRecord.COMMIT
                ? ByteBuffer.wrap(record.payload()).getLong()
                : 0;
    }

    private byte[] take(int length) throws IOException {
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; ) {
            if (offset < windowStart || offset >= windowStart + window.limit()) {
                windowStart = offset;
                if (channel.read(window.clear(), offset) < 0) {
                    throw new DamageException(file, offset, "the file ends early");
                }
                window.flip();
            }
            int from = (int) (offset - windowStart);
            int count = Math.min(length - done, window.limit() - from);
            window.get(from, bytes, done, count);
            done += count;
            offset += count;
        }
        return bytes;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}

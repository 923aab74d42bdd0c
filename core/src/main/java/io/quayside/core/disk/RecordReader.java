package io.quayside.core.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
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

    RecordReader(Path file) throws IOException {
        this.file = file;
        this.channel = FileChannel.open(file);
        try {
            this.size = channel.size();
            this.header = FileHeader.parse(file, take((int) Math.min(size, FileHeader.BYTES)));
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    FileHeader header() {
        return header;
    }

    long offset() {
        return offset;
    }

    void seek(long newOffset) {
        offset = newOffset;
    }

    /** The record at the offset, which moves past it; or null, without moving, if no whole and sound one is there. */
    @Nullable
    LogRecord tryNext() throws IOException {
        long start = offset;
        if (start >= 0 && size - start >= LogRecord.HEADER_BYTES) {
            ByteBuffer found = ByteBuffer.wrap(take(LogRecord.HEADER_BYTES));
            int length = found.getInt(0);
            if (length >= 0 && length <= size - offset) {
                byte kind = found.get(LogRecord.KIND_OFFSET);
                long key = found.getLong(LogRecord.KIND_OFFSET + 1);
                byte[] payload = take(length);
                if (Arrays.equals(
                        found.array(), LogRecord.header(header.salt(), kind, key, payload, LogRecord.NOTHING))) {
                    return new LogRecord(kind, key, payload);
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

    /** What the record that ends the file holds. */
    byte[] seal() throws IOException {
        offset = size - Long.BYTES;
        offset = ByteBuffer.wrap(take(Long.BYTES)).getLong();
        LogRecord seal = tryNext();
        if (seal == null || seal.kind() != LogRecord.SEAL) {
            throw new DamageException(file, size - Long.BYTES, "the record that ends the file is unreadable");
        }
        return seal.payload();
    }

    /** Whether any sound batch beyond {@code damage} says that the file had been synced past that offset. */
    boolean wasSyncedPast(long damage) throws IOException {
        for (long start = damage + 1; start <= size - LogRecord.HEADER_BYTES; start++) {
            offset = start + LogRecord.KIND_OFFSET;
            ByteBuffer kindAndKey = ByteBuffer.wrap(take(1 + Long.BYTES));
            if (kindAndKey.get() == LogRecord.COMMIT && kindAndKey.getLong() == start) {
                offset = start;
                LogRecord commit = tryNext();
                if (commit != null && ByteBuffer.wrap(commit.payload()).getLong() > damage) {
                    return true;
                }
            }
        }
        return false;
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

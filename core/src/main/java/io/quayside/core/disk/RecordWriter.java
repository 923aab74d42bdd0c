package io.quayside.core.disk;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/** Appends records to one file, through a buffer that its owner lends it. */
final class RecordWriter implements Closeable {
    private static final int PART_BYTES = 64 * 1024;

    private final FileChannel channel;
    private final WriteBuffer buffer;
    private final FileHeader header;

    /** The blobs that wait to be encrypted together. */
    private final BlobGroup group = new BlobGroup();

    private long offset;

    private RecordWriter(FileChannel channel, WriteBuffer buffer, FileHeader header, long offset) {
        this.channel = channel;
        this.buffer = buffer;
        buffer.clear();
        this.header = header;
        this.offset = offset;
    }

    static RecordWriter create(Path file, Encryption encryption, WriteBuffer buffer) throws IOException {
        buffer.retrier.run(() -> Directories.createFile(file).close());
        return overwrite(file, encryption, buffer);
    }

    /** Writes over the file's old content. Any remainder is cut off when the file is sealed or closed. */
    static RecordWriter overwrite(Path file, Encryption encryption, WriteBuffer buffer) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE);
        byte[] start = new byte[FileHeader.ENCRYPTED_BYTES];
        FileHeader header = FileHeader.write(file, encryption, start);
        RecordWriter writer = new RecordWriter(channel, buffer, header, 0);
        writer.put(start, header.bytes());
        return writer;
    }

    /** Cuts the file at {@code offset}, to go on from there. */
    static RecordWriter resume(Path file, FileHeader header, long offset, WriteBuffer buffer) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE);
        return new RecordWriter(channel.truncate(offset).position(offset), buffer, header, offset);
    }

    /**
     * Rewrites the bytes that the previous process is not known to have synced. After a failed sync, Linux goes on
     * showing data that it did not store, and no later sync tries again. The buffer must be empty.
     */
    void writeAgainFrom(long start) throws IOException {
        ByteBuffer part = ByteBuffer.allocate(PART_BYTES);
        for (long next = start; next < offset; next += part.position()) {
            long at = next;
            channel.read(part.clear(), at);
            part.flip();
            buffer.retrier.run(() -> channel.write(part, at));
        }
    }

    /** Where a record begins: the one that will hold the next blob, or an earlier one. After a flush, the file's end. */
    long offset() {
        return offset;
    }

    int headerBytes() {
        return header.bytes();
    }

    boolean isEmpty() {
        return offset == header.bytes() && group.isEmpty();
    }

    /** Appends the blob that is {@code first} followed by {@code second}. The caller must not change the arrays. */
    void appendBlob(long id, byte[] first, byte[] second) throws IOException {
        if (header.cipher() == null) {
            putRecord(LogRecord.BLOB, id, first, first.length, second);
            return;
        }
        if (!group.hasRoomFor(first.length + second.length)) {
            endGroup();
        }
        group.add(id, first, second);
    }

    /** @param syncedOffset how much of the file has been synced */
    void appendCommit(long syncedOffset, byte[] content) throws IOException {
        endGroup();
        append(LogRecord.COMMIT, longBytes(syncedOffset), content);
    }

    /** For a draft that is synced as a whole before it is used, so that all before the commit counts as synced. */
    void appendCommitToDraft(byte[] content) throws IOException {
        endGroup();
        appendCommit(offset, content);
    }

    private static byte[] longBytes(long value) {
        return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    }

    private void endGroup() throws IOException {
        if (!group.isEmpty()) {
            putEncrypted(group.kind(), group.lastId(), group.payloadBytes(), group::writePayload);
            group.clear();
        }
    }

    /** For the kinds whose key is their own offset. */
    private void append(byte kind, byte[] first, byte[] second) throws IOException {
        if (header.cipher() == null) {
            putRecord(kind, offset, first, first.length, second);
        } else {
            putEncrypted(
                    kind,
                    offset,
                    first.length + second.length,
                    out -> out.put(first).put(second));
        }
    }

    @SuppressWarnings("ByteBufferBackingArray") // The cipher wraps an array from its start.
    private void putEncrypted(byte kind, long key, int length, Consumer<ByteBuffer> content) throws IOException {
        ByteBuffer encrypted =
                requireNonNull(header.cipher()).encrypt(LogRecord.place(offset, kind, key), length, content);
        putRecord(kind, key, encrypted.array(), encrypted.limit(), LogRecord.NOTHING);
    }

    private void putRecord(byte kind, long key, byte[] first, int firstLength, byte[] second) throws IOException {
        put(LogRecord.header(header.salt(), kind, key, first, firstLength, second));
        put(first, firstLength);
        put(second);
    }

    void seal(byte[] payload) throws IOException {
        endGroup();
        long start = offset;
        append(LogRecord.SEAL, payload, LogRecord.NOTHING);
        put(longBytes(start));
        flush();
        trim();
    }

    /** Cuts off the remainder of the file's earlier content. */
    void trim() throws IOException {
        channel.truncate(channel.position());
    }

    void flush() throws IOException {
        endGroup();
        buffer.flushTo(channel);
    }

    void sync() throws IOException {
        flush();
        channel.force(false);
    }

    /** For a sealed file. This does not touch the buffer, which the next file may be using on another thread. */
    void syncAndClose() throws IOException {
        try (channel) {
            channel.force(false);
        }
    }

    private void put(byte[] bytes) throws IOException {
        put(bytes, bytes.length);
    }

    private void put(byte[] bytes, int length) throws IOException {
        buffer.put(bytes, length, channel);
        offset += length;
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            if (channel.isOpen()) {
                trim();
            }
        }
    }
}

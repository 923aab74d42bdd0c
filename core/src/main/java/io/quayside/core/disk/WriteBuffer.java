package io.quayside.core.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * Where records gather on their way to a file. It is small until it first fills, so that a quiet vhost costs little.
 */
final class WriteBuffer {
    private static final int FULL_BYTES = 256 * 1024;

    final Writes writes;

    private ByteBuffer bytes;

    private WriteBuffer(ByteBuffer bytes, Writes writes) {
        this.writes = writes;
        this.bytes = bytes;
    }

    /** For a log, which keeps it for good. */
    static WriteBuffer growing(Writes writes) {
        return new WriteBuffer(ByteBuffer.allocate(8 * 1024), writes);
    }

    /** For one file. On the heap, since direct memory is freed only when the collector happens to run. */
    static WriteBuffer forOneFile(Writes writes) {
        return new WriteBuffer(ByteBuffer.allocate(FULL_BYTES), writes);
    }

    void clear() {
        bytes.clear();
    }

    void put(byte[] source, FileChannel overflow) throws IOException {
        for (int done = 0; done < source.length; ) {
            if (!bytes.hasRemaining()) {
                flushTo(overflow);
                bytes = bytes.capacity() < FULL_BYTES ? ByteBuffer.allocateDirect(FULL_BYTES) : bytes;
            }
            int count = Math.min(source.length - done, bytes.remaining());
            bytes.put(source, done, count);
            done += count;
        }
    }

    void flushTo(FileChannel channel) throws IOException {
        bytes.flip();
        while (bytes.hasRemaining()) {
            writes.run(() -> channel.write(bytes));
        }
        bytes.clear();
    }
}

package io.quayside.core.disk;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * Where records gather on their way to a file. It grows when it fills. Between flushes the collector may take the large buffer,
 * so that a quiet vhost costs little.
 */
final class WriteBuffer {
    private static final int FULL_BYTES = 256 * 1024;

    final Writes writes;

    private final ByteBuffer resting;
    private WeakReference<ByteBuffer> large = new WeakReference<>(null);
    private ByteBuffer bytes;

    private WriteBuffer(int restingBytes, Writes writes) {
        this.writes = writes;
        // On the heap, since direct memory is freed only when the collector happens to run.
        this.resting = ByteBuffer.allocate(restingBytes);
        this.bytes = resting;
    }

    /** For a log, which keeps it for good. */
    static WriteBuffer growing(Writes writes) {
        return new WriteBuffer(8 * 1024, writes);
    }

    static WriteBuffer forOneFile(Writes writes) {
        return new WriteBuffer(FULL_BYTES, writes);
    }

    void clear() {
        bytes = resting.clear();
    }

    void put(byte[] source, FileChannel overflow) throws IOException {
        for (int done = 0; done < source.length; ) {
            if (!bytes.hasRemaining()) {
                makeRoom(overflow);
            }
            int count = Math.min(source.length - done, bytes.remaining());
            bytes.put(source, done, count);
            done += count;
        }
    }

    private void makeRoom(FileChannel overflow) throws IOException {
        if (bytes.capacity() == FULL_BYTES) {
            writeTo(overflow);
            return;
        }
        ByteBuffer larger = large.get();
        if (larger == null) {
            larger = ByteBuffer.allocate(FULL_BYTES);
            large = new WeakReference<>(larger);
        }
        bytes = larger.clear().put(bytes.flip());
    }

    void flushTo(FileChannel channel) throws IOException {
        writeTo(channel);
        clear();
    }

    private void writeTo(FileChannel channel) throws IOException {
        bytes.flip();
        while (bytes.hasRemaining()) {
            writes.run(() -> channel.write(bytes));
        }
        bytes.clear();
    }
}

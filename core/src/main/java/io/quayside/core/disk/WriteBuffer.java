package io.quayside.core.disk;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * Collects records on their way to a file, and grows when it fills. Between flushes the garbage collector may take the
 * large buffer, so that a quiet vhost costs little memory.
 */
final class WriteBuffer {
    private static final int FULL_BYTES = 256 * 1024;

    final WriteRetrier retrier;

    private final ByteBuffer small;
    private WeakReference<ByteBuffer> large = new WeakReference<>(null);
    private ByteBuffer bytes;

    private WriteBuffer(int smallBytes, WriteRetrier retrier) {
        this.retrier = retrier;
        // On the heap, since direct memory is freed only when the collector happens to run.
        this.small = ByteBuffer.allocate(smallBytes);
        this.bytes = small;
    }

    /** Starts small, because a log keeps its buffer for as long as it is open. */
    static WriteBuffer growing(WriteRetrier retrier) {
        return new WriteBuffer(8 * 1024, retrier);
    }

    static WriteBuffer forOneFile(WriteRetrier retrier) {
        return new WriteBuffer(FULL_BYTES, retrier);
    }

    void clear() {
        bytes = small.clear();
    }

    void put(byte[] source, int length, FileChannel overflow) throws IOException {
        for (int done = 0; done < length; ) {
            if (!bytes.hasRemaining()) {
                makeRoom(overflow);
            }
            int count = Math.min(length - done, bytes.remaining());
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
            retrier.run(() -> channel.write(bytes));
        }
        bytes.clear();
    }
}

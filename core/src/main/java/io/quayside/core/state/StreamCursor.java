package io.quayside.core.state;

import io.quayside.core.queue.RetainedMessage;
import io.quayside.core.queue.StreamLog;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * One reader's place in a stream, with the messages that it has read ahead. A reader that has caught up is handed each new
 * message, and reads nothing from disk.
 */
public final class StreamCursor implements StreamLog.Follower {
    /** The heap that a message takes beyond its size. */
    private static final int OVERHEAD_BYTES = 320;

    /** A reader may want only one message, so its reads start small and then double. */
    private static final int FIRST_READ_BYTES = 32 << 10;

    final StreamLog log;
    private final StreamReads reads;
    private final Runnable onChanged;
    private final Deque<RetainedMessage> buffer = new ArrayDeque<>();
    private long bufferedBytes;

    /** The offset after the buffered messages. */
    long readOffset;

    long notBefore;
    boolean isReading;
    private long nextReadBytes = FIRST_READ_BYTES;
    private long missed;
    private boolean isAwaited;
    private boolean hasAdvanced;
    private boolean isClosed;

    StreamCursor(StreamLog log, StreamLog.Start start, StreamReads reads, Runnable onChanged) {
        this.log = log;
        this.readOffset = start.offset();
        this.notBefore = start.notBefore();
        this.reads = reads;
        this.onChanged = onChanged;
    }

    /** Null at the end, and while a read is under way. The cursor's callback then runs when it is worth asking again. */
    public @Nullable RetainedMessage peek() {
        if (buffer.isEmpty()) {
            reads.fill(this);
        }
        isAwaited = buffer.isEmpty();
        return buffer.peek();
    }

    /** Passes the message that {@link #peek} gave. */
    public void advance() {
        count(-heapBytes(buffer.remove().message().size()));
        hasAdvanced = true;
        notBefore = 0;
        if (bufferedBytes < reads.shareBytes() / 2) {
            reads.fill(this);
        }
    }

    /** True if {@link #peek} needs no read. */
    public boolean hasBuffered() {
        return !buffer.isEmpty();
    }

    public boolean isAtEnd() {
        return buffer.isEmpty() && readOffset >= log.nextOffset();
    }

    /** Where another cursor would have to start, to go on from here. */
    public StreamLog.Start place() {
        return new StreamLog.Start(
                buffer.isEmpty() ? readOffset : buffer.element().offset(), notBefore);
    }

    /** How many messages were lost to this reader since the last call, to retention or to damage. */
    public long takeMissed() {
        long taken = missed;
        missed = 0;
        return taken;
    }

    public void close() {
        isClosed = true;
        dropBuffer();
        reads.forget(this);
    }

    public boolean isClosed() {
        return isClosed;
    }

    @Override
    public void changed(@Nullable RetainedMessage appended) {
        if (appended != null && appended.offset() == readOffset && !isReading && hasRoom()) {
            add(appended);
        }
        wake();
    }

    private boolean hasRoom() {
        return bufferedBytes < reads.shareBytes() && reads.hasRoom();
    }

    long takeReadBytes() {
        long bytes = Math.min(nextReadBytes, reads.shareBytes());
        nextReadBytes = 2 * bytes;
        return bytes;
    }

    void wake() {
        if (isAwaited) {
            isAwaited = false;
            onChanged.run();
        }
    }

    /** The messages between {@link #readOffset} and this offset are gone. */
    void missUpTo(long offset) {
        missed += Math.max(0, offset - readOffset);
        readOffset = Math.max(readOffset, offset);
    }

    void add(RetainedMessage next) {
        buffer.add(next);
        readOffset = next.offset() + 1;
        hasAdvanced = true;
        count(heapBytes(next.message().size()));
    }

    static long heapBytes(int messageSize) {
        return (long) messageSize + OVERHEAD_BYTES;
    }

    /** A reader that has taken nothing since the last call gives its memory back, and reads those messages again later. */
    void dropBufferIfIdle() {
        if (!hasAdvanced && !buffer.isEmpty() && reads.cancelRead(this)) {
            dropBuffer();
            nextReadBytes = FIRST_READ_BYTES;
        }
        hasAdvanced = false;
    }

    private void dropBuffer() {
        readOffset = place().offset();
        buffer.clear();
        count(-bufferedBytes);
    }

    private void count(long moreBytes) {
        bufferedBytes += moreBytes;
        reads.count(moreBytes);
    }
}

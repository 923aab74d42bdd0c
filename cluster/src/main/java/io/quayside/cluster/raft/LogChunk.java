package io.quayside.cluster.raft;

import java.nio.ByteBuffer;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/**
 * One entry of a group's log. A payload is cut into chunks, because an entry over Ratis's size limit would depose the
 * leader. The payload takes effect with its last chunk.
 *
 * @param sequence counts the chunks of a term. Ratis can refuse one entry and accept the next, and this number reveals
 *     the gap
 */
record LogChunk(long term, long sequence, boolean isLast, boolean isEncrypted, ByteString bytes) {
    static final int MAX_BYTES = 512 << 10;

    private static final int HEADER_BYTES = 2 * Long.BYTES + 1;
    private static final int LAST = 1;
    private static final int ENCRYPTED = 2;

    static LogChunk parse(ByteString entry) {
        ByteBuffer header = entry.substring(0, HEADER_BYTES).asReadOnlyByteBuffer();
        byte flags = header.get(header.position() + 2 * Long.BYTES);
        return new LogChunk(
                header.getLong(),
                header.getLong(),
                (flags & LAST) != 0,
                (flags & ENCRYPTED) != 0,
                entry.substring(HEADER_BYTES));
    }

    LogChunk with(boolean encrypted, ByteString content) {
        return new LogChunk(term, sequence, isLast, encrypted, content);
    }

    /** True if this chunk can come after {@code previous} in a log. */
    boolean follows(LogChunk previous) {
        return term > previous.term || (term == previous.term && sequence > previous.sequence);
    }

    ByteString toEntry() {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES)
                .putLong(term)
                .putLong(sequence)
                .put((byte) ((isLast ? LAST : 0) | (isEncrypted ? ENCRYPTED : 0)));
        return UnsafeByteOperations.unsafeWrap(header.array()).concat(bytes);
    }
}

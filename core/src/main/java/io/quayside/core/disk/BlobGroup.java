package io.quayside.core.disk;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Neighbouring blobs that are encrypted as one record, because starting the cipher costs about as much as encrypting a
 * kilobyte. The record's payload is each blob's id (8 bytes), length (4) and content.
 */
final class BlobGroup {
    /** A larger group would save little more, and one damaged byte makes its whole group unreadable. */
    static final int MAX_BYTES = 16 * 1024;

    private static final int PREFIX_BYTES = Long.BYTES + Integer.BYTES;

    private final List<Member> members = new ArrayList<>();
    private long bytes;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Member(long id, byte[] first, byte[] second) {}

    static List<LogRecord> decode(byte[] payload) {
        List<LogRecord> blobs = new ArrayList<>();
        for (ByteBuffer in = ByteBuffer.wrap(payload); in.hasRemaining(); ) {
            long id = in.getLong();
            byte[] content = new byte[in.getInt()];
            in.get(content);
            blobs.add(new LogRecord(LogRecord.BLOB, id, content));
        }
        return blobs;
    }

    boolean isEmpty() {
        return members.isEmpty();
    }

    boolean hasRoomFor(int contentBytes) {
        return bytes + PREFIX_BYTES + contentBytes <= MAX_BYTES;
    }

    /** Keeps the arrays, which must not change until {@link #clear}. */
    void add(long id, byte[] first, byte[] second) {
        members.add(new Member(id, first, second));
        bytes += PREFIX_BYTES + first.length + second.length;
    }

    /** A blob that is alone is written as an ordinary blob. */
    byte kind() {
        return members.size() == 1 ? LogRecord.BLOB : LogRecord.BLOB_GROUP;
    }

    long lastId() {
        return members.get(members.size() - 1).id();
    }

    int payloadBytes() {
        return Math.toIntExact(kind() == LogRecord.BLOB ? bytes - PREFIX_BYTES : bytes);
    }

    void writePayload(ByteBuffer out) {
        for (Member member : members) {
            if (kind() == LogRecord.BLOB_GROUP) {
                out.putLong(member.id()).putInt(member.first().length + member.second().length);
            }
            out.put(member.first()).put(member.second());
        }
    }

    void clear() {
        members.clear();
        bytes = 0;
    }
}

package io.quayside.core.disk;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * One record of a file. On disk: payload length (4 bytes), checksum (4), kind (1), key (8), payload.
 *
 * @param key a blob's id, or the last id in a group. For the other kinds it is the record's own offset, by which the record is
 *     found after damage
 */
@SuppressWarnings("ArrayRecordComponent") // Read once and never compared.
record LogRecord(byte kind, long key, byte[] payload) {
    /** Bytes that are looked up by id. */
    static final byte BLOB = 1;
    /** Ends a batch. The payload is the offset that was synced before the batch, then the batch's own bytes. */
    static final byte COMMIT = 2;
    /** Ends a file. Only eight bytes follow, which give this record's offset. */
    static final byte SEAL = 3;
    /** Several blobs of an encrypted file. See {@link BlobGroup}. */
    static final byte BLOB_GROUP = 4;

    static final int HEADER_BYTES = 17;
    static final int CHECKSUM_OFFSET = 4;
    static final byte[] NOTHING = {};

    static boolean holdsBlobs(byte kind) {
        return kind == BLOB || kind == BLOB_GROUP;
    }

    /** The blobs in this record, each as a record of the kind {@link #BLOB}. */
    List<LogRecord> blobs() {
        return switch (kind) {
            case BLOB -> List.of(this);
            case BLOB_GROUP -> BlobGroup.decode(payload);
            default -> List.of();
        };
    }

    /** A commit's payload without the synced offset. */
    byte[] batch() {
        return Arrays.copyOfRange(payload, Long.BYTES, payload.length);
    }

    /** What an encrypted record is bound to, so that it cannot be moved within its file or pass for another. */
    static byte[] place(long offset, byte kind, long key) {
        // One block of the cipher, which is quicker to authenticate than a longer value.
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(offset)
                .put(0, kind)
                .putLong(key)
                .array();
    }

    /** The header of a record whose payload is {@code first} and then {@code second}. */
    static byte[] header(int salt, byte kind, long key, byte[] first, byte[] second) {
        return header(salt, kind, key, first, first.length, second);
    }

    /** Uses only the start of {@code first}. */
    static byte[] header(int salt, byte kind, long key, byte[] first, int firstLength, byte[] second) {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        header.putInt(firstLength + second.length).putInt(0).put(kind).putLong(key);
        CRC32C crc = new CRC32C();
        crc.update(header.array());
        crc.update(first, 0, firstLength);
        crc.update(second);
        return header.putInt(CHECKSUM_OFFSET, (int) crc.getValue() ^ salt).array();
    }
}

package io.quayside.core.disk;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * How every stored file begins.
 *
 * @param salt mixed into the file's checksums, so that bytes inside a message can never pass for a record
 * @param cipher for the file's records, or null if they are not encrypted
 */
record FileHeader(int salt, @Nullable RecordCipher cipher) {
    static final int FORMAT_VERSION = 4;

    /** Later versions have only added kinds of content, so older files are read as they are. */
    private static final int OLDEST_VERSION = 3;

    /** Added to the version of an encrypted file. */
    private static final int ENCRYPTED = 1 << 16;

    static final int PLAIN_BYTES = 20;

    private static final int VERSION_OFFSET = 8;
    private static final int SALT_OFFSET = 12;
    private static final int KEY_ID_OFFSET = PLAIN_BYTES;
    private static final int OWNER_OFFSET = KEY_ID_OFFSET + Long.BYTES;
    private static final int KEY_SALT_OFFSET = OWNER_OFFSET + Long.BYTES;
    private static final int TAG_OFFSET = KEY_SALT_OFFSET + RecordCipher.SALT_BYTES;

    static final int ENCRYPTED_BYTES = TAG_OFFSET + RecordCipher.OVERHEAD_BYTES + Integer.BYTES;

    private static final long MAGIC =
            ByteBuffer.wrap("QUAYSIDE".getBytes(US_ASCII)).getLong();

    /** Puts the header of a new file in {@code start}, which has room for {@link #ENCRYPTED_BYTES}. */
    static FileHeader write(Path file, Encryption encryption, byte[] start) {
        ByteBuffer out = ByteBuffer.wrap(start);
        int salt = ThreadLocalRandom.current().nextInt();
        out.putLong(MAGIC)
                .putInt(FORMAT_VERSION + (encryption.isOn() ? ENCRYPTED : 0))
                .putInt(salt);
        out.putInt(checksum(start, out.position()));
        if (!encryption.isOn()) {
            return new FileHeader(salt, null);
        }
        out.putLong(encryption.keyId().value())
                .putLong(encryption.owner())
                .put(RecordCipher.randomBytes(RecordCipher.SALT_BYTES));
        RecordCipher cipher = cipher(file, encryption.key(encryption.keyId()).orElseThrow(), encryption.owner(), start);
        out.put(cipher.encrypt(Arrays.copyOf(start, TAG_OFFSET), LogRecord.NOTHING));
        out.putInt(checksum(start, out.position()));
        return new FileHeader(salt, cipher);
    }

    /** @param start the file's first {@link #ENCRYPTED_BYTES}, or all of a shorter file */
    static FileHeader parse(Path file, byte[] start, Encryption encryption) throws IOException {
        KeyId id = keyOf(start)
                .orElseThrow(() -> new DamageException(file, 0, "it does not begin as a Quayside file does"));
        ByteBuffer in = ByteBuffer.wrap(start);
        int version = in.getInt(VERSION_OFFSET) & ~ENCRYPTED;
        if (version < OLDEST_VERSION || version > FORMAT_VERSION) {
            throw new IOException(file + " has format version " + version + ", and this release reads versions "
                    + OLDEST_VERSION + " to " + FORMAT_VERSION);
        } else if (!encryption.reads(id)) {
            throw new DamageException(
                    file, 0, "it is " + (id.isNone() ? "not encrypted" : "encrypted with " + id) + ", unlike the rest");
        }
        return new FileHeader(
                in.getInt(SALT_OFFSET),
                id.isNone()
                        ? null
                        : authenticate(file, start, encryption.key(id).orElseThrow(), encryption.owner()));
    }

    private static RecordCipher authenticate(Path file, byte[] header, EncryptionKey key, long expectedOwner)
            throws DamageException {
        long owner =
                expectedOwner == Encryption.NO_OWNER ? ByteBuffer.wrap(header).getLong(OWNER_OFFSET) : expectedOwner;
        RecordCipher cipher = cipher(file, key, owner, header);
        byte[] tag = Arrays.copyOfRange(header, TAG_OFFSET, TAG_OFFSET + RecordCipher.OVERHEAD_BYTES);
        if (cipher.decrypt(Arrays.copyOf(header, TAG_OFFSET), tag) == null) {
            throw new DamageException(file, 0, "it fails authentication, so it was altered or belongs elsewhere");
        }
        return cipher;
    }

    /** The key that a header names, without authenticating it. Empty if the header fails its checksums. */
    static Optional<KeyId> keyOf(byte[] start) {
        ByteBuffer in = ByteBuffer.wrap(start);
        if (!endsWithChecksum(start, PLAIN_BYTES) || in.getLong(0) != MAGIC) {
            return Optional.empty();
        } else if ((in.getInt(VERSION_OFFSET) & ENCRYPTED) == 0) {
            return Optional.of(KeyId.NONE);
        }
        return endsWithChecksum(start, ENCRYPTED_BYTES)
                ? Optional.of(new KeyId(in.getLong(KEY_ID_OFFSET)))
                : Optional.empty();
    }

    /** The best guess at a damaged header, without its salt. A wrong guess only makes the records unreadable. */
    static FileHeader guess(Path file, byte[] start, Encryption encryption) {
        return new FileHeader(
                0,
                encryption
                        .firstReadableKey()
                        .map(key -> cipher(file, key, encryption.owner(), Arrays.copyOf(start, ENCRYPTED_BYTES)))
                        .orElse(null));
    }

    /** The key depends on the file's owner and name, but not on its directory, since whole vhosts are moved and linked. */
    private static RecordCipher cipher(Path file, EncryptionKey key, long owner, byte[] header) {
        Path published = Directories.withoutDraftSuffix(file);
        String log = Segment.numberOf(published).isPresent()
                ? requireNonNull(file.toAbsolutePath().getParent()).getFileName() + "/"
                : "";
        return key.cipher(
                "file " + owner + "/" + log + published.getFileName(),
                Arrays.copyOfRange(header, KEY_SALT_OFFSET, TAG_OFFSET));
    }

    /** The header's length, which is the offset of the first record. */
    int bytes() {
        return cipher == null ? PLAIN_BYTES : ENCRYPTED_BYTES;
    }

    private static boolean endsWithChecksum(byte[] bytes, int end) {
        int checked = end - Integer.BYTES;
        return bytes.length >= end && ByteBuffer.wrap(bytes).getInt(checked) == checksum(bytes, checked);
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}

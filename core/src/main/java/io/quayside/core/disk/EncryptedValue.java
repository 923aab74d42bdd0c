package io.quayside.core.disk;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Encrypts a value that is stored in another library's file, such as an entry of a replicated log. The result is the
 * key's id, the salt of a key that is derived for this value alone, and the encrypted record.
 */
public final class EncryptedValue {
    private static final int PREFIX_BYTES = Long.BYTES + RecordCipher.SALT_BYTES;

    private EncryptedValue() {}

    /** @param place says where the value belongs. It cannot be decrypted for any other place */
    public static byte[] encrypt(Encryption encryption, String place, byte[] value) {
        EncryptionKey key = encryption.key(encryption.keyId()).orElseThrow();
        byte[] salt = RecordCipher.randomBytes(RecordCipher.SALT_BYTES);
        ByteBuffer record = key.cipher(place, salt).encrypt(LogRecord.NOTHING, value);
        return ByteBuffer.allocate(PREFIX_BYTES + record.remaining())
                .putLong(key.id().value())
                .put(salt)
                .put(record)
                .array();
    }

    /** @param start at least the first eight bytes of an encrypted value */
    public static KeyId keyOf(ByteBuffer start) {
        return new KeyId(start.getLong(start.position()));
    }

    public static byte[] decrypt(Encryption encryption, String place, byte[] encrypted) throws DamageException {
        KeyId id = encrypted.length < PREFIX_BYTES ? KeyId.NONE : keyOf(ByteBuffer.wrap(encrypted));
        if (id.isNone() || !encryption.reads(id)) {
            throw new DamageException(place + " is encrypted with " + id + ", which is not in use here");
        }
        byte[] value = encryption
                .key(id)
                .orElseThrow()
                .cipher(place, Arrays.copyOfRange(encrypted, Long.BYTES, PREFIX_BYTES))
                .decrypt(LogRecord.NOTHING, Arrays.copyOfRange(encrypted, PREFIX_BYTES, encrypted.length));
        if (value == null) {
            throw new DamageException(place + " fails authentication");
        }
        return value;
    }
}

package io.quayside.core.disk;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.function.Consumer;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import org.jspecify.annotations.Nullable;

/**
 * AES-256-GCM under one derived key, for one thread. An encrypted record is its nonce, its ciphertext and its tag.
 *
 * <p>A nonce is never made from an offset, because an offset is written again after a torn tail is cut, and in each
 * restored copy of a file. Instead, each instance counts up from 96 random bits of its own.
 */
final class RecordCipher {
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;
    static final int OVERHEAD_BYTES = NONCE_BYTES + TAG_BYTES;

    /** The length of the random salt from which a key is derived. */
    static final int SALT_BYTES = 16;

    /** A record up to this size is encrypted in an array that is kept, and so is in the CPU's cache. */
    private static final int MAX_KEPT_BYTES = BlobGroup.MAX_BYTES + OVERHEAD_BYTES;

    private static final SecureRandom RANDOM = new SecureRandom();

    private final SecretKey key;
    private final Cipher cipher;
    private final ByteBuffer nonce = ByteBuffer.wrap(randomBytes(NONCE_BYTES));

    /** Weak, so that a quiet vhost's open files cost little memory. */
    private WeakReference<byte[]> kept = new WeakReference<>(null);

    RecordCipher(SecretKey key) {
        this.key = key;
        try {
            this.cipher = Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has AES-GCM", e);
        }
    }

    static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    ByteBuffer encrypt(byte[] place, byte[] content) {
        return encrypt(place, content.length, out -> out.put(content));
    }

    /**
     * @param place authenticated, and not stored
     * @param content puts exactly {@code length} bytes
     * @return valid until the next call, and at the start of its array
     */
    ByteBuffer encrypt(byte[] place, int length, Consumer<ByteBuffer> content) {
        nonce.putLong(0, nonce.getLong(0) + 1);
        byte[] record = arrayFor(length + OVERHEAD_BYTES);
        content.accept(ByteBuffer.wrap(record).put(nonce.array()));
        try {
            begin(Cipher.ENCRYPT_MODE, record, place);
            cipher.doFinal(record, NONCE_BYTES, length, record, NONCE_BYTES);
            return ByteBuffer.wrap(record, 0, length + OVERHEAD_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("cannot encrypt a record", e);
        }
    }

    private byte[] arrayFor(int length) {
        if (length > MAX_KEPT_BYTES) {
            return new byte[length];
        }
        byte[] array = kept.get();
        if (array == null || array.length < length) {
            array = new byte[length];
            kept = new WeakReference<>(array);
        }
        return array;
    }

    /** Null unless the record was encrypted under this key for this place, and is unchanged. */
    byte @Nullable [] decrypt(byte[] place, byte[] record) {
        if (record.length < OVERHEAD_BYTES) {
            return null;
        }
        try {
            begin(Cipher.DECRYPT_MODE, record, place);
            return cipher.doFinal(record, NONCE_BYTES, record.length - NONCE_BYTES);
        } catch (AEADBadTagException notAuthentic) {
            return null;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("cannot decrypt a record", e);
        }
    }

    private void begin(int mode, byte[] record, byte[] place) throws GeneralSecurityException {
        cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, record, 0, NONCE_BYTES));
        cipher.updateAAD(place);
    }
}

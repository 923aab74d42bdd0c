package io.quayside.core.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.binary.Digests;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * A salt and a hash of salt and password, in base64. With a plain digest as its algorithm, it is what RabbitMQ exports.
 *
 * @param algorithm {@link #SLOW}, or the JDK's name for a digest
 * @param encoded empty for a user who has no password, and so cannot log in with one
 */
public record PasswordHash(String algorithm, String encoded) {
    /** PBKDF2 with HMAC-SHA-256. A different number of rounds would need a different algorithm name. */
    public static final String SLOW = "PBKDF2-600000";

    public static final PasswordHash NONE = new PasswordHash("SHA-256", "");

    private static final int ROUNDS = 600_000;
    private static final int SLOW_SALT_BYTES = 16;
    private static final int SLOW_HASH_BYTES = 32;
    private static final int QUICK_SALT_BYTES = 4;

    /** @throws IllegalArgumentException if {@code encoded} cannot have come from that algorithm */
    public PasswordHash {
        int length = Base64.getDecoder().decode(encoded).length;
        int hashBytes = algorithm.equals(SLOW)
                ? SLOW_HASH_BYTES
                : Digests.start(algorithm).getDigestLength();
        if (length != 0 && length != saltBytes(algorithm) + hashBytes) {
            throw new IllegalArgumentException(length + " bytes are not a salted " + algorithm + " hash");
        }
    }

    /** Takes a good part of a second, except for the guest's password, which is no secret. */
    public static PasswordHash of(String password) {
        if (password.isEmpty()) {
            return NONE;
        }
        return password.equals(User.GUEST) ? inRabbitMqDefault(password) : of(SLOW, password);
    }

    /** The fast hash that a definitions file means when it names no algorithm. */
    public static PasswordHash inRabbitMqDefault(String password) {
        return of(NONE.algorithm, password);
    }

    private static PasswordHash of(String algorithm, String password) {
        byte[] salt = new byte[saltBytes(algorithm)];
        new SecureRandom().nextBytes(salt);
        return new PasswordHash(algorithm, Base64.getEncoder().encodeToString(salted(algorithm, salt, password)));
    }

    boolean isSlow() {
        return algorithm.equals(SLOW);
    }

    public boolean matches(String password) {
        byte[] stored = Base64.getDecoder().decode(encoded);
        return !password.isEmpty()
                && MessageDigest.isEqual(
                        stored, salted(algorithm, Arrays.copyOf(stored, saltBytes(algorithm)), password));
    }

    @Override
    public String toString() {
        return algorithm;
    }

    private static int saltBytes(String algorithm) {
        return algorithm.equals(SLOW) ? SLOW_SALT_BYTES : QUICK_SALT_BYTES;
    }

    private static byte[] salted(String algorithm, byte[] salt, String password) {
        byte[] hash = algorithm.equals(SLOW) ? slowHash(salt, password) : quickHash(algorithm, salt, password);
        return ByteBuffer.allocate(salt.length + hash.length)
                .put(salt)
                .put(hash)
                .array();
    }

    private static byte[] quickHash(String algorithm, byte[] salt, String password) {
        MessageDigest digest = Digests.start(algorithm);
        digest.update(salt);
        return digest.digest(password.getBytes(UTF_8));
    }

    private static byte[] slowHash(byte[] salt, String password) {
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt, ROUNDS, SLOW_HASH_BYTES * Byte.SIZE))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has PBKDF2", e);
        }
    }
}

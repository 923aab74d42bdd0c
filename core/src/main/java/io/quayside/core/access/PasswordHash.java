package io.quayside.core.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.binary.Digests;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;

/**
 * Four bytes of salt and the digest of salt and password, in base64: the form that RabbitMQ exports.
 *
 * @param algorithm the JDK's name for the digest
 * @param encoded empty for a user who has no password, and so cannot log in with one
 */
public record PasswordHash(String algorithm, String encoded) {
    public static final String DEFAULT_ALGORITHM = "SHA-256";
    private static final int SALT_BYTES = 4;

    /** @throws IllegalArgumentException if {@code encoded} cannot have come from that algorithm */
    public PasswordHash {
        int length = Base64.getDecoder().decode(encoded).length;
        if (length != 0 && length != SALT_BYTES + Digests.start(algorithm).getDigestLength()) {
            throw new IllegalArgumentException(length + " bytes are not a salted " + algorithm + " hash");
        }
    }

    public static PasswordHash of(String password) {
        byte[] salt = new byte[SALT_BYTES];
        new SecureRandom().nextBytes(salt);
        return new PasswordHash(
                DEFAULT_ALGORITHM, Base64.getEncoder().encodeToString(salted(DEFAULT_ALGORITHM, salt, password)));
    }

    boolean matches(String password) {
        byte[] stored = Base64.getDecoder().decode(encoded);
        return !password.isEmpty()
                && MessageDigest.isEqual(stored, salted(algorithm, Arrays.copyOf(stored, SALT_BYTES), password));
    }

    private static byte[] salted(String algorithm, byte[] salt, String password) {
        MessageDigest digest = Digests.start(algorithm);
        digest.update(salt);
        byte[] hash = digest.digest(password.getBytes(UTF_8));
        return ByteBuffer.allocate(salt.length + hash.length)
                .put(salt)
                .put(hash)
                .array();
    }
}

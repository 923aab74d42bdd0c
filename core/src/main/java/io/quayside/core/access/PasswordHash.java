package io.quayside.core.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;

/** Four bytes of salt and the SHA-256 of salt and password, in base64: the form that RabbitMQ exports. */
public record PasswordHash(String encoded) {
    private static final int SALT_BYTES = 4;

    static PasswordHash of(String password) {
        byte[] salt = new byte[SALT_BYTES];
        new SecureRandom().nextBytes(salt);
        return new PasswordHash(Base64.getEncoder().encodeToString(salted(salt, password)));
    }

    boolean matches(String password) {
        byte[] stored = Base64.getDecoder().decode(encoded);
        return MessageDigest.isEqual(stored, salted(Arrays.copyOf(stored, SALT_BYTES), password));
    }

    private static byte[] salted(byte[] salt, String password) {
        try {
            MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
            sha256.update(salt);
            byte[] hash = sha256.digest(password.getBytes(UTF_8));
            return ByteBuffer.allocate(salt.length + hash.length)
                    .put(salt)
                    .put(hash)
                    .array();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}

package io.quayside.core.binary;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The JDK's digests, without their checked exception. */
public final class Digests {
    private Digests() {}

    public static byte[] sha256(byte[] bytes) {
        return start("SHA-256").digest(bytes);
    }

    /** @throws IllegalArgumentException if the JDK knows no such name */
    public static MessageDigest start(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalArgumentException("this JDK lacks " + algorithm, e);
        }
    }
}

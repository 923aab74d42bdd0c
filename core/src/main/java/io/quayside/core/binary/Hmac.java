package io.quayside.core.binary;

import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** HMAC-SHA256 under one key. For one thread. */
public final class Hmac {
    private final Mac mac;

    public Hmac(byte[] key) {
        try {
            mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has HmacSHA256, and any bytes are a key for it", e);
        }
    }

    /** Signs the two arrays as one. */
    public byte[] of(byte[] first, byte[] second) {
        mac.update(first);
        return mac.doFinal(second);
    }

    public byte[] of(byte[] text) {
        return mac.doFinal(text);
    }
}

package io.quayside.core.disk;

import java.util.HexFormat;

/** Names an {@link EncryptionKey} in files and messages, and reveals nothing about it. */
public record KeyId(long value) {
    /** Stands for data that is not encrypted. */
    public static final KeyId NONE = new KeyId(0);

    public boolean isNone() {
        return value == 0;
    }

    public String hex() {
        return HexFormat.of().toHexDigits(value);
    }

    @Override
    public String toString() {
        return isNone() ? "no key" : "key id " + hex();
    }
}

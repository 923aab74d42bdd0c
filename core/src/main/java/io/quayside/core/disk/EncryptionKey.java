package io.quayside.core.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** An operator's key. It encrypts nothing itself: each file and each log entry has a key that is derived from it. */
public final class EncryptionKey {
    private static final int BYTES = 32;
    private static final int MAX_FILE_BYTES = 4096;
    private static final String HMAC = "HmacSHA256";
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private final SecretKeySpec secret;
    private final KeyId id;

    private EncryptionKey(byte[] bytes) {
        this.secret = new SecretKeySpec(bytes, HMAC);
        this.id = new KeyId(ByteBuffer.wrap(derive("id", new byte[0])).getLong());
    }

    /** @throws IllegalArgumentException unless the text is 64 hex digits. The message never quotes the text */
    public static EncryptionKey parse(String text) {
        String digits = (text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text).strip();
        if (digits.indexOf('\0') >= 0) {
            throw malformed("it is binary or UTF-16, not plain text");
        } else if (digits.lines().count() > 1) {
            throw malformed("it has more than one line");
        } else if (!digits.chars().allMatch(HexFormat::isHexDigit)) {
            throw malformed("it has a character that is not a hex digit");
        } else if (digits.length() != 2 * BYTES) {
            throw malformed("it has " + digits.length() + " digits");
        }
        return new EncryptionKey(HexFormat.of().parseHex(digits));
    }

    private static IllegalArgumentException malformed(String why) {
        return new IllegalArgumentException(why + ". A key is 64 hex digits, as 'openssl rand -hex 32' writes them");
    }

    /** @throws IllegalArgumentException unless the file holds a key */
    public static EncryptionKey read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return parse(new String(in.readNBytes(MAX_FILE_BYTES), UTF_8));
        }
    }

    public KeyId id() {
        return id;
    }

    /** @param salt random, and of a fixed length */
    RecordCipher cipher(String place, byte[] salt) {
        return new RecordCipher(new SecretKeySpec(derive("key of " + place, salt), "AES"));
    }

    private byte[] derive(String purpose, byte[] salt) {
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(secret);
            mac.update(("quayside " + purpose).getBytes(UTF_8));
            return mac.doFinal(salt);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has " + HMAC, e);
        }
    }

    @Override
    public String toString() {
        return id.toString();
    }
}

package io.quayside.mapping.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.binary.Digests;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.SortedMap;

/** The MD5 digests with which the AWS SDKs verify messages. */
public final class SqsChecksums {
    private static final byte TEXT = 1;
    private static final byte BINARY = 2;

    private static final ThreadLocal<MessageDigest> MD5 = ThreadLocal.withInitial(() -> Digests.start("MD5"));

    private SqsChecksums() {}

    public static String ofBody(byte[] body) {
        return HexFormat.of().formatHex(md5(body));
    }

    public static byte[] md5(byte[] body) {
        return MD5.get().digest(body);
    }

    public static String ofAttributes(SortedMap<String, SqsAttribute> attributes) {
        MessageDigest digest = MD5.get();
        attributes.forEach((name, attribute) -> {
            addSized(digest, name.getBytes(UTF_8));
            addSized(digest, attribute.dataType().getBytes(UTF_8));
            digest.update(attribute.text() != null ? TEXT : BINARY);
            addSized(digest, attribute.bytes());
        });
        return HexFormat.of().formatHex(digest.digest());
    }

    private static void addSized(MessageDigest digest, byte[] bytes) {
        digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
        digest.update(bytes);
    }
}

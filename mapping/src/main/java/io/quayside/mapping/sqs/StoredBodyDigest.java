package io.quayside.mapping.sqs;

import io.quayside.core.binary.Decoder;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The MD5 of a body that came by SendMessage, kept so that no receive computes it again. It follows the attributes in the
 * stored head, in the form of {@link PerProtocolBodies} but under an empty name. Other messages have none.
 */
public final class StoredBodyDigest {
    private StoredBodyDigest() {}

    /** @param sent a message whose head ends with its attributes */
    public static Message append(Message sent, byte[] md5) {
        byte[] head = ByteBuffer.allocate(sent.head().length + 2 + md5.length)
                .put(sent.head())
                .put((byte) 0)
                .put((byte) md5.length)
                .put(md5)
                .array();
        return sent.rewritten(MessageFormat.SQS, head, sent.body());
    }

    /** Returns null if the message has no stored digest. */
    public static byte @Nullable [] find(Message stored) {
        if (stored.format() != MessageFormat.SQS) {
            return null;
        }
        Decoder head = new Decoder(stored.head());
        SqsMessage.skip(head);
        return head.hasMore() && head.number() == 0 ? head.bytes() : null;
    }
}

package io.quayside.mapping.sqs;

import static java.util.Objects.requireNonNullElse;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Digests;
import io.quayside.core.binary.Encoder;
import io.quayside.core.message.Message;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The values that SQS and SNS carry beside a message's body and attributes. Each is null if it was not given.
 *
 * @param subject the subject of an SNS message
 * @param senderId the sender's account
 */
public record SystemAttributes(
        @Nullable String groupId,
        @Nullable String deduplicationId,
        @Nullable String traceHeader,
        @Nullable String subject,
        @Nullable String senderId) {
    static final int STORED_TEXTS = 5;

    public static final SystemAttributes NONE = new SystemAttributes(null, null, null, null, null);

    /** Reads the system attributes of a stored SQS or SNS message. They come first in its head. */
    public static SystemAttributes of(Message message) {
        return read(new Decoder(message.head()));
    }

    static SystemAttributes read(Decoder head) {
        return new SystemAttributes(next(head), next(head), next(head), next(head), next(head));
    }

    Encoder write(Encoder head) {
        return head.text(orEmpty(groupId))
                .text(orEmpty(deduplicationId))
                .text(orEmpty(traceHeader))
                .text(orEmpty(subject))
                .text(orEmpty(senderId));
    }

    public SystemAttributes withoutSubject() {
        return new SystemAttributes(groupId, deduplicationId, traceHeader, null, senderId);
    }

    public SystemAttributes withDeduplicationId(String id) {
        return new SystemAttributes(groupId, id, traceHeader, subject, senderId);
    }

    /** The deduplication id under content-based deduplication, for a message that states no id. */
    public static String contentId(byte[] body) {
        return HexFormat.of().formatHex(Digests.sha256(body));
    }

    private static String orEmpty(@Nullable String text) {
        return requireNonNullElse(text, "");
    }

    private static @Nullable String next(Decoder head) {
        String text = head.text();
        return text.isEmpty() ? null : text;
    }
}

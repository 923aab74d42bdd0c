package io.quayside.mapping.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.message.Message;
import java.util.SortedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A message as ReceiveMessage shows it, with its body as the bytes that go into the response.
 *
 * @param body UTF-8, which must not be changed
 */
@SuppressWarnings("ArrayRecordComponent") // The arrays are written once and never compared.
public record ReceivedSqsMessage(
        byte[] body, byte[] bodyMd5, SortedMap<String, SqsAttribute> attributes, SystemAttributes system) {
    public static ReceivedSqsMessage of(SqsMessage converted) {
        byte[] body = converted.body().getBytes(UTF_8);
        return new ReceivedSqsMessage(body, SqsChecksums.md5(body), converted.attributes(), converted.system());
    }

    /**
     * Shows a message that came by SendMessage without decoding or digesting its body. Returns null for a message that may
     * need a conversion.
     *
     * @param wanted selects the attribute names that the receiver asked for
     */
    public static @Nullable ReceivedSqsMessage asSent(Message stored, Predicate<String> wanted) {
        byte[] md5 = stored.envelope() == null && stored.annotations().isEmpty() ? StoredBodyDigest.find(stored) : null;
        if (md5 == null) {
            return null;
        }
        SqsMessage sent = SqsMessage.of(stored, "");
        sent.attributes().keySet().removeIf(wanted.negate());
        return sent.attributes().size() <= SqsRules.MAX_ATTRIBUTES
                ? new ReceivedSqsMessage(stored.body(), md5, sent.attributes(), sent.system())
                : null;
    }
}

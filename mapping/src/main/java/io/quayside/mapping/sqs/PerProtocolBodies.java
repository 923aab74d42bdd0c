package io.quayside.mapping.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import java.nio.ByteBuffer;
import java.util.Map;

/**
 * The bodies that an SNS publisher gave for HTTP endpoints, where they differ from the body for queues. They follow the
 * attributes in the stored head, where other readers do not look.
 */
public final class PerProtocolBodies {
    private PerProtocolBodies() {}

    /** @param texts the bodies, by subscription protocol */
    public static Message append(Message published, Map<String, String> texts) {
        if (texts.isEmpty()) {
            return published;
        }
        Encoder encoder = new Encoder();
        texts.forEach((protocol, text) -> encoder.text(protocol).text(text));
        byte[] added = encoder.toArray();
        byte[] head = ByteBuffer.allocate(published.head().length + added.length)
                .put(published.head())
                .put(added)
                .array();
        return published.rewritten(MessageFormat.SQS, head, published.body());
    }

    /** Returns the message with the body for an endpoint of this protocol. */
    public static Message select(Message message, String protocol) {
        if (message.format() != MessageFormat.SQS) {
            return message;
        }
        Decoder head = new Decoder(message.head());
        SqsMessage.skip(head);
        while (head.hasMore()) {
            String meantFor = head.text();
            byte[] body = head.text().getBytes(UTF_8);
            if (meantFor.equals(protocol)) {
                Message chosen = message.rewritten(MessageFormat.SQS, message.head(), body);
                return message.envelope() == null ? chosen : chosen.withEnvelope(message.envelope());
            }
        }
        return message;
    }
}

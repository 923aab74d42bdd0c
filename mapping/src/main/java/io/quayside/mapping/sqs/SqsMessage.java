package io.quayside.mapping.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.message.Format;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.Content;
import io.quayside.mapping.content.Field;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A message as an SQS client sends or receives it. */
public record SqsMessage(
        String body,
        SortedMap<String, Attribute> attributes,
        @Nullable String groupId,
        @Nullable String deduplicationId) {

    /** The message to store. Its attributes are read in full, so that no other door can be surprised by them. */
    public Message toMessage(long now, Route route) {
        byte[] bytes = body.getBytes(UTF_8);
        int priority = 0;
        long ttlMillis = Message.NO_TTL;
        if (!attributes.isEmpty()) {
            Content content = SqsReader.read(this);
            String expiration = content.text(Field.EXPIRATION);
            priority = content.priority().orElse(0);
            ttlMillis = expiration == null ? Message.NO_TTL : Content.parseExpiration(expiration);
        }
        Encoder head = new Encoder()
                .list(
                        attributes.entrySet(),
                        (out, named) -> out.text(named.getKey())
                                .text(named.getValue().dataType())
                                .bytes(named.getValue().bytes()));
        head.text(requireNonNullElse(groupId, "")).text(requireNonNullElse(deduplicationId, ""));
        return Message.arriving(now, Format.SQS, true, priority, ttlMillis, route, head.toArray(), bytes);
    }

    /** A message that was stored from this protocol, exactly as it was sent. */
    public static SqsMessage of(Message message) {
        return of(message, new String(message.body(), UTF_8));
    }

    static SqsMessage of(Message message, String body) {
        Decoder head = new Decoder(message.head());
        SortedMap<String, Attribute> attributes = new TreeMap<>();
        for (long left = head.number(); left > 0; left--) {
            String name = head.text();
            String type = head.text();
            attributes.put(
                    name,
                    new Attribute(
                            type, type.startsWith("Binary") ? new Value.Binary(head.bytes()) : Value.of(head.text())));
        }
        return new SqsMessage(body, attributes, unlessEmpty(head.text()), unlessEmpty(head.text()));
    }

    /** The user that the producer says it is. */
    public Optional<String> userId() {
        Value claim =
                attributes.isEmpty() ? null : SqsReader.read(this).fields().get(Field.USER_ID);
        return Optional.ofNullable(claim)
                .map(value -> value instanceof Value.Text text ? text.value() : value.toString());
    }

    private static @Nullable String unlessEmpty(String text) {
        return text.isEmpty() ? null : text;
    }
}

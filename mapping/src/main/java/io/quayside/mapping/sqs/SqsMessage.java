package io.quayside.mapping.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.netty.buffer.ByteBufUtil;
import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.MessageField;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A message as an SQS or SNS client sends or receives it. */
public record SqsMessage(String body, SortedMap<String, SqsAttribute> attributes, SystemAttributes system) {
    /** Builds the message to store. Reserved attributes are parsed now, so that a later conversion cannot fail. */
    public Message toMessage(long now, Route route) {
        return toMessage(now, route, anyone -> {});
    }

    /** @param checkUserId is given the user id that the producer claims, if there is one */
    public Message toMessage(long now, Route route, Consumer<String> checkUserId) {
        int priority = 0;
        long ttlMillis = Message.NO_TTL;
        if (hasReservedAttribute()) {
            MessageContent content = SqsReader.read(this);
            userIdOf(content).ifPresent(checkUserId);
            String expiration = content.text(MessageField.EXPIRATION);
            priority = content.priority().orElse(0);
            ttlMillis = expiration == null ? Message.NO_TTL : MessageContent.parseExpiration(expiration);
        }
        return Message.arriving(now, MessageFormat.SQS, true, priority, ttlMillis, route, head(), body.getBytes(UTF_8));
    }

    /** Returns {@code original} with this body and these attributes. */
    public Message replacing(Message original) {
        return original.rewritten(MessageFormat.SQS, head(), body.getBytes(UTF_8));
    }

    private boolean hasReservedAttribute() {
        return !attributes.isEmpty() && attributes.keySet().stream().anyMatch(ReservedNames::includes);
    }

    private byte[] head() {
        return system.write(new Encoder())
                .list(
                        attributes.entrySet(),
                        (out, named) -> out.text(named.getKey())
                                .text(named.getValue().dataType())
                                .bytes(named.getValue().bytes()))
                .toArray();
    }

    /** Decodes a stored message that arrived by SQS or SNS, exactly as it was sent. */
    public static SqsMessage of(Message message) {
        return of(message, new String(message.body(), UTF_8));
    }

    static SqsMessage of(Message message, String body) {
        Decoder head = new Decoder(message.head());
        SystemAttributes system = SystemAttributes.read(head);
        SortedMap<String, SqsAttribute> attributes = new TreeMap<>();
        for (long left = head.number(); left > 0; left--) {
            String name = head.text();
            String type = head.text();
            attributes.put(
                    name,
                    new SqsAttribute(
                            type, type.startsWith("Binary") ? new Value.Binary(head.bytes()) : Value.of(head.text())));
        }
        return new SqsMessage(body, attributes, system);
    }

    /** Moves past the attributes of a stored head, to what may follow them. */
    static void skip(Decoder head) {
        for (int left = SystemAttributes.STORED_TEXTS; left > 0; left--) {
            head.bytes();
        }
        // An attribute is a name, a type and a value.
        for (long left = 3 * head.number(); left > 0; left--) {
            head.bytes();
        }
    }

    /** The user id that the producer claims. */
    public Optional<String> userId() {
        return hasReservedAttribute() ? userIdOf(SqsReader.read(this)) : Optional.empty();
    }

    private static Optional<String> userIdOf(MessageContent content) {
        return Optional.ofNullable(content.fields().get(MessageField.USER_ID))
                .map(value -> value instanceof Value.Text text ? text.value() : value.toString());
    }

    /** The routing key with which an exchange routes the message. */
    public String routingKey() {
        return text(ReservedNames.ROUTING_KEY)
                .or(() -> text("x-routing-key"))
                .orElse(requireNonNullElse(system.subject(), ""));
    }

    /** The message's size as AWS's limits count it. */
    public int countedBytes() {
        return ByteBufUtil.utf8Bytes(body) + countedAttributeBytes();
    }

    public int countedAttributeBytes() {
        int bytes = 0;
        for (Map.Entry<String, SqsAttribute> named : attributes.entrySet()) {
            bytes += ByteBufUtil.utf8Bytes(named.getKey())
                    + ByteBufUtil.utf8Bytes(named.getValue().dataType())
                    + named.getValue().bytes().length;
        }
        return bytes;
    }

    private Optional<String> text(String attribute) {
        return Optional.ofNullable(attributes.get(attribute)).map(SqsAttribute::text);
    }
}

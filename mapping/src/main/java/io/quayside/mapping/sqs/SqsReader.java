package io.quayside.mapping.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.Content;
import io.quayside.mapping.content.Field;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.content.ShadowedHeaders;
import java.util.Base64;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads a message that came by SQS, for another door. */
public final class SqsReader {
    private SqsReader() {}

    /** The headers of a stored message, found without a look at its body. */
    public static Map<String, Value> headers(Message message) {
        return withoutBody(message).headers();
    }

    public static Content withoutBody(Message message) {
        SqsMessage bodiless = SqsMessage.of(message, "");
        bodiless.attributes().remove(Reserved.ENCODING);
        return read(bodiless);
    }

    public static Content read(SqsMessage message) {
        Map<String, Attribute> attributes = new TreeMap<>(message.attributes());
        Attribute packed = attributes.remove(Reserved.HEADERS);
        TypedJson unpacked = TypedJson.read(packed == null ? "{}" : requireNonNullElse(packed.text(), ""));
        Content sent = body(message.body(), attributes);
        Content content = takeBytesMark(attributes, unpacked) ? content(sent.body(), false) : sent;
        content.headers().putAll(unpacked.headers());
        unpacked.properties().forEach((label, value) -> {
            if (!isRoute(Reserved.AMQP_PREFIX + label)) {
                content.fields()
                        .put(
                                Field.labelled(label)
                                        .orElseThrow(() -> new MalformedException(
                                                Reserved.HEADERS + " names the unknown property '" + label + "'")),
                                value);
            }
        });
        Map<String, Value> dataTypes = new LinkedHashMap<>();
        attributes.forEach((name, attribute) -> read(name, attribute, content, dataTypes));
        if (!dataTypes.isEmpty()) {
            content.headers().putIfAbsent(Reserved.DATA_TYPES, new Value.Table(dataTypes));
        }
        SystemAttributes system = message.system();
        putIfGiven(content, Content.GROUP_ID, system.groupId());
        putIfGiven(content, Content.DEDUPLICATION_ID, system.deduplicationId());
        putIfGiven(content, Content.TRACE_HEADER, system.traceHeader());
        if (system.subject() != null) {
            if (!system.subject().equals(content.text(Field.TYPE))) {
                content.demote(Field.TYPE);
            }
            content.fields().put(Field.TYPE, Value.of(system.subject()));
        }
        return content;
    }

    /** Removes {@link Reserved#BODY_TYPE}, as an attribute or packed, and returns whether it was there. */
    private static boolean takeBytesMark(Map<String, Attribute> attributes, TypedJson unpacked) {
        boolean isShown =
                attributes.remove(Reserved.AMQP_PREFIX + Reserved.BODY_TYPE, new Attribute("String", Reserved.BYTES));
        return unpacked.properties().remove(Reserved.BODY_TYPE, Reserved.BYTES) || isShown;
    }

    private static void putIfGiven(Content content, String header, @Nullable String text) {
        if (text != null) {
            ShadowedHeaders.put(content.headers(), header, Value.of(text));
        }
    }

    private static void read(String name, Attribute attribute, Content content, Map<String, Value> dataTypes) {
        if (name.startsWith(Reserved.OWN_PREFIX)) {
            throw new MalformedException("the attribute name " + name + " is reserved");
        }
        Value value = AttributeValues.read(attribute);
        Optional<Field> field = name.startsWith(Reserved.AMQP_PREFIX)
                ? Field.labelled(name.substring(Reserved.AMQP_PREFIX.length()))
                : Optional.empty();
        if (field.isPresent()) {
            content.fields().put(field.get(), fieldValue(field.get(), attribute, value));
        } else if (!isRoute(name) && !shows(attribute, content.headers().get(name))) {
            content.headers().put(name, value);
            if (!shows(attribute, value)) {
                dataTypes.put(name, Value.of(attribute.dataType()));
            }
        }
    }

    private static boolean shows(Attribute attribute, @Nullable Value value) {
        return value != null && AttributeValues.show(value).equals(Optional.of(attribute));
    }

    /** The route that a message was received with says nothing of where it is sent next. */
    private static boolean isRoute(String name) {
        return name.equals(Reserved.EXCHANGE) || name.equals(Reserved.ROUTING_KEY);
    }

    private static Value fieldValue(Field field, Attribute attribute, Value value) {
        return switch (field) {
            case TIMESTAMP, PRIORITY, GROUP_SEQUENCE -> {
                if (!(AttributeValues.read(new Attribute("Number", attribute.value())) instanceof Value.Int number)) {
                    throw new MalformedException(
                            "the attribute " + Reserved.AMQP_PREFIX + field.label() + " is not a whole number");
                }
                yield field == Field.TIMESTAMP
                        ? new Value.Timestamp(number.value())
                        : value instanceof Value.Int ? value : number;
            }
            default -> attribute.value();
        };
    }

    /** Takes the attributes that describe the body out of {@code attributes}. */
    private static Content body(String body, Map<String, Attribute> attributes) {
        Attribute encoding = attributes.remove(Reserved.ENCODING);
        Attribute jmsType = attributes.get(Reserved.JMS_TYPE);
        boolean jmsBytes = Attribute.string("byte").equals(jmsType);
        Optional<byte[]> decoded = jmsBytes || encoding != null ? base64(body) : Optional.empty();
        if ((jmsBytes && decoded.isPresent()) || Attribute.string("text").equals(jmsType)) {
            attributes.remove(Reserved.JMS_TYPE);
        }
        if (encoding == null) {
            return content(decoded.orElseGet(() -> body.getBytes(UTF_8)), decoded.isEmpty());
        }
        if (encoding.equals(Attribute.string("empty")) && body.equals(Reserved.EMPTY_BODY)) {
            return content(new byte[0], true);
        }
        if (encoding.equals(Attribute.string("base64")) && decoded.isPresent()) {
            return content(decoded.get(), false);
        }
        throw new MalformedException("the attribute " + Reserved.ENCODING
                + " must be 'base64' with a body in base64, or 'empty' with the body '-'");
    }

    private static Content content(byte[] body, boolean isText) {
        return new Content(body, isText, new EnumMap<>(Field.class), new LinkedHashMap<>());
    }

    private static Optional<byte[]> base64(String text) {
        try {
            return Optional.of(Base64.getDecoder().decode(text));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}

package io.quayside.mapping.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.Content;
import io.quayside.mapping.content.Field;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.content.PlainJson;
import io.quayside.mapping.sqs.SqsRules;
import java.util.Base64;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** On SQS, Celery keeps a task's properties and headers in the body, as JSON, around the body that RabbitMQ carries. */
public final class Celery {
    private static final Map<String, Field> PROPERTIES = Map.of(
            "correlation_id",
            Field.CORRELATION_ID,
            "reply_to",
            Field.REPLY_TO,
            "message_id",
            Field.MESSAGE_ID,
            "type",
            Field.TYPE,
            "app_id",
            Field.APP_ID,
            "priority",
            Field.PRIORITY,
            "expiration",
            Field.EXPIRATION);

    private static final int PERSISTENT = 2;
    private static final int TRANSIENT = 1;

    private Celery() {}

    /** The body for SQS. */
    public static String wrap(Content content, Message message) {
        ObjectNode envelope = JsonNodeFactory.instance
                .objectNode()
                .put("body", content.body())
                .put("content-type", content.text(Field.CONTENT_TYPE))
                .put("content-encoding", content.text(Field.CONTENT_ENCODING));
        envelope.set("headers", PlainJson.write(new Value.Table(content.headers())));
        ObjectNode properties = envelope.putObject("properties")
                .put("body_encoding", "base64")
                .put("delivery_mode", message.persistent() ? PERSISTENT : TRANSIENT)
                .put("delivery_tag", message.uuid().toString());
        properties
                .putObject("delivery_info")
                .put("exchange", message.route().exchange())
                .put("routing_key", message.route().key());
        PROPERTIES.forEach((name, field) -> Optional.ofNullable(content.fields().get(field))
                .ifPresent(value -> properties.set(name, PlainJson.write(value))));
        return SqsRules.json(envelope);
    }

    /** What is inside, or all of it as it is if it is not Celery's. The envelope itself may be in base64. */
    public static Content unwrap(Content outer) {
        try {
            byte[] text = outer.body();
            JsonNode envelope = PlainJson.tryParse(
                    text.length > 0 && text[0] == '{'
                            ? text
                            : Base64.getDecoder().decode(text));
            return envelope.path("body").isTextual()
                            && envelope.path("properties").isObject()
                    ? inside(envelope, outer)
                    : outer;
        } catch (IllegalArgumentException | MalformedException notCelerys) {
            return outer;
        }
    }

    private static Content inside(JsonNode envelope, Content outer) {
        Map<String, Value> properties = PlainJson.readTable(envelope.path("properties"), 0);
        Map<Field, Value> fields = new EnumMap<>(Field.class);
        fields.putAll(outer.fields());
        PROPERTIES.forEach((name, field) -> {
            Value value = properties.get(name);
            if (field == Field.PRIORITY ? value instanceof Value.Int : value instanceof Value.Text) {
                fields.put(field, value);
            }
        });
        for (Field field : List.of(Field.CONTENT_TYPE, Field.CONTENT_ENCODING)) {
            Optional.ofNullable(envelope.path(field.label()).textValue())
                    .ifPresent(text -> fields.put(field, Value.of(text)));
        }
        Map<String, Value> headers = new LinkedHashMap<>(outer.headers());
        headers.putAll(PlainJson.readTable(envelope.path("headers"), 0));
        String body = envelope.path("body").asText();
        boolean isBase64 = Value.of("base64").equals(properties.get("body_encoding"));
        return new Content(
                isBase64 ? Base64.getMimeDecoder().decode(body) : body.getBytes(UTF_8), false, fields, headers);
    }
}

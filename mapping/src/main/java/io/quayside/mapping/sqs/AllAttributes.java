package io.quayside.mapping.sqs;

import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.Content;
import io.quayside.mapping.content.PlainJson;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A message's attributes as a filter sees them: with no limit on their number or their names, and none packed. */
public final class AllAttributes {
    private AllAttributes() {}

    /** For a message that was stored from SQS or SNS. */
    public static Map<String, Attribute> of(Message message) {
        Map<String, Attribute> sent = SqsMessage.of(message, "").attributes();
        if (!sent.containsKey(Reserved.HEADERS)) {
            return sent;
        }
        Map<String, Attribute> all = of(SqsReader.withoutBody(message), Route.toQueue(""));
        all.putAll(sent);
        return all;
    }

    public static Map<String, Attribute> of(Content content, Route route) {
        Map<String, Value> values = new HashMap<>(content.headers());
        content.fields().forEach((field, value) -> values.put(Reserved.AMQP_PREFIX + field.label(), value));
        values.put(Reserved.EXCHANGE, Value.of(route.exchange()));
        values.put(Reserved.ROUTING_KEY, Value.of(route.key()));
        Map<String, Attribute> attributes = new HashMap<>();
        values.forEach((name, value) -> show(value).ifPresent(attribute -> attributes.put(name, attribute)));
        return attributes;
    }

    private static Optional<Attribute> show(Value value) {
        if (value instanceof Value.Text text) {
            return Optional.of(Attribute.string(text.value()));
        } else if (value instanceof Value.Array) {
            return Optional.of(new Attribute(
                    Attribute.STRING_ARRAY, Value.of(PlainJson.write(value).toString())));
        }
        return AttributeValues.show(value instanceof Value.Timestamp time ? Value.of(time.epochMillis()) : value);
    }
}

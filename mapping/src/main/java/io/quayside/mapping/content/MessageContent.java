package io.quayside.mapping.content;

import io.quayside.core.message.Value;
import io.quayside.core.topology.QueueSetting;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A message's body, fields and headers, independent of protocol. The caller owns the maps, and may modify them.
 *
 * @param isText true if the producer's protocol marked the body as text. It is then UTF-8
 */
@SuppressWarnings("ArrayRecordComponent") // The body is shared with the stored message, and never compared.
public record MessageContent(byte[] body, boolean isText, Map<MessageField, Value> fields, Map<String, Value> headers) {
    public static final String GROUP_ID = "x-group-id";
    public static final String DEDUPLICATION_ID = "x-deduplication-id";
    public static final String DELIVERY_COUNT = "x-delivery-count";
    public static final String ACQUIRED_COUNT = "x-acquired-count";

    public static final String TRACE_HEADER = "x-amzn-trace-id";

    /** The W3C trace context headers, which no conversion may hide from a consumer. */
    public static final Set<String> TRACE_CONTEXT = Set.of("traceparent", "tracestate");

    public @Nullable String text(MessageField field) {
        return fields.get(field) instanceof Value.Text text ? text.value() : null;
    }

    /** The priority, if one is stated and is within AMQP's range. */
    public OptionalInt priority() {
        return fields.get(MessageField.PRIORITY) instanceof Value.Int number
                        && number.value() >= 0
                        && number.value() <= 255
                ? OptionalInt.of((int) number.value())
                : OptionalInt.empty();
    }

    /** Moves a field that the target protocol lacks into a header, such as {@code x-correlation-id}. */
    public void moveToHeader(MessageField field) {
        Value value = fields.remove(field);
        if (value != null) {
            String name = "x-" + field.label();
            while (headers.putIfAbsent(name, value) != null) {
                name = "x-" + name;
            }
        }
    }

    /** Parses an {@link MessageField#EXPIRATION} into a time to live in milliseconds. */
    public static long parseExpiration(String text) {
        try {
            long millis = Long.parseLong(text);
            if (millis >= 0 && millis <= QueueSetting.TEN_YEARS_MILLIS) {
                return millis;
            }
            throw new MalformedException("invalid expiration '" + text + "': not from 0 to ten years in milliseconds");
        } catch (NumberFormatException e) {
            throw new MalformedException("invalid expiration '" + text + "': no_integer");
        }
    }
}

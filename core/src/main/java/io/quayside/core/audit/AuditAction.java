package io.quayside.core.audit;

import io.quayside.core.message.Value;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What was done or tried. The key and the details' names are those of RabbitMQ's event exchange, where it has the event.
 *
 * @param key such as {@code queue.deleted}
 * @param details never a secret, and never a part of a message
 */
public record AuditAction(String key, Map<String, Value> details) {
    /** A longer value is cut, because a client that has not logged in chooses some of the values. */
    static final int MAX_VALUE_LENGTH = 512;

    public static AuditAction of(String key) {
        return new AuditAction(key, Map.of());
    }

    public static AuditAction refusedRequest(String vhost, String request) {
        return of("request.refused").with("vhost", vhost).with("request", request);
    }

    public AuditAction with(String name, Value value) {
        Map<String, Value> more = new LinkedHashMap<>(details);
        String text = asText(value);
        more.put(name, text.length() <= MAX_VALUE_LENGTH ? value : Value.of(cut(text)));
        return new AuditAction(key, Collections.unmodifiableMap(more));
    }

    public AuditAction with(String name, String text) {
        return with(name, Value.of(text));
    }

    public AuditAction with(String name, long number) {
        return with(name, Value.of(number));
    }

    public AuditAction with(String name, boolean flag) {
        return with(name, new Value.Bool(flag));
    }

    public AuditAction with(String name, List<String> texts) {
        return with(name, new Value.Array(texts.stream().map(Value::of).toList()));
    }

    public AuditAction with(String name, Map<String, Value> table) {
        return with(name, new Value.Table(table));
    }

    /** The vhost that the action concerns, if it concerns one. */
    public Optional<String> vhost() {
        return Optional.ofNullable(details.get("vhost")).map(Value::show);
    }

    static String cut(String text) {
        if (text.length() <= MAX_VALUE_LENGTH) {
            return text;
        }
        int end = MAX_VALUE_LENGTH - 1;
        return text.substring(0, Character.isLowSurrogate(text.charAt(end)) ? end - 1 : end) + "…";
    }

    static String asText(Value value) {
        if (value instanceof Value.Array array) {
            return array.values().stream().map(AuditAction::asText).collect(Collectors.joining(", ", "[", "]"));
        } else if (value instanceof Value.Table table) {
            return table.fields().entrySet().stream()
                    .map(field -> field.getKey() + ": " + asText(field.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        return value.show();
    }
}

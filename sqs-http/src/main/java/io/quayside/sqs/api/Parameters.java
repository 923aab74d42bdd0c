package io.quayside.sqs.api;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.core.request.Request;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** The parameters of a request, or of one structure in it. A value of the wrong type is the caller's error. */
public final class Parameters {
    private final JsonNode node;

    private Parameters(JsonNode node) {
        this.node = node;
    }

    public static Parameters of(JsonNode node, String name) {
        return new Parameters(checked(node, node.isObject(), name, "an object"));
    }

    public Optional<String> text(String name) {
        JsonNode value = node.path(name);
        return isAbsent(value)
                ? Optional.empty()
                : Optional.of(
                        checked(value, value.isTextual(), name, "a string").asText());
    }

    public String required(String name) {
        return text(name).filter(text -> !text.isEmpty()).orElseThrow(() -> missing(name));
    }

    public static SqsFault missing(String name) {
        return new SqsFault(SqsError.MISSING_PARAMETER, "The request must contain the parameter " + name + ".");
    }

    public OptionalLong number(String name, long least, long most) {
        JsonNode value = node.path(name);
        if (isAbsent(value)) {
            return OptionalLong.empty();
        }
        checked(value, value.isIntegralNumber(), name, "a whole number");
        if (!value.canConvertToLong() || value.asLong() < least || value.asLong() > most) {
            throw SqsFault.invalid(name, value, "Must be between " + least + " and " + most + ", if provided.");
        }
        return OptionalLong.of(value.asLong());
    }

    /** A time in seconds that overrides a queue's attribute, as milliseconds; or {@link Request#QUEUE_DEFAULT}. */
    public long millis(String name, QueueAttribute overridden) {
        OptionalLong seconds = number(name, overridden.least, overridden.most);
        return seconds.isPresent() ? seconds.getAsLong() * overridden.scale : Request.QUEUE_DEFAULT;
    }

    public List<String> texts(String name) {
        return items(name)
                .map(item -> checked(item, item.isTextual(), name, "a list of strings")
                        .asText())
                .toList();
    }

    public List<Parameters> structures(String name) {
        return items(name).map(item -> of(item, "Each of " + name)).toList();
    }

    /** A structure or a map. One that is absent is empty. */
    public Parameters structure(String name) {
        return of(node.path(name), name);
    }

    public List<String> names() {
        return node.propertyStream().map(Map.Entry::getKey).toList();
    }

    private Stream<JsonNode> items(String name) {
        JsonNode list = node.path(name);
        return checked(list, list.isArray(), name, "a list").valueStream();
    }

    private static JsonNode checked(JsonNode value, boolean hasType, String name, String type) {
        if (!hasType && !isAbsent(value)) {
            throw new SqsFault(SqsError.MALFORMED_REQUEST, name + " must be " + type + ".");
        }
        return value;
    }

    private static boolean isAbsent(JsonNode value) {
        return value.isMissingNode() || value.isNull();
    }
}

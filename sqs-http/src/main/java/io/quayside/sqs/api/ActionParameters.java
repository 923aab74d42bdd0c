package io.quayside.sqs.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The parameters of a request, or of one structure in it. A value of the wrong type is the caller's error. */
public final class ActionParameters {
    private static final Pattern WHOLE_NUMBER = Pattern.compile("-?\\d{1,18}");

    private final AwsService service;
    private final JsonNode node;

    private ActionParameters(AwsService service, JsonNode node) {
        this.service = service;
        this.node = node;
    }

    public static ActionParameters of(AwsService service, JsonNode node, String name) {
        return new ActionParameters(service, checked(node, node.isObject(), name, "an object"));
    }

    public boolean has(String name) {
        return !isAbsent(node.path(name));
    }

    /** The Query protocol sends an empty list as an empty string. */
    public boolean hasContent(String name) {
        JsonNode value = node.path(name);
        return !value.isEmpty() || !value.asText("").isEmpty();
    }

    public Optional<String> text(String name) {
        JsonNode value = node.path(name);
        return isAbsent(value) ? Optional.empty() : Optional.of(text(value, name, "a string"));
    }

    /** Treats an empty string as absent, because some clients send one for a parameter that they leave out. */
    public Optional<String> nonEmpty(String name) {
        return text(name).filter(text -> !text.isEmpty());
    }

    public String required(String name) {
        return nonEmpty(name).orElseThrow(() -> AwsException.missing(service, name));
    }

    public OptionalLong number(String name, long least, long most) {
        JsonNode value = node.path(name);
        if (isAbsent(value)) {
            return OptionalLong.empty();
        }
        if (!value.isInt()
                && !(value.isValueNode() && WHOLE_NUMBER.matcher(value.asText()).matches())) {
            throw AwsException.invalid(service, name, value.asText(), "Must be a whole number.");
        }
        long number = Long.parseLong(value.asText());
        if (number < least || number > most) {
            String range = least == 0 ? ">= 0 and <= " + most : "between " + least + " and " + most;
            throw AwsException.invalid(service, name, number, "Must be " + range + ", if provided.");
        }
        return OptionalLong.of(number);
    }

    public List<String> texts(String name) {
        return !has(name)
                ? List.of()
                : items(name).map(item -> text(item, name, "a list of strings")).toList();
    }

    /** Reads a map of strings. An absent map is empty. */
    public Map<String, String> textsByName(String name) {
        ActionParameters map = structure(name);
        Map<String, String> texts = new LinkedHashMap<>();
        map.names().forEach(key -> texts.put(key, map.text(key).orElse("")));
        return texts;
    }

    public List<ActionParameters> structures(String name) {
        return items(name).map(item -> of(service, item, "Each of " + name)).toList();
    }

    /** Reads a structure or a map. An absent one is empty. */
    public ActionParameters structure(String name) {
        return of(service, node.path(name), name);
    }

    public List<String> names() {
        return node.isEmpty()
                ? List.of()
                : node.propertyStream().map(Map.Entry::getKey).toList();
    }

    private Stream<JsonNode> items(String name) {
        JsonNode list = node.path(name);
        return checked(list, list.isArray(), name, "a list").valueStream();
    }

    private static String text(JsonNode value, String name, String type) {
        return checked(value, value.isTextual(), name, type).asText();
    }

    private static JsonNode checked(JsonNode value, boolean hasType, String name, String type) {
        if (!hasType && !isAbsent(value)) {
            throw new AwsException(AwsError.MALFORMED_REQUEST, name + " must be " + type + ".");
        }
        return value;
    }

    private static boolean isAbsent(JsonNode value) {
        return value.isMissingNode() || value.isNull();
    }
}

package io.quayside.interop.management;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Checks JSON as a client with typed fields would decode it. */
final class StrictDecoder {
    private static final Map<String, Predicate<JsonNode>> TYPES = Map.of(
            "text", JsonNode::isTextual,
            "flag", JsonNode::isBoolean,
            "list", JsonNode::isArray,
            "map", JsonNode::isObject,
            "real", JsonNode::isNumber,
            "u16", json -> isUnsigned(json, 16),
            "u32", json -> isUnsigned(json, 32),
            "u64", json -> isUnsigned(json, 63));

    private StrictDecoder() {}

    private static boolean isUnsigned(JsonNode json, int bits) {
        return json.isIntegralNumber() && json.asLong() >>> bits == 0;
    }

    /**
     * @param json an object, or a list of at least one
     * @param fields groups such as {@code text:name,queue.vhost}. A type that ends with a question mark allows a field to
     *     be null or absent
     */
    static void decode(JsonNode json, String... fields) {
        assertThat(json).as("an answer with %s", fields[0]).isNotEmpty();
        for (JsonNode item : json.isArray() ? json : List.of(json)) {
            for (String group : fields) {
                String type = group.substring(0, group.indexOf(':'));
                for (String path : group.substring(type.length() + 1).split(",", -1)) {
                    JsonNode value = item.at("/" + path.replace('.', '/'));
                    boolean isAbsent = value.isMissingNode() || value.isNull();
                    assertThat((type.endsWith("?") && isAbsent)
                                    || TYPES.get(type.replace("?", "")).test(value))
                            .as("%s is %s in %s", path, type, item)
                            .isTrue();
                }
            }
        }
    }
}

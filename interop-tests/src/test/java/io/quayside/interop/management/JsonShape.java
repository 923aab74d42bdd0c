package io.quayside.interop.management;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** The fields of a JSON answer, each under a dotted path with the types that it has. A list's items share one path. */
record JsonShape(SortedMap<String, Set<JsonNodeType>> typesByPath) {
    /** The keys of these objects are data, not fields. */
    private static final Set<String> MAPS = Set.of(
            "arguments",
            "client_properties",
            "cluster_state",
            "cluster_tags",
            "node_tags",
            "definition",
            "effective_policy_definition");

    static JsonShape of(JsonNode json) {
        JsonShape shape = new JsonShape(new TreeMap<>());
        shape.add("", json);
        return shape;
    }

    private void add(String path, JsonNode json) {
        typesByPath.computeIfAbsent(path, first -> new TreeSet<>()).add(json.getNodeType());
        if (json.isArray()) {
            json.forEach(item -> add(path + "[]", item));
        } else if (!MAPS.contains(path.substring(path.lastIndexOf('.') + 1))) {
            json.properties().forEach(field -> add(path + "." + field.getKey(), field.getValue()));
        }
    }

    /** The fields that {@code other} lacks or has with another type, leaving out those within them. Null fits any type. */
    List<String> differencesIn(JsonShape other) {
        List<String> differences = new ArrayList<>();
        typesByPath.forEach((path, types) -> {
            Set<JsonNodeType> others = other.typesByPath.get(path);
            String parent = path.replaceFirst("(\\.[^.\\[]*|\\[])$", "");
            if (others == null) {
                if (!path.endsWith("[]") && other.typesByPath.containsKey(parent)) {
                    differences.add(path);
                }
            } else if (Collections.disjoint(types, others)
                    && !types.contains(JsonNodeType.NULL)
                    && !others.contains(JsonNodeType.NULL)) {
                differences.add(path + ":" + others + "-for-" + types);
            }
        });
        return differences;
    }
}

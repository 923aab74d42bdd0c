package io.quayside.mapping.sns;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.quayside.mapping.content.MalformedException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.event.ruler.GenericMachine;
import software.amazon.event.ruler.input.ParseException;

/**
 * Matches JSON against many policies at one reading. Event-ruler is given each key's conditions as a rule of their
 * own, and the keys are combined here: given whole policies, it takes time with the product of their arrays' lengths.
 *
 * @param <T> what a policy is known by
 */
final class Matching<T> {
    private final GenericMachine<String> keys = new GenericMachine<>();
    private final Map<T, Predicate<Scope>> policies = new LinkedHashMap<>();

    void add(T name, JsonNode policy) {
        policies.put(name, allOf(policy, List.of()));
    }

    boolean isEmpty() {
        return policies.isEmpty();
    }

    List<T> passedBy(JsonNode event) {
        Scope whole = new Scope(event, rulesFor(List.of(), event));
        return policies.entrySet().stream()
                .filter(policy -> policy.getValue().test(whole))
                .map(Map.Entry::getKey)
                .toList();
    }

    private Predicate<Scope> allOf(JsonNode object, List<String> path) {
        List<Predicate<Scope>> tests = object.propertyStream()
                .map(key -> test(key.getKey(), key.getValue(), path))
                .toList();
        return scope -> tests.stream().allMatch(test -> test.test(scope));
    }

    private Predicate<Scope> test(String key, JsonNode value, List<String> parent) {
        if (FilterPolicy.isAlternatives(key, value)) {
            List<Predicate<Scope>> alternatives = value.valueStream()
                    .map(alternative -> allOf(alternative, parent))
                    .toList();
            return scope -> alternatives.stream().anyMatch(test -> test.test(scope));
        }
        List<String> path = Stream.concat(parent.stream(), Stream.of(key)).toList();
        if (value.isObject()) {
            Predicate<Scope> inside = allOf(value, path);
            return scope -> scope.inside(path).stream().anyMatch(inside);
        }
        String rule = under(path, value).toString();
        try {
            keys.addRule(rule, rule);
        } catch (IOException | IllegalArgumentException | ParseException e) {
            throw new MalformedException(
                    String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
        return scope -> scope.matched.contains(rule);
    }

    private Set<String> rulesFor(List<String> path, JsonNode value) {
        return Set.copyOf(keys.rulesForJSONEvent(under(path, value)));
    }

    private static JsonNode under(List<String> path, JsonNode value) {
        JsonNode nested = value;
        for (int i = path.size() - 1; i >= 0; i--) {
            nested = JsonNodeFactory.instance.objectNode().set(path.get(i), nested);
        }
        return nested;
    }

    /** A part of an event, and the rules that it satisfies. */
    private final class Scope {
        final Set<String> matched;
        private final JsonNode node;
        private @Nullable Map<String, List<Scope>> children;

        Scope(JsonNode node, Set<String> matched) {
            this.node = node;
            this.matched = matched;
        }

        /** Keys that are nested together must match in the same object of an array. */
        List<Scope> inside(List<String> path) {
            String key = path.get(path.size() - 1);
            JsonNode child = node.path(key);
            if (!child.isContainerNode()) {
                return List.of(new Scope(child, matched));
            }
            if (children == null) {
                children = new HashMap<>();
            }
            return children.computeIfAbsent(key, first -> {
                List<Scope> items = child.isArray()
                        ? objectsIn(child)
                                .map(item -> new Scope(item, rulesFor(path, item)))
                                .toList()
                        : List.of();
                return items.isEmpty() ? List.of(new Scope(child, matched)) : items;
            });
        }
    }

    private static Stream<JsonNode> objectsIn(JsonNode array) {
        List<JsonNode> objects = new ArrayList<>();
        for (Deque<JsonNode> ahead = new ArrayDeque<>(List.of(array)); !ahead.isEmpty(); ) {
            JsonNode next = ahead.remove();
            if (next.isArray()) {
                next.forEach(ahead::add);
            } else if (next.isObject()) {
                objects.add(next);
            }
        }
        return objects.stream();
    }
}

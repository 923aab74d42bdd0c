package io.quayside.core.topology;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * What AWS's clients have said of a queue or an exchange that only their door acts on.
 *
 * @param accessPolicy empty if there is none
 */
public record Profile(String accessPolicy, Map<String, String> attributes, Map<String, String> tags) {
    public static final Profile EMPTY = new Profile("", Map.of(), Map.of());

    public Profile withAccessPolicy(String policy) {
        return new Profile(policy, attributes, tags);
    }

    /** An empty value removes the attribute. */
    public Profile withAttribute(String name, String value) {
        Map<String, String> changed = new TreeMap<>(attributes);
        changed.compute(name, (same, earlier) -> value.isEmpty() ? null : value);
        return new Profile(accessPolicy, Collections.unmodifiableMap(changed), tags);
    }

    public Profile withTags(Map<String, String> all) {
        return new Profile(accessPolicy, attributes, Collections.unmodifiableMap(new TreeMap<>(all)));
    }

    public String attribute(String name) {
        return attributes.getOrDefault(name, "");
    }
}

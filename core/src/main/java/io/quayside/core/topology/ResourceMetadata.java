package io.quayside.core.topology;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * What clients have stored with a queue or an exchange. Only protocol modules act on it, except that an exchange's
 * attribute {@link StreamRetention#ARCHIVE_MAX_AGE} gives it an archive.
 *
 * @param accessPolicy empty if there is none
 */
public record ResourceMetadata(String accessPolicy, Map<String, String> attributes, Map<String, String> tags) {
    public static final ResourceMetadata EMPTY = new ResourceMetadata("", Map.of(), Map.of());

    public ResourceMetadata withAccessPolicy(String policy) {
        return new ResourceMetadata(policy, attributes, tags);
    }

    /** An empty value removes the attribute. */
    public ResourceMetadata withAttribute(String name, String value) {
        Map<String, String> changed = new TreeMap<>(attributes);
        changed.compute(name, (same, earlier) -> value.isEmpty() ? null : value);
        return new ResourceMetadata(accessPolicy, Collections.unmodifiableMap(changed), tags);
    }

    public ResourceMetadata withTags(Map<String, String> all) {
        return new ResourceMetadata(accessPolicy, attributes, Collections.unmodifiableMap(new TreeMap<>(all)));
    }

    public String attribute(String name) {
        return attributes.getOrDefault(name, "");
    }
}

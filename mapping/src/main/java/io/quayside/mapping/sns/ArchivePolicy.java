package io.quayside.mapping.sns;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.StreamRetention;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.content.PlainJson;

/** A topic's ArchivePolicy. It is stored as the client wrote it, next to the attribute from which the core takes the same age. */
public final class ArchivePolicy {
    public static final String ATTRIBUTE = "ArchivePolicy";

    private static final String DAYS = "MessageRetentionPeriod";
    private static final int MAX_DAYS = 365;
    private static final int MAX_CHARACTERS = 1024;

    private ArchivePolicy() {}

    public static boolean isSetIn(ResourceMetadata metadata) {
        return !metadata.attribute(ATTRIBUTE).isEmpty();
    }

    /**
     * @param policy an empty string or an empty object removes the policy, and the archive with it
     * @throws MalformedException if the policy is not valid
     */
    public static ResourceMetadata set(ResourceMetadata metadata, String policy) {
        String age = policy.isEmpty() ? "" : ageOf(policy);
        return metadata.withAttribute(ATTRIBUTE, age.isEmpty() ? "" : policy)
                .withAttribute(StreamRetention.ARCHIVE_MAX_AGE, age);
    }

    /** The metadata as clients and definitions files have it: without the attribute that follows from the policy. */
    public static ResourceMetadata asStated(ResourceMetadata stored) {
        return isSetIn(stored) ? stored.withAttribute(StreamRetention.ARCHIVE_MAX_AGE, "") : stored;
    }

    /**
     * The reverse of {@link #asStated}.
     *
     * @throws MalformedException if the policy is not valid
     */
    public static ResourceMetadata asStored(ResourceMetadata stated) {
        return isSetIn(stated) ? set(stated, stated.attribute(ATTRIBUTE)) : stated;
    }

    private static String ageOf(String policy) {
        if (policy.length() > MAX_CHARACTERS) {
            throw new MalformedException("It is longer than " + MAX_CHARACTERS + " characters");
        }
        JsonNode json = PlainJson.tryParse(policy.getBytes(UTF_8));
        if (json.isMissingNode()) {
            throw new MalformedException("Unable to parse JSON");
        } else if (json.isObject() && json.isEmpty()) {
            return "";
        } else if (!json.has(DAYS)) {
            throw new MalformedException("JSON is missing required fields: " + DAYS);
        }
        json.fieldNames().forEachRemaining(key -> {
            if (!key.equals(DAYS)) {
                throw new MalformedException("The key " + key + " is not supported");
            }
        });
        // AWS's own examples write the number as a string.
        String written = json.path(DAYS).asText();
        int days = written.matches("\\d{1,9}") ? Integer.parseInt(written) : 0;
        if (days < 1 || days > MAX_DAYS) {
            throw new MalformedException(DAYS + " value is invalid. Must be from 1 to " + MAX_DAYS + " days");
        }
        return days + "D";
    }
}

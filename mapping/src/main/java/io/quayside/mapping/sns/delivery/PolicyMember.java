package io.quayside.mapping.sns.delivery;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.content.PlainJson;
import java.util.List;
import java.util.Locale;

/**
 * A member of a delivery policy's JSON. Each method throws a {@link MalformedException} in SNS's wording if the member
 * is not what the caller expects.
 *
 * @param path the member's name after those of its parents, or empty for the whole policy
 */
record PolicyMember(String path, JsonNode json) {
    private static final int MAX_CHARACTERS = 8192;

    /** Empty text is a policy that states nothing. */
    static PolicyMember root(String text) {
        if (text.length() > MAX_CHARACTERS) {
            throw new MalformedException("it is longer than " + MAX_CHARACTERS + " characters");
        }
        JsonNode json = PlainJson.parse(text.isEmpty() ? "{}" : text);
        if (!json.isObject()) {
            throw new MalformedException("it is not a JSON object");
        }
        return new PolicyMember("", json);
    }

    PolicyMember get(String name) {
        return new PolicyMember(path.isEmpty() ? name : path + "." + name, json.path(name));
    }

    /** As in SNS, null states nothing. */
    boolean isStated() {
        return !json.isMissingNode() && !json.isNull();
    }

    /** Checks that the member, if it is stated, is an object with no other members than these. */
    PolicyMember objectOf(String... names) {
        if (isStated()) {
            requireType(json.isObject(), "object");
            json.fieldNames().forEachRemaining(name -> {
                if (!List.of(names).contains(name)) {
                    throw new MalformedException("Unexpected JSON member: " + get(name).path);
                }
            });
        }
        return this;
    }

    int integer(int least, int most) {
        requireType(json.isIntegralNumber(), "integer");
        if (json.doubleValue() < least) {
            throw invalid("must be greater than or equal to " + least);
        } else if (json.doubleValue() > most) {
            throw invalid("must be less than or equal to " + most);
        }
        return json.intValue();
    }

    String text() {
        requireType(json.isTextual(), "string");
        return json.asText();
    }

    /** False if the member is not stated. */
    boolean flag() {
        if (isStated()) {
            requireType(json.isBoolean(), "boolean");
        }
        return json.booleanValue();
    }

    MalformedException invalid(String why) {
        return new MalformedException(path + " " + why);
    }

    private void requireType(boolean hasType, String type) {
        if (!isStated()) {
            throw invalid("must be specified");
        } else if (!hasType) {
            throw invalid("type mismatch, expecting " + type + ", received "
                    + json.getNodeType().name().toLowerCase(Locale.ROOT));
        }
    }
}

package io.quayside.identity.oauth;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.core.access.Wildcard;
import io.quayside.core.binary.PercentEncoding;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads the claim {@code authorization_details} of RFC 9396 as RabbitMQ does. Each detail allows actions at locations
 * such as {@code cluster:AUDIENCE/vhost:V/queue:Q/routing-key:K}.
 */
record RichAuthorization(String type, String audience) {
    private static final Set<String> ACCESS = Set.of("configure", "write", "read");

    Stream<String> scopesOf(JsonNode claims) {
        return claims.path("authorization_details")
                .valueStream()
                .filter(detail -> detail.path("type").asText().equals(type))
                .flatMap(detail -> texts(detail.path("locations"))
                        .flatMap(location -> resourcePattern(location).stream())
                        .flatMap(pattern -> texts(detail.path("actions"))
                                .map(action -> ACCESS.contains(action) ? action + ":" + pattern : "tag:" + action)));
    }

    private static Stream<String> texts(JsonNode oneOrMany) {
        return (oneOrMany.isArray() ? oneOrMany.valueStream() : Stream.of(oneOrMany)).map(JsonNode::asText);
    }

    /** Empty for a location in another cluster, or one that names both a queue and a different exchange. */
    private Optional<String> resourcePattern(String location) {
        Map<String, String> parts = new HashMap<>();
        for (String part : location.split("/", -1)) {
            String[] nameAndValue = part.split(":", 2);
            if (nameAndValue.length == 2) {
                parts.put(nameAndValue[0], nameAndValue[1]);
            }
        }
        String name = parts.getOrDefault("queue", parts.getOrDefault("exchange", "*"));
        boolean isHere = Wildcard.of(parts.getOrDefault("cluster", ""), PercentEncoding::decodeTyped)
                .matches(audience);
        return isHere && name.equals(parts.getOrDefault("exchange", name))
                ? Optional.of(String.join(
                        "/", parts.getOrDefault("vhost", "*"), name, parts.getOrDefault("routing-key", "*")))
                : Optional.empty();
    }
}

package io.quayside.identity.oauth;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.core.access.Scopes;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a token's scopes in all the places where RabbitMQ's OAuth 2 plugin looks. */
public record TokenScopes(OAuthSettings settings) {
    /** The second is where Keycloak's requesting party tokens have theirs. */
    private static final List<String> STANDARD_PATHS = List.of("scope", "authorization.permissions.scopes");

    private static final Pattern SPACES = Pattern.compile(" +");

    /** The scopes that grant something, without their prefix and with the token's claims in place of variables. */
    public Stream<String> of(JsonNode claims) {
        Stream<String> listed = Stream.concat(STANDARD_PATHS.stream(), settings.scopeClaims().stream())
                .flatMap(path -> valuesAt(claims, path))
                .flatMap(this::words)
                .flatMap(this::resolve);
        String type = settings.resourceType();
        Stream<String> rich =
                type == null ? Stream.empty() : new RichAuthorization(type, settings.audience()).scopesOf(claims);
        return Stream.concat(listed, rich)
                .flatMap(scope ->
                        Scopes.expand(
                                scope,
                                name -> Optional.ofNullable(claims.path(name).textValue()))
                                .stream())
                .filter(Scopes::isKnown)
                .distinct();
    }

    /** A dot leads into an object, or into each object of a list. A claim's own name may have dots too, as a URL does. */
    private static Stream<JsonNode> valuesAt(JsonNode node, String path) {
        int dot = path.indexOf('.');
        if (node.isArray()) {
            return node.valueStream().flatMap(item -> valuesAt(item, path));
        } else if (node.has(path) || dot < 0) {
            return Stream.of(node.path(path));
        }
        return valuesAt(node.path(path.substring(0, dot)), path.substring(dot + 1));
    }

    /** An object lists scopes by audience, and without the audience before each. */
    private Stream<String> words(JsonNode value) {
        if (value.isObject()) {
            return words(value.path(settings.audience())).map(scope -> settings.audience() + "." + scope);
        }
        return value.isArray()
                ? value.valueStream().filter(JsonNode::isTextual).map(JsonNode::asText)
                : SPACES.splitAsStream(value.asText(""));
    }

    private Stream<String> resolve(String word) {
        String prefix = settings.scopePrefix();
        return Stream.concat(
                settings.scopeAliases().getOrDefault(word, List.of()).stream(),
                word.startsWith(prefix) ? Stream.of(word.substring(prefix.length())) : Stream.empty());
    }
}

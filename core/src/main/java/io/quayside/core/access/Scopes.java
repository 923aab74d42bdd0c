package io.quayside.core.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.binary.PercentEncoding;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads scopes as RabbitMQ's OAuth 2 plugin does, once their prefix is gone: {@code tag:TAG}, and {@code
 * ACCESS:VHOST/NAME} or {@code ACCESS:VHOST/NAME/KEY}. Each part is a percent-encoded {@link Wildcard}.
 */
public final class Scopes {
    private static final String TAG = "tag:";
    private static final String VHOST_VARIABLE = "vhost";
    private static final Pattern RULE = Pattern.compile("(configure|write|read):([^/]*)/([^/]*)(?:/([^/]*))?");
    private static final Pattern VARIABLE = Pattern.compile("\\{([^{}]*)}");

    /** @param routingKey null if the scope allows no key on a topic exchange */
    record Rule(Access access, Wildcard name, @Nullable Wildcard routingKey) {}

    private Scopes() {}

    /** False for a scope that grants nothing, such as {@code openid}. */
    public static boolean isKnown(String scope) {
        return scope.startsWith(TAG)
                ? User.TAGS.contains(scope.substring(TAG.length()))
                : parts(scope).isPresent();
    }

    /**
     * Replaces each variable such as {@code {sub}}, except {@code {vhost}}. A value is encoded, so that an asterisk or a
     * slash in it stays text. Empty if a variable has no value.
     */
    public static Optional<String> expand(String scope, Function<String, Optional<String>> values) {
        Function<String, Optional<String>> replacement = name -> name.equals(VHOST_VARIABLE)
                ? Optional.of("{" + name + "}")
                : values.apply(name).map(PercentEncoding::encode);
        return VARIABLE.matcher(scope)
                        .results()
                        .allMatch(found -> replacement.apply(found.group(1)).isPresent())
                ? Optional.of(VARIABLE.matcher(scope)
                        .replaceAll(found -> replacement.apply(found.group(1)).orElseThrow()))
                : Optional.empty();
    }

    static List<String> tags(List<String> scopes) {
        return scopes.stream()
                .filter(scope -> scope.startsWith(TAG))
                .map(scope -> scope.substring(TAG.length()))
                .toList();
    }

    /** The rules that apply in one vhost. */
    static List<Rule> rulesIn(String vhost, List<String> scopes) {
        return scopes.stream()
                .map(scope -> scope.replace("{" + VHOST_VARIABLE + "}", PercentEncoding.encode(vhost)))
                .flatMap(scope -> parts(scope).stream())
                .filter(parts -> wildcard(parts.group(2)).matches(vhost))
                .map(parts -> new Rule(
                        Access.valueOf(parts.group(1).toUpperCase(Locale.ROOT)),
                        wildcard(parts.group(3)),
                        parts.group(4) == null ? null : wildcard(parts.group(4))))
                .toList();
    }

    private static Optional<Matcher> parts(String scope) {
        return Optional.of(RULE.matcher(scope))
                .filter(parts ->
                        parts.matches() && PercentEncoding.decode(scope).isPresent());
    }

    /** As in RabbitMQ, a plus sign stands for a space. */
    private static Wildcard wildcard(String encoded) {
        return Wildcard.of(encoded, literal -> URLDecoder.decode(literal, UTF_8));
    }
}

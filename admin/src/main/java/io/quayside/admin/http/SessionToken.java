package io.quayside.admin.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.access.Grant;
import io.quayside.core.access.Identity;
import io.quayside.core.binary.PercentEncoding;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a bearer token. They prove nothing until {@link SessionTokens} has checked the signature.
 *
 * @param expiresAt in milliseconds since 1970
 * @param issuer the id of the process that issued the token while cut off from its cluster, or else empty. Of the
 *     nodes that are cut off, only the issuer honours the token
 * @param scopes those of a directory user, or null for a local user
 */
record SessionToken(
        UUID id,
        long expiresAt,
        String issuer,
        String user,
        @Nullable List<String> scopes,
        String signature) {
    private static final Pattern FIELDS = Pattern.compile(
            "([^:]*):(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}):(\\d{1,18})(?:\\+([^:]*))?:([^:]*):(.*)",
            Pattern.DOTALL);

    /** @param text a token, already decoded from base64 */
    static Optional<SessionToken> parse(String text) {
        Matcher fields = FIELDS.matcher(text);
        return fields.matches()
                ? Optional.of(new SessionToken(
                        UUID.fromString(fields.group(2)),
                        Long.parseLong(fields.group(3)),
                        fields.group(5),
                        fields.group(6),
                        fields.group(4) == null ? null : readScopes(fields.group(4)),
                        fields.group(1)))
                : Optional.empty();
    }

    /** The signed text: every field except the signature. */
    String claims() {
        String granted = scopes == null ? "" : "+" + PercentEncoding.encode(String.join(" ", scopes));
        return id + ":" + expiresAt + granted + ":" + issuer + ":" + user;
    }

    private static List<String> readScopes(String encoded) {
        return List.of(PercentEncoding.decodeTyped(encoded).split(" ", -1));
    }

    Identity identity() {
        return new Identity(user, scopes == null ? null : new Grant(Grant.Source.DIRECTORY, scopes, expiresAt));
    }

    SessionToken withSignature(String made) {
        return new SessionToken(id, expiresAt, issuer, user, scopes, made);
    }

    String toBase64() {
        return Base64.getEncoder().encodeToString((signature + ":" + claims()).getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return claims();
    }
}

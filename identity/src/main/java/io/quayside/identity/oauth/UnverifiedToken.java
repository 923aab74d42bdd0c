package io.quayside.identity.oauth;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.quayside.core.access.LoginRefusedException;
import java.text.ParseException;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** A JWT that has been parsed. Its claims prove nothing until an {@link OidcIssuer} has verified it. */
record UnverifiedToken(SignedJWT jwt, JWTClaimsSet claims) {
    private static final int MAX_CHARACTERS = 32 << 10;

    /** Three parts in base64, of which the first starts a JSON object. */
    private static final Pattern FORM = Pattern.compile("\\s*+e[wy][\\w-]{10,}+\\.[\\w-]++\\.[\\w-]*+\\s*+");

    private static final Pattern QUOTABLE = Pattern.compile("\\p{Graph}{1,200}");

    static boolean hasFormOfToken(String secret) {
        return FORM.matcher(secret).matches();
    }

    /** A token that was read from a file often ends with a line break. */
    static CompletableFuture<UnverifiedToken> parse(String token) {
        if (token.length() > MAX_CHARACTERS) {
            return malformed("the token is longer than " + MAX_CHARACTERS + " characters");
        }
        try {
            SignedJWT jwt = SignedJWT.parse(token.strip());
            return CompletableFuture.completedFuture(new UnverifiedToken(jwt, jwt.getJWTClaimsSet()));
        } catch (ParseException | RuntimeException e) {
            // Nimbus throws unchecked exceptions too for some malformed headers.
            return malformed("the token is not a signed JWT");
        }
    }

    private static CompletableFuture<UnverifiedToken> malformed(String why) {
        return CompletableFuture.failedFuture(
                new LoginRefusedException(LoginRefusedException.Kind.INVALID_TOKEN, "", why));
    }

    String issuer() {
        return IssuerSettings.canonical(requireNonNullElse(claims.getIssuer(), ""));
    }

    /** The issuer, for an error message. Anyone can write the claim, so only a short and printable one is quoted. */
    String issuerForMessage() {
        return QUOTABLE.matcher(issuer()).matches() ? issuer() : "unreadable";
    }

    String subject() {
        return requireNonNullElse(claims.getSubject(), "");
    }

    LoginRefusedException invalid(String why) {
        return new LoginRefusedException(LoginRefusedException.Kind.INVALID_TOKEN, subject(), why);
    }
}

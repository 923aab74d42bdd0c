package io.quayside.identity.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jwt.JWTClaimsSet;
import io.quayside.core.access.Grant;
import io.quayside.core.access.Identity;
import io.quayside.core.access.IdentityProviders;
import io.quayside.mapping.json.Json;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns an access token for this server into a user and their scopes. */
public record AccessTokens(OidcIssuer issuer, OAuthSettings settings) implements IdentityProviders.Tokens {
    private static final int MAX_SCOPES = 2048;
    private static final int MAX_NAME_BYTES = 255;

    @Override
    public boolean isToken(String secret) {
        return UnverifiedToken.hasFormOfToken(secret);
    }

    @Override
    public CompletableFuture<Identity> verify(String token) {
        return UnverifiedToken.parse(token)
                .thenCompose(parsed -> issuer.verify(parsed).thenApply(claims -> identity(parsed, claims)));
    }

    @SuppressWarnings("JavaUtilDate") // Nimbus gives times as dates.
    private Identity identity(UnverifiedToken token, JWTClaimsSet claims) {
        // RabbitMQ also takes several audiences in one string.
        if (claims.getAudience().stream()
                .filter(Objects::nonNull)
                .flatMap(Pattern.compile(" ")::splitAsStream)
                .noneMatch(settings.audience()::equals)) {
            throw token.invalid(
                    "the token's audience is " + claims.getAudience() + ", not '" + settings.audience() + "'");
        }
        JsonNode json = Json.MAPPER.valueToTree(claims.toJSONObject());
        String user = Stream.concat(settings.userClaims().stream(), Stream.of("sub", "client_id"))
                .map(claim -> json.path(claim).textValue())
                .filter(name -> name != null && !name.isEmpty())
                .findFirst()
                .orElseThrow(() -> token.invalid("the token has neither sub nor client_id"));
        List<String> scopes =
                new TokenScopes(settings).of(json).limit(MAX_SCOPES + 1).toList();
        if (scopes.size() > MAX_SCOPES) {
            throw token.invalid("the token has more than " + MAX_SCOPES + " scopes");
        } else if (user.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            throw token.invalid("the token's user name is longer than " + MAX_NAME_BYTES + " bytes");
        }
        return new Identity(
                user,
                new Grant(Grant.Source.TOKEN, scopes, claims.getExpirationTime().getTime()));
    }
}

package io.quayside.identity.oauth;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How access tokens are checked and read.
 *
 * @param audience RabbitMQ's resource server id
 * @param scopeClaims paths such as {@code realm_access.roles}, at which a token has more scopes
 * @param scopeAliases by a scope or a role in a token, the scopes that it stands for, without the prefix
 * @param userClaims the claims to try for the user's name, before {@code sub} and {@code client_id}
 * @param resourceType the type of the rich authorization requests to read, or null to read none
 * @param console null if the console offers no single sign-on
 */
public record OAuthSettings(
        IssuerSettings issuer,
        String audience,
        String scopePrefix,
        List<String> scopeClaims,
        Map<String, List<String>> scopeAliases,
        List<String> userClaims,
        @Nullable String resourceType,
        @Nullable ConsoleClient console) {

    /**
     * The console, as it is registered at the issuer.
     *
     * @param secret null for a public client
     * @param scopes separated by spaces
     */
    public record ConsoleClient(String id, @Nullable String secret, String scopes) {
        @Override
        public String toString() {
            return id;
        }
    }
}

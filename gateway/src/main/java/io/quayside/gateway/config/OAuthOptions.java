package io.quayside.gateway.config;

import static java.util.Objects.requireNonNullElse;

import io.quayside.identity.oauth.IssuerSettings;
import io.quayside.identity.oauth.OAuthSettings;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} that concern OAuth 2. */
final class OAuthOptions {
    private static final String NO_PREFIX = "none";

    @Option(
            names = "--oauth-issuer",
            paramLabel = "URL",
            converter = OptionConverters.HttpUrl.class,
            description = "The OpenID Connect issuer whose access tokens log in.")
    private @Nullable URI issuer;

    @Option(
            names = "--oauth-audience",
            paramLabel = "NAME",
            description = "What a token's aud must include: RabbitMQ's resource_server_id.")
    private @Nullable String audience;

    @Option(
            names = "--oauth-ca-file",
            paramLabel = "FILE",
            description = "Whom to trust for the issuer's https, as PEM. Default: the JVM's list")
    private @Nullable Path caFile;

    @Option(
            names = "--oauth-scope-prefix",
            paramLabel = "TEXT",
            description = "What starts each scope, or 'none'. Default: the audience and a dot")
    private @Nullable String scopePrefix;

    @Option(
            names = "--oauth-scope-claims",
            paramLabel = "CLAIM",
            split = OptionConverters.COMMA,
            splitSynopsisLabel = ",",
            description = "More claims that hold scopes or roles, such as realm_access.roles.")
    private List<String> scopeClaims = new ArrayList<>();

    @Option(
            names = "--oauth-scope-aliases",
            paramLabel = "NAME=SCOPES",
            split = OptionConverters.COMMA,
            splitSynopsisLabel = ",",
            converter = ScopeMapping.Converter.class,
            description = "The scopes that a role stands for, such as 'ops=tag:monitoring read:*/*'.")
    private List<ScopeMapping> scopeAliases = new ArrayList<>();

    @Option(
            names = "--oauth-user-claims",
            paramLabel = "CLAIM",
            split = OptionConverters.COMMA,
            splitSynopsisLabel = ",",
            description = "The claims to try for the user's name, before sub and client_id.")
    private List<String> userClaims = new ArrayList<>();

    @Option(
            names = "--oauth-resource-type",
            paramLabel = "NAME",
            description = "Read a token's authorization_details of this type.")
    private @Nullable String resourceType;

    @Option(
            names = "--oauth-client-id",
            paramLabel = "ID",
            description = "The console's id at the issuer. Turns on its single sign-on.")
    private @Nullable String clientId;

    @Option(
            names = "--oauth-client-secret",
            paramLabel = "TEXT",
            description = "Only if the issuer demands one. Best given as QUAYSIDE_OAUTH_CLIENT_SECRET.")
    private @Nullable String clientSecret;

    @Option(
            names = "--oauth-client-scopes",
            paramLabel = "TEXT",
            description = "What the console asks for. Default: 'openid profile'")
    private @Nullable String clientScopes;

    /** @throws IllegalArgumentException if the options cannot be obeyed */
    @Nullable
    OAuthSettings settings() {
        if (issuer == null) {
            if (Stream.of(audience, caFile, scopePrefix, resourceType, clientId, clientSecret, clientScopes)
                            .anyMatch(Objects::nonNull)
                    || !Stream.of(scopeClaims, scopeAliases, userClaims).allMatch(List::isEmpty)) {
                throw new IllegalArgumentException("the other options for OAuth need --oauth-issuer");
            }
            return null;
        } else if (audience == null || audience.isBlank()) {
            throw new IllegalArgumentException(
                    "--oauth-issuer needs --oauth-audience, or any token of the issuer would log in");
        }
        String prefix = NO_PREFIX.equals(scopePrefix) ? "" : requireNonNullElse(scopePrefix, audience + ".");
        return new OAuthSettings(
                new IssuerSettings(issuer, IdentityOptions.trust(caFile)),
                audience,
                prefix,
                List.copyOf(scopeClaims),
                ScopeMapping.byName("--oauth-scope-aliases", scopeAliases, prefix, claim -> true),
                List.copyOf(userClaims),
                resourceType,
                console());
    }

    private OAuthSettings.@Nullable ConsoleClient console() {
        if (clientId != null) {
            return new OAuthSettings.ConsoleClient(
                    clientId, clientSecret, requireNonNullElse(clientScopes, "openid profile"));
        } else if (clientSecret != null || clientScopes != null) {
            throw new IllegalArgumentException(
                    "--oauth-client-secret and --oauth-client-scopes need --oauth-client-id");
        }
        return null;
    }
}

package io.quayside.identity;

import io.quayside.core.access.IdentityProviders;
import io.quayside.identity.ldap.LdapDirectory;
import io.quayside.identity.ldap.LdapSettings;
import io.quayside.identity.oauth.AccessTokens;
import io.quayside.identity.oauth.CodeFlow;
import io.quayside.identity.oauth.IssuerSettings;
import io.quayside.identity.oauth.OAuthSettings;
import io.quayside.identity.oauth.OidcIssuer;
import io.quayside.identity.oauth.WebIdentityTokens;
import io.quayside.identity.provider.ProviderHealth;
import java.io.IOException;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server's running identity providers. Starting them waits for none, so a provider that is down stops no start. */
public final class IdentityServices implements AutoCloseable {
    private final Map<String, OidcIssuer> issuers = new LinkedHashMap<>();
    private final @Nullable AccessTokens accessTokens;

    /** A method reference to this class would load UnboundID, which an embedded server need not have. */
    private final @Nullable LdapDirectory directory;

    public IdentityServices(IdentitySettings settings, InstantSource clock) throws IOException {
        LdapSettings ldap = settings.ldap();
        OAuthSettings oauth = settings.oauth();
        directory = ldap == null ? null : new LdapDirectory(ldap, clock);
        accessTokens = oauth == null ? null : new AccessTokens(start(oauth.issuer(), clock), oauth);
        settings.webIdentityIssuers().forEach(issuer -> start(issuer, clock));
    }

    private OidcIssuer start(IssuerSettings issuer, InstantSource clock) {
        return issuers.computeIfAbsent(issuer.name(), name -> new OidcIssuer(issuer, clock));
    }

    public IdentityProviders providers() {
        return new IdentityProviders(accessTokens, directory);
    }

    /** Empty if the server takes no access tokens. */
    public Optional<OAuthSettings> oauth() {
        return Optional.ofNullable(accessTokens).map(AccessTokens::settings);
    }

    /** Empty if the console offers no single sign-on. */
    public Optional<CodeFlow> codeFlow() {
        return Optional.ofNullable(accessTokens)
                .flatMap(tokens -> Optional.ofNullable(tokens.settings().console())
                        .map(client -> new CodeFlow(
                                tokens.issuer(), client, tokens.settings().audience())));
    }

    public WebIdentityTokens webIdentities() {
        return new WebIdentityTokens(List.copyOf(issuers.values()));
    }

    public List<ProviderHealth.Report> health() {
        return Stream.concat(
                        issuers.values().stream().map(OidcIssuer::health),
                        Stream.ofNullable(directory == null ? null : directory.health()))
                .toList();
    }

    @Override
    public void close() {
        issuers.values().forEach(OidcIssuer::close);
        if (directory != null) {
            directory.close();
        }
    }
}

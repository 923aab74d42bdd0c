package io.quayside.gateway.config;

import io.quayside.bridge.tls.PemFile;
import io.quayside.identity.IdentitySettings;
import io.quayside.identity.oauth.IssuerSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code serve} that name identity providers. */
final class IdentityOptions {
    @Mixin
    private final OAuthOptions oauth = new OAuthOptions();

    @Mixin
    private final LdapOptions ldap = new LdapOptions();

    @Option(
            names = "--web-identity-issuers",
            paramLabel = "URL",
            split = OptionConverters.COMMA,
            splitSynopsisLabel = ",",
            converter = OptionConverters.HttpUrl.class,
            description = "More issuers whose tokens may assume roles, such as a Kubernetes cluster's.")
    private List<URI> webIdentityIssuers = new ArrayList<>();

    @Option(
            names = "--web-identity-ca-file",
            paramLabel = "FILE",
            description = "Whom to trust for their https, as PEM. Default: the JVM's list")
    private @Nullable Path webIdentityCaFile;

    /** @throws IllegalArgumentException if the options cannot be obeyed */
    IdentitySettings settings(boolean acceptsAnyCredentials) {
        if (webIdentityCaFile != null && webIdentityIssuers.isEmpty()) {
            throw new IllegalArgumentException("--web-identity-ca-file needs --web-identity-issuers");
        }
        IdentitySettings settings = new IdentitySettings(
                oauth.settings(),
                ldap.settings(),
                webIdentityIssuers.stream()
                        .map(url -> new IssuerSettings(url, trust(webIdentityCaFile)))
                        .toList());
        if (acceptsAnyCredentials && !settings.equals(IdentitySettings.NONE)) {
            throw new IllegalArgumentException(
                    "--accept-any-credentials checks nothing, so it cannot go with an issuer or a directory");
        }
        return settings;
    }

    static SSLContext trust(@Nullable Path caFile) {
        try {
            return caFile == null
                    ? SSLContext.getDefault()
                    : PemFile.read(caFile).trusted();
        } catch (IOException | NoSuchAlgorithmException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }
}

package io.quayside.identity.oauth;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Verifies the tokens with which workloads assume roles, such as those of Kubernetes service accounts. */
public final class WebIdentityTokens {
    public static final WebIdentityTokens NONE = new WebIdentityTokens(List.of());

    private final Map<String, OidcIssuer> issuers;

    /** Who a verified token says that its holder is. */
    public record Holder(String issuer, List<String> audiences, String subject) {}

    public WebIdentityTokens(List<OidcIssuer> issuers) {
        this.issuers = issuers.stream().collect(Collectors.toMap(OidcIssuer::name, issuer -> issuer));
    }

    public boolean hasIssuer(String name) {
        return issuers.containsKey(name);
    }

    /** Only an issuer that the server's options name is ever called. The future fails with a {@link LoginRefusedException}. */
    public CompletableFuture<Holder> verify(String token) {
        return UnverifiedToken.parse(token).thenCompose(parsed -> {
            OidcIssuer issuer = issuers.get(parsed.issuer());
            if (issuer == null) {
                throw parsed.invalid("the token's issuer is not among the server's --web-identity-issuers");
            } else if (parsed.subject().isEmpty()) {
                throw parsed.invalid("the token has no subject");
            }
            return issuer.verify(parsed)
                    .thenApply(claims -> new Holder(issuer.name(), claims.getAudience(), parsed.subject()));
        });
    }
}

package io.quayside.identity.oauth;

import io.quayside.core.access.Role;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Verifies the tokens with which workloads assume roles, such as those of Kubernetes service accounts. */
public final class WebIdentityTokens {
    public static final WebIdentityTokens NONE = new WebIdentityTokens(List.of());

    private final Map<String, OidcIssuer> issuers;

    public WebIdentityTokens(List<OidcIssuer> issuers) {
        this.issuers = issuers.stream().collect(Collectors.toMap(OidcIssuer::name, issuer -> issuer));
    }

    public boolean hasIssuer(String name) {
        return issuers.containsKey(name);
    }

    /** Gives the token's holder once for each of its audiences. Only an issuer that the server's options name is ever called. The future fails with a {@link LoginRefusedException}. */
    public CompletableFuture<List<Role.WebIdentity>> verify(String token) {
        return UnverifiedToken.parse(token).thenCompose(parsed -> {
            OidcIssuer issuer = issuers.get(parsed.issuer());
            if (issuer == null) {
                throw parsed.invalid("the token's issuer is " + parsed.issuerForMessage()
                        + ", which is not among the server's --web-identity-issuers");
            } else if (parsed.subject().isEmpty()
                    || parsed.claims().getAudience().stream().allMatch(Objects::isNull)) {
                throw parsed.invalid("the token needs a subject and an audience");
            }
            return issuer.verify(parsed)
                    .thenApply(claims -> claims.getAudience().stream()
                            .filter(Objects::nonNull)
                            .map(audience -> new Role.WebIdentity(issuer.name(), audience, parsed.subject()))
                            .toList());
        });
    }
}

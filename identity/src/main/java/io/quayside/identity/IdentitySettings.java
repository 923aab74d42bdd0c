package io.quayside.identity;

import io.quayside.identity.ldap.LdapSettings;
import io.quayside.identity.oauth.IssuerSettings;
import io.quayside.identity.oauth.OAuthSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** @param webIdentityIssuers those whose tokens may assume roles, besides the issuer of {@code oauth} */
public record IdentitySettings(
        @Nullable OAuthSettings oauth, @Nullable LdapSettings ldap, List<IssuerSettings> webIdentityIssuers) {
    public static final IdentitySettings NONE = new IdentitySettings(null, null, List.of());
}

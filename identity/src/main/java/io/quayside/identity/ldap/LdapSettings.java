package io.quayside.identity.ldap;

import java.net.URI;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How users are looked up in a directory.
 *
 * @param servers tried in turn. An {@code ldap} URL is secured by StartTLS
 * @param trust decides which certificates the servers may show
 * @param searcher null to search anonymously
 * @param base the entry under which all users and groups are
 * @param userAttribute holds a user's name
 * @param groupBase the entry directly under which the groups of {@code groupScopes} are
 * @param groupScopes by a group's common name, the scopes of its members
 */
public record LdapSettings(
        List<URI> servers,
        SSLContext trust,
        @Nullable ServiceAccount searcher,
        String base,
        String userAttribute,
        String groupBase,
        Map<String, List<String>> groupScopes) {

    public record ServiceAccount(String dn, String password) {
        @Override
        public String toString() {
            return dn;
        }
    }
}

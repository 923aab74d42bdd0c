package io.quayside.gateway.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.quayside.identity.ldap.LdapSettings;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} that concern LDAP. */
final class LdapOptions {
    @Option(
            names = "--ldap-url",
            paramLabel = "URL",
            split = OptionConverters.COMMA,
            splitSynopsisLabel = ",",
            converter = OptionConverters.LdapUrl.class,
            description = "The directory's servers, tried in turn. An ldap:// one must offer StartTLS.")
    private List<URI> servers = new ArrayList<>();

    @Option(
            names = "--ldap-ca-file",
            paramLabel = "FILE",
            description = "Whom to trust for their TLS, as PEM. Default: the JVM's list")
    private @Nullable Path caFile;

    @Option(
            names = "--ldap-base",
            paramLabel = "DN",
            description = "Where users and groups are searched, such as dc=example,dc=com.")
    private @Nullable String base;

    @Option(
            names = "--ldap-bind-dn",
            paramLabel = "DN",
            description = "The account that searches. Default: an anonymous search")
    private @Nullable String bindDn;

    @Option(
            names = "--ldap-bind-password",
            paramLabel = "TEXT",
            description = "Its password. Best given as QUAYSIDE_LDAP_BIND_PASSWORD.")
    private @Nullable String bindPassword;

    @Option(
            names = "--ldap-user-attribute",
            paramLabel = "NAME",
            description = "Holds a user's name: sAMAccountName in Active Directory. Default: uid")
    private @Nullable String userAttribute;

    @Option(
            names = "--ldap-group-base",
            paramLabel = "DN",
            description = "The entry directly above the groups of --ldap-groups.")
    private @Nullable String groupBase;

    @Option(
            names = "--ldap-groups",
            paramLabel = "NAME=SCOPES",
            split = OptionConverters.COMMA,
            splitSynopsisLabel = ",",
            converter = ScopeMapping.Converter.class,
            description = "The scopes of a group's members, such as 'ops=tag:monitoring read:*/*'.")
    private List<ScopeMapping> groups = new ArrayList<>();

    /** @throws IllegalArgumentException if the options cannot be obeyed */
    @Nullable
    LdapSettings settings() {
        if (servers.isEmpty()) {
            if (!groups.isEmpty()
                    || Stream.of(caFile, base, bindDn, bindPassword, userAttribute, groupBase)
                            .anyMatch(Objects::nonNull)) {
                throw new IllegalArgumentException("the other options for LDAP need --ldap-url");
            }
            return null;
        } else if (base == null || groupBase == null || groups.isEmpty()) {
            throw new IllegalArgumentException("--ldap-url needs --ldap-base, --ldap-group-base and --ldap-groups");
        } else if ((bindDn == null) != (bindPassword == null)) {
            throw new IllegalArgumentException("--ldap-bind-dn and --ldap-bind-password go together");
        }
        return new LdapSettings(
                List.copyOf(servers),
                IdentityOptions.trust(caFile),
                bindDn == null ? null : new LdapSettings.ServiceAccount(bindDn, requireNonNull(bindPassword)),
                base,
                requireNonNullElse(userAttribute, "uid"),
                groupBase,
                ScopeMapping.byName("--ldap-groups", groups, "", "username"::equals));
    }
}

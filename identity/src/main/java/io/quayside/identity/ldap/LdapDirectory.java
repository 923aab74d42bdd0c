package io.quayside.identity.ldap;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.RDN;
import io.quayside.core.access.Grant;
import io.quayside.core.access.Identity;
import io.quayside.core.access.IdentityProviders;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.core.access.Scopes;
import io.quayside.identity.provider.ProviderHealth;
import io.quayside.identity.provider.ProviderWorkers;
import java.io.IOException;
import java.net.URI;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Logs users in against a directory, and gives them the scopes of their groups. Thread-safe. */
public final class LdapDirectory implements IdentityProviders.Directory, AutoCloseable {
    private static final int CONCURRENT_LOGINS = 8;
    private static final int MAX_NAME_BYTES = 255;

    private final LdapSettings settings;
    private final LdapServers servers;
    private final RecentLogins recent;
    private final ProviderHealth health;
    private final Map<DN, List<String>> scopesByGroup = new LinkedHashMap<>();
    private final ProviderWorkers workers = new ProviderWorkers("directory", CONCURRENT_LOGINS);

    /** Connects to nothing until the first login. */
    public LdapDirectory(LdapSettings settings, InstantSource clock) throws IOException {
        this.settings = settings;
        this.servers = new LdapServers(settings.servers(), settings.trust());
        this.recent = new RecentLogins(clock);
        this.health = new ProviderHealth(
                "directory", settings.servers().stream().map(URI::toString).collect(Collectors.joining(",")));
        DN groupBase = parseDn(settings.groupBase());
        if (!groupBase.isDescendantOf(parseDn(settings.base()), /* allowEquals= */ true)) {
            throw new IOException("the groups' base, " + groupBase + ", is not under " + settings.base());
        }
        settings.groupScopes()
                .forEach((name, scopes) -> scopesByGroup.merge(
                        new DN(new RDN("cn", name), groupBase),
                        scopes,
                        (some, more) ->
                                Stream.concat(some.stream(), more.stream()).toList()));
    }

    private static DN parseDn(String text) throws IOException {
        try {
            return new DN(text);
        } catch (LDAPException e) {
            throw new IOException("'" + text + "' is not a distinguished name like dc=example,dc=com", e);
        }
    }

    public ProviderHealth.Report health() {
        return health.report();
    }

    @Override
    public CompletableFuture<Identity> verify(String name, String password) {
        // LDAP takes a login with an empty password for an anonymous one, and reports success.
        if (name.isEmpty() || password.isEmpty() || name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            return CompletableFuture.failedFuture(
                    LdapLookup.wrongCredentials(name, "the name or the password cannot be a directory user's"));
        }
        return recent.get(name, password, () -> workers.submit(name, () -> lookUp(name, password)));
    }

    private Identity lookUp(String name, String password) {
        try {
            LdapLookup.DirectoryUser user =
                    servers.ask(connection -> new LdapLookup(connection, settings).authenticate(name, password));
            health.recordSuccess();
            return new Identity(user.name(), new Grant(Grant.Source.DIRECTORY, scopesOf(user), Grant.NEVER));
        } catch (LoginRefusedException refusal) {
            health.recordSuccess();
            throw refusal;
        } catch (IOException e) {
            health.recordFailure(String.valueOf(e.getMessage()));
            throw ProviderWorkers.unavailable(name, "the directory cannot be used: " + e.getMessage());
        }
    }

    private List<String> scopesOf(LdapLookup.DirectoryUser user) {
        return scopesByGroup.entrySet().stream()
                .filter(group -> user.groups().contains(group.getKey()))
                .flatMap(group -> group.getValue().stream())
                .flatMap(scope -> Scopes.expand(scope, variable -> Optional.of(user.name())).stream())
                .distinct()
                .toList();
    }

    @Override
    public void close() {
        workers.close();
    }
}

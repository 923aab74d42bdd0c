package io.quayside.core.access;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rights that a login's current grant gives. An expired grant gives none. */
final class GrantedRights implements Rights {
    private final Login login;
    private final String vhost;

    /** Saves parsing the scopes for each message. The value is immutable, so a race between threads does no harm. */
    private CachedRules cached = new CachedRules(null, List.of());

    private record CachedRules(@Nullable Grant of, List<Scopes.Rule> rules) {}

    GrantedRights(Login login, String vhost) {
        this.login = login;
        this.vhost = vhost;
    }

    @Override
    public boolean isAdministrator() {
        return login.user().isAdministrator() && !login.hasExpired();
    }

    @Override
    public boolean mayUseVhost() {
        return !rules().isEmpty();
    }

    @Override
    public Optional<String> whyNoVhost() {
        if (login.hasExpired()) {
            return Optional.of("the login has expired");
        }
        return Optional.of(
                login.isByToken()
                        ? "the token has no scope for this vhost"
                        : "no group of the user has a scope for this vhost");
    }

    @Override
    public boolean may(Access access, String name) {
        for (Scopes.Rule rule : rules()) {
            if (rule.access() == access && rule.name().matches(name)) {
                return true;
            }
        }
        return false;
    }

    /** As in RabbitMQ, a scope without a routing key allows none. */
    @Override
    public boolean mayUseTopic(Access access, String exchange, String key) {
        for (Scopes.Rule rule : rules()) {
            Wildcard keys = rule.routingKey();
            if (rule.access() == access && keys != null && rule.name().matches(exchange) && keys.matches(key)) {
                return true;
            }
        }
        return false;
    }

    @SuppressWarnings("ReferenceEquality") // A renewed grant is a new object.
    private List<Scopes.Rule> rules() {
        if (login.hasExpired()) {
            return List.of();
        }
        Grant grant = requireNonNull(login.grant());
        CachedRules last = cached;
        if (last.of() != grant) {
            last = new CachedRules(grant, Scopes.rulesIn(vhost, grant.scopes()));
            cached = last;
        }
        return last.rules();
    }

    @Override
    public boolean hasAny(Access access) {
        return rules().stream().anyMatch(rule -> rule.access() == access);
    }
}

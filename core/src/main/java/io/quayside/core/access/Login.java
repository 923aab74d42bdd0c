package io.quayside.core.access;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A client that has proved who it is. A new token may replace its grant while it is connected. Thread-safe. */
public final class Login {
    private final Authenticator authenticator;
    private volatile State state;

    private record State(User user, @Nullable Grant grant) {
        State(String name, Grant grant) {
            this(new User(name, PasswordHash.NONE, Scopes.tags(grant.scopes()), List.of()), grant);
        }
    }

    Login(Authenticator authenticator, User local) {
        this.authenticator = authenticator;
        this.state = new State(local, null);
    }

    Login(Authenticator authenticator, String name, Grant grant) {
        this.authenticator = authenticator;
        this.state = new State(name, grant);
    }

    public String name() {
        return state.user().name();
    }

    /** A local user as at the login, or else a user with the grant's tags and no password. */
    public User user() {
        return state.user();
    }

    public Identity identity() {
        return new Identity(name(), grant());
    }

    /** Null for a local user. */
    public @Nullable Grant grant() {
        return state.grant();
    }

    public boolean isLocal() {
        return grant() == null;
    }

    public boolean isByToken() {
        Grant grant = grant();
        return grant != null && grant.source() == Grant.Source.TOKEN;
    }

    public boolean hasExpired() {
        Grant grant = grant();
        return grant != null && grant.expiresAt() <= authenticator.now();
    }

    public Principal principal(String vhost) {
        return isLocal()
                ? authenticator.principal(name(), vhost)
                : new Principal(name(), vhost, new GrantedRights(this, vhost), this::identity);
    }

    /** Whether a message that this client sends may name {@code claimed} as its sender. */
    public boolean mayClaim(String claimed) {
        return isLocal() ? authenticator.mayClaim(user(), claimed) : name().equals(claimed) || user().isImpersonator();
    }

    void renew(Grant grant) {
        state = new State(name(), grant);
    }
}

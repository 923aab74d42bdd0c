package io.quayside.core.access;

import java.util.Optional;
import java.util.function.Supplier;

/** A user in a vhost. It always answers from the current rights, so a change also reaches open connections. */
public final class Principal {
    /** The server itself, which may do anything. */
    public static final Principal SERVER = local("", "", () -> Catalog.EMPTY);

    /** The server itself, acting as an end of a bridge. */
    public static final Principal BRIDGE = local("", "", () -> Catalog.EMPTY);

    private final String user;
    private final String vhost;
    private final Rights rights;
    private final Supplier<Identity> identity;

    Principal(String user, String vhost, Rights rights, Supplier<Identity> identity) {
        this.user = user;
        this.vhost = vhost;
        this.rights = rights;
        this.identity = identity;
    }

    static Principal local(String user, String vhost, Supplier<Catalog> catalog) {
        return new Principal(
                user, vhost, new CatalogRights(new Permission.Scope(user, vhost), catalog), () -> Identity.local(user));
    }

    public boolean isServer() {
        return this == SERVER || this == BRIDGE;
    }

    /** True for the server, for the user of that name, and for an administrator. */
    public boolean mayActFor(String other) {
        return isServer() || user.equals(other) || isAdministrator();
    }

    public boolean isAdministrator() {
        return rights.isAdministrator();
    }

    public String user() {
        return user;
    }

    /** What another node needs to make the same principal. */
    public Identity identity() {
        return identity.get();
    }

    /** Why the user may not use the vhost at all, if that is so. */
    public Optional<String> refusalReason() {
        return rights.mayUseVhost()
                ? Optional.empty()
                : Optional.of("access to vhost '" + vhost + "' refused for user '" + user + "'"
                        + rights.whyNoVhost().map(why -> ": " + why).orElse(""));
    }

    /** False if no name is granted at all. */
    public boolean hasAny(Access access) {
        return rights.hasAny(access);
    }

    public boolean may(Access access, String name) {
        return rights.may(access, name);
    }

    public boolean mayUseTopic(Access access, String exchange, String key) {
        return rights.mayUseTopic(access, exchange, key);
    }
}

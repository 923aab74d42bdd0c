package io.quayside.core.access;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A user in a vhost. It always answers from the current catalog, so a change also reaches open connections. */
public final class Principal {
    /** The server itself, which may do anything. */
    public static final Principal SERVER = new Principal(new Permission.Scope("", ""), () -> Catalog.EMPTY);

    /** The server itself, acting as an end of a bridge. */
    public static final Principal BRIDGE = new Principal(new Permission.Scope("", ""), () -> Catalog.EMPTY);

    private final Permission.Scope scope;
    private final Supplier<Catalog> catalog;

    /** Saves a look-up for each message. The value is immutable, so a race between threads does no harm. */
    private CachedPermission cached = new CachedPermission(Catalog.EMPTY, null);

    private record CachedPermission(Catalog in, @Nullable Permission permission) {}

    Principal(Permission.Scope scope, Supplier<Catalog> catalog) {
        this.scope = scope;
        this.catalog = catalog;
    }

    public boolean isServer() {
        return this == SERVER || this == BRIDGE;
    }

    /** True for the server, for the user of that name, and for an administrator. */
    public boolean mayActFor(String other) {
        return isServer() || user().equals(other) || isAdministrator();
    }

    public boolean isAdministrator() {
        User self = catalog.get().users().get(user());
        return self != null && self.isAdministrator();
    }

    public String user() {
        return scope.user();
    }

    /** Why the user may not use the vhost at all, if that is so. */
    public Optional<String> refusalReason() {
        return permission() != null
                ? Optional.empty()
                : Optional.of("access to vhost '" + scope.vhost() + "' refused for user '" + scope.user() + "'");
    }

    public boolean may(Access access, String name) {
        Permission permission = permission();
        return permission != null && permission.allows(access, name);
    }

    /** Every key is allowed on an exchange for which the user has no topic permission. */
    public boolean mayUseTopic(Access access, String exchange, String key) {
        Permission permission =
                catalog.get().permissions().get(new Permission.Scope(scope.user(), scope.vhost(), exchange));
        return permission == null || permission.allows(access, key);
    }

    @SuppressWarnings("ReferenceEquality") // A catalog that changes is a new object.
    private @Nullable Permission permission() {
        Catalog now = catalog.get();
        CachedPermission last = cached;
        if (last.in() != now) {
            last = new CachedPermission(now, now.permissions().get(scope));
            cached = last;
        }
        return last.permission();
    }
}

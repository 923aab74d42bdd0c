package io.quayside.core.access;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The rights of a local user, from the current catalog. */
final class CatalogRights implements Rights {
    private final Permission.Scope scope;
    private final Supplier<Catalog> catalog;

    /** Saves a look-up for each message. The value is immutable, so a race between threads does no harm. */
    private CachedPermission cached = new CachedPermission(Catalog.EMPTY, null);

    private record CachedPermission(Catalog in, @Nullable Permission permission) {}

    CatalogRights(Permission.Scope scope, Supplier<Catalog> catalog) {
        this.scope = scope;
        this.catalog = catalog;
    }

    @Override
    public boolean isAdministrator() {
        User self = catalog.get().users().get(scope.user());
        return self != null && self.isAdministrator();
    }

    @Override
    public boolean mayUseVhost() {
        return permission() != null;
    }

    @Override
    public boolean may(Access access, String name) {
        Permission permission = permission();
        return permission != null && permission.allows(access, name);
    }

    /** Every key is allowed on an exchange for which the user has no topic permission. */
    @Override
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

    @Override
    public boolean hasAny(Access access) {
        Permission permission = permission();
        return permission != null && !List.of("", "^$").contains(permission.pattern(access));
    }
}

package io.quayside.core.access;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A user in a vhost. It answers from the catalog as that is now, so a change reaches open connections too. */
public final class Principal {
    /** The server itself, which may do anything. */
    public static final Principal SERVER = new Principal(new Permission.Place("", ""), () -> Catalog.EMPTY);

    /** The same, at an end of a bridge. */
    public static final Principal BRIDGE = new Principal(new Permission.Place("", ""), () -> Catalog.EMPTY);

    private final Permission.Place place;
    private final Supplier<Catalog> catalog;

    /** Saves a look-up for each message. Immutable, so threads that race for it do no harm. */
    private Found found = new Found(Catalog.EMPTY, null);

    private record Found(Catalog in, @Nullable Permission permission) {}

    Principal(Permission.Place place, Supplier<Catalog> catalog) {
        this.place = place;
        this.catalog = catalog;
    }

    public boolean isServer() {
        return this == SERVER || this == BRIDGE;
    }

    public String user() {
        return place.user();
    }

    /** Why the user may not use the vhost at all, if that is so. */
    public Optional<String> objection() {
        return permission() != null
                ? Optional.empty()
                : Optional.of("access to vhost '" + place.vhost() + "' refused for user '" + place.user() + "'");
    }

    public boolean may(Access access, String name) {
        Permission permission = permission();
        return permission != null && permission.allows(access, name);
    }

    /** Every key is allowed on an exchange for which the user has no topic permission. */
    public boolean mayUseTopic(Access access, String exchange, String key) {
        Permission permission =
                catalog.get().permissions().get(new Permission.Place(place.user(), place.vhost(), exchange));
        return permission == null || permission.allows(access, key);
    }

    @SuppressWarnings("ReferenceEquality") // A catalog that changes is a new object.
    private @Nullable Permission permission() {
        Catalog now = catalog.get();
        Found last = found;
        if (last.in() != now) {
            last = new Found(now, now.permissions().get(place));
            found = last;
        }
        return last.permission();
    }
}

package io.quayside.core.access;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A server's roles. Immutable. */
public record Roles(SortedMap<String, Role> byName) {
    static final Roles NONE = of(Stream.empty());

    private static Roles of(Stream<Role> roles) {
        SortedMap<String, Role> byName = new TreeMap<>();
        roles.forEach(role -> byName.put(role.name(), role));
        return new Roles(Collections.unmodifiableSortedMap(byName));
    }

    public Optional<Role> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    public Stream<Role> stream() {
        return byName.values().stream();
    }

    /** Each replaces any earlier role of its name. */
    public Roles with(List<Role> more) {
        return of(Stream.concat(stream(), more.stream()));
    }

    public Roles without(Predicate<Role> which) {
        return of(stream().filter(which.negate()));
    }

    /** A later user of the same name must inherit neither a role nor a role's trust. */
    Roles withoutUsers(Set<String> users) {
        return of(stream().filter(role -> !users.contains(role.user())).map(role -> role.distrusting(users)));
    }

    /** Describes each reference to a missing user or vhost. */
    List<String> inconsistencies(Set<String> users, Set<String> vhosts) {
        List<String> found = new ArrayList<>();
        for (Role role : byName.values()) {
            Stream.concat(Stream.of(role.user()), role.trustedUsers().stream())
                    .filter(user -> !users.contains(user))
                    .forEach(user -> found.add("role '" + role.name() + "': there is no user '" + user + "'"));
            if (!vhosts.contains(role.vhost())) {
                found.add("role '" + role.name() + "': there is no vhost '" + role.vhost() + "'");
            }
        }
        return found;
    }
}

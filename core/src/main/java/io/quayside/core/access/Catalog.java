package io.quayside.core.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The vhosts, users and roles of a server, and their limits, at one moment.
 *
 * @param accounts by their vhosts' names
 */
public record Catalog(
        Map<String, Account> accounts,
        Map<String, User> users,
        Map<Permission.Scope, Permission> permissions,
        TenantLimits limits,
        Roles roles) {
    public static final String DEFAULT_VHOST = "/";
    public static final Catalog EMPTY = new Catalog(Map.of(), Map.of(), Map.of(), TenantLimits.NONE, Roles.NONE);
    private static final long ACCOUNT_IDS = 1_000_000_000_000L;

    /** A vhost and its twelve-digit account id, which is part of its queues' URLs and names its directory. */
    public record Account(String vhost, String id) {

        /** @throws IllegalArgumentException if {@code id} is not twelve digits */
        public static String checkedId(String id) {
            if (!id.matches("[0-9]{12}")) {
                throw new IllegalArgumentException("'" + id + "' is not an account id of twelve digits");
            }
            return id;
        }
    }

    public static Catalog initial() {
        return initial(accountId(0));
    }

    /** The catalog of a new server whose default vhost has this account id. */
    public static Catalog initial(String accountId) {
        return EMPTY.with(
                List.of(new Account(DEFAULT_VHOST, Account.checkedId(accountId))),
                List.of(User.guest()),
                List.of(Permission.everything(User.GUEST, DEFAULT_VHOST)));
    }

    /**
     * Creates an account for each of these vhosts that has none. The id is derived from the name, so that a queue's URL
     * is the same on every server.
     */
    public List<Account> newAccounts(List<String> vhosts) {
        Set<String> taken = accounts.values().stream().map(Account::id).collect(Collectors.toCollection(HashSet::new));
        List<Account> made = new ArrayList<>();
        for (String name : new LinkedHashSet<>(vhosts)) {
            if (!accounts.containsKey(name)) {
                long id = name.equals(DEFAULT_VHOST)
                        ? 0
                        : UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).getLeastSignificantBits();
                while (!taken.add(accountId(id))) {
                    id++;
                }
                made.add(new Account(name, accountId(id)));
            }
        }
        return made;
    }

    /**
     * A catalog that also has these vhosts. An existing vhost keeps its account id.
     *
     * @param chosenIds by vhost, the account ids that are not to be derived from the name
     */
    public Catalog withVhosts(List<String> vhosts, Map<String, String> chosenIds) {
        List<Account> chosen = vhosts.stream()
                .filter(name -> chosenIds.containsKey(name) && !accounts.containsKey(name))
                .map(name -> new Account(name, Account.checkedId(requireNonNull(chosenIds.get(name)))))
                .toList();
        // The chosen ids come first, so that no derived id can take one of them.
        Catalog withChosen = with(chosen, List.of(), List.of());
        return withChosen.with(withChosen.newAccounts(vhosts), List.of(), List.of());
    }

    /** Why the vhost cannot be given this account id, if it exists with another. */
    public Optional<String> whyKeepsOtherId(String vhost, String id) {
        return Optional.ofNullable(accounts.get(vhost))
                .filter(account -> !account.id().equals(id))
                .map(account ->
                        "vhost '" + vhost + "' has the account id " + account.id() + ", which cannot change to " + id);
    }

    /** A catalog with these additions. Each replaces any earlier item of the same name. */
    public Catalog with(List<Account> moreAccounts, List<User> moreUsers, List<Permission> morePermissions) {
        Map<String, Account> allAccounts = new LinkedHashMap<>(accounts);
        Map<String, User> allUsers = new LinkedHashMap<>(users);
        Map<Permission.Scope, Permission> allPermissions = new LinkedHashMap<>(permissions);
        moreAccounts.forEach(account -> allAccounts.put(account.vhost(), account));
        moreUsers.forEach(user -> allUsers.merge(user.name(), user, (earlier, later) -> later.replacing(earlier)));
        morePermissions.forEach(permission -> allPermissions.put(permission.scope(), permission));
        return new Catalog(
                Collections.unmodifiableMap(allAccounts),
                Collections.unmodifiableMap(allUsers),
                Collections.unmodifiableMap(allPermissions),
                limits,
                roles);
    }

    /** A catalog with exactly this user. Unlike {@link #with}, it keeps none of the user's earlier access keys. */
    public Catalog withUser(User user) {
        Map<String, User> all = new LinkedHashMap<>(users);
        all.put(user.name(), user);
        return new Catalog(accounts, Collections.unmodifiableMap(all), permissions, limits, roles);
    }

    public Catalog withLimits(List<TenantLimits.Setting> settings) {
        return new Catalog(accounts, users, permissions, limits.with(settings), roles);
    }

    public Catalog withRoles(Roles all) {
        return new Catalog(accounts, users, permissions, limits, all);
    }

    public Catalog withoutUsers(Set<String> names) {
        return new Catalog(
                        accounts,
                        without(users, names::contains),
                        permissions,
                        limits.without(TenantLimit.Scope.USER, names),
                        roles.withoutUsers(names))
                .withoutPermissions(scope -> names.contains(scope.user()));
    }

    public Catalog withoutPermissions(Predicate<Permission.Scope> which) {
        return new Catalog(accounts, users, without(permissions, which), limits, roles);
    }

    /** Also removes the vhost's permissions, limits, roles and access keys. */
    public Catalog withoutVhost(String name) {
        Catalog rest = new Catalog(
                without(accounts, name::equals),
                users,
                without(permissions, scope -> scope.vhost().equals(name)),
                limits.without(TenantLimit.Scope.VHOST, Set.of(name)),
                roles.without(role -> role.vhost().equals(name)));
        for (User user : users.values()) {
            if (user.keys().stream().anyMatch(key -> key.vhost().equals(name))) {
                rest = rest.withUser(user.withoutKeys(key -> key.vhost().equals(name)));
            }
        }
        return rest;
    }

    private static <K, V> Map<K, V> without(Map<K, V> map, Predicate<K> which) {
        Map<K, V> rest = new LinkedHashMap<>(map);
        rest.keySet().removeIf(which);
        return Collections.unmodifiableMap(rest);
    }

    /** Describes each reference to a missing user or vhost, and each account id or access key that has two owners. */
    public List<String> inconsistencies() {
        List<String> found = new ArrayList<>();
        Map<String, String> vhostsById = new HashMap<>();
        for (Account account : accounts.values()) {
            String owner = vhostsById.putIfAbsent(account.id(), account.vhost());
            if (owner != null) {
                found.add("vhost '" + account.vhost() + "' cannot have the account id " + account.id()
                        + ", which belongs to vhost '" + owner + "'");
            }
        }
        for (Permission.Scope scope : permissions.keySet()) {
            String described = "the permissions of user '" + scope.user() + "' in vhost '" + scope.vhost() + "': ";
            if (!users.containsKey(scope.user())) {
                found.add(described + "there is no such user");
            } else if (!accounts.containsKey(scope.vhost())) {
                found.add(described + "there is no such vhost");
            }
        }
        // A user with limits may be missing, as one who logs in by token or by the directory is.
        limits.tenants(TenantLimit.Scope.VHOST).stream()
                .filter(vhost -> !accounts.containsKey(vhost))
                .forEach(vhost -> found.add("the limits of vhost '" + vhost + "': there is no such vhost"));
        found.addAll(roles.inconsistencies(users.keySet(), accounts.keySet()));
        Set<String> keyIds = new HashSet<>();
        users.values().stream().flatMap(user -> user.keys().stream()).forEach(key -> {
            if (!keyIds.add(key.id())) {
                found.add("access key '" + key.id() + "' is given twice");
            } else if (!accounts.containsKey(key.vhost())) {
                found.add("access key '" + key.id() + "': there is no vhost '" + key.vhost() + "'");
            }
        });
        return found;
    }

    private static String accountId(long number) {
        return String.format(Locale.ROOT, "%012d", Math.floorMod(number, ACCOUNT_IDS));
    }
}

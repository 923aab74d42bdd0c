package io.quayside.admin.definitions;

import io.quayside.core.access.Access;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.PasswordHash;
import io.quayside.core.access.Permission;
import io.quayside.core.access.Role;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import io.quayside.core.access.User;
import io.quayside.mapping.json.JsonFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Reads the users, roles, permissions and limits of a definitions file. */
public final class AccessJson {
    private static final Map<String, String> ALGORITHMS = Map.of(
            "rabbit_password_hashing_sha256",
            "SHA-256",
            "rabbit_password_hashing_sha512",
            "SHA-512",
            "rabbit_password_hashing_md5",
            "MD5",
            "quayside_password_hashing_pbkdf2",
            PasswordHash.SLOW);

    final List<User> users = new ArrayList<>();
    final List<Permission> permissions = new ArrayList<>();
    final List<TenantLimits.Setting> limits = new ArrayList<>();
    final List<Role> roles = new ArrayList<>();
    private final ImportProblems problems;

    AccessJson(ImportProblems problems) {
        this.problems = problems;
    }

    void user(JsonFields user) {
        String name = user.name("name");
        List<User.AccessKey> keys =
                user.objects("access_keys").stream().map(this::accessKey).toList();
        limitsOfUser(user);
        User read = new User(name, password(name, user), user.words("tags"), keys);
        problems.requireFirst(user, "user '" + name + "'");
        users.add(read);
    }

    void limitsOfUser(JsonFields user) {
        limits.addAll(LimitsJson.readAll(TenantLimit.Scope.USER, user.name("name"), user, LimitsJson.NAME));
    }

    private User.AccessKey accessKey(JsonFields json) {
        User.AccessKey key = new User.AccessKey(
                json.name("id"), json.name("secret"), json.optionalText("vhost").orElse(Catalog.DEFAULT_VHOST));
        problems.leaveOutUnread(json);
        return key;
    }

    /** The password in a request that changes a user. Empty if the request gives none. */
    public static Optional<PasswordHash> passwordOfRequest(String name, JsonFields user) {
        ImportProblems problems = new ImportProblems();
        Optional<PasswordHash> password = user.has("password") || user.has("password_hash")
                ? Optional.of(new AccessJson(problems).password(name, user))
                : Optional.empty();
        problems.refuseWhatIsLeftOut();
        return password;
    }

    static String schemeOf(PasswordHash password) {
        return ALGORITHMS.entrySet().stream()
                .filter(scheme -> scheme.getValue().equals(password.algorithm()))
                .findFirst()
                .orElseThrow()
                .getKey();
    }

    private PasswordHash password(String name, JsonFields user) {
        String scheme = user.optionalText("hashing_algorithm").orElse("rabbit_password_hashing_sha256");
        Optional<String> plain = user.optionalText("password");
        Optional<String> hash = user.optionalText("password_hash");
        if (user.hasContent("password") && user.hasContent("password_hash")) {
            throw user.invalid("user '" + name + "' has both 'password' and 'password_hash': take one out");
        } else if (plain.isPresent() && (hash.isEmpty() || user.hasContent("password"))) {
            return PasswordHash.of(plain.get());
        }
        String algorithm = ALGORITHMS.get(scheme);
        if (algorithm == null) {
            problems.leaveOut("the password of user '" + name + "'", "the algorithm '" + scheme + "' is not supported");
            return PasswordHash.NONE;
        }
        try {
            return new PasswordHash(algorithm, hash.orElse(""));
        } catch (IllegalArgumentException e) {
            throw user.invalid(
                    "the 'password_hash' of user '" + name + "' is not a salted " + algorithm + " hash in base64");
        }
    }

    void role(JsonFields json) {
        Role role = RoleJson.read(json.name("name"), json);
        problems.requireFirst(json, "role '" + role.name() + "'");
        roles.add(role);
    }

    void permission(JsonFields permission) {
        add(permission, "");
    }

    void topicPermission(JsonFields permission) {
        add(permission, permission.name("exchange"));
    }

    private void add(JsonFields permission, String exchange) {
        Permission.Scope scope = new Permission.Scope(permission.name("user"), permission.name("vhost"), exchange);

        problems.requireFirst(
                permission,
                "the permission of user '" + scope.user() + "' in vhost '" + scope.vhost() + "'"
                        + (exchange.isEmpty() ? "" : " on '" + exchange + "'"));
        permissions.add(permission(scope, permission));
    }

    static List<Access> kindsAt(Permission.Scope scope) {
        return scope.topicExchange().isEmpty() ? List.of(Access.values()) : List.of(Access.WRITE, Access.READ);
    }

    public static Permission permission(Permission.Scope scope, JsonFields permission) {
        try {
            return new Permission(
                    scope,
                    kindsAt(scope).stream()
                            .collect(Collectors.toMap(kind -> kind, kind -> permission.text(kind.label()))));
        } catch (IllegalArgumentException e) {
            throw permission.invalid(String.valueOf(e.getMessage()));
        }
    }
}

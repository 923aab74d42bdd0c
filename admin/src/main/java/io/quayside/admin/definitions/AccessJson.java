package io.quayside.admin.definitions;

import io.quayside.core.access.Access;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.PasswordHash;
import io.quayside.core.access.Permission;
import io.quayside.core.access.User;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the users and permissions of a definitions file. */
final class AccessJson {
    private static final Map<String, String> ALGORITHMS = Map.of(
            "rabbit_password_hashing_sha256", "SHA-256",
            "rabbit_password_hashing_sha512", "SHA-512",
            "rabbit_password_hashing_md5", "MD5");

    final List<User> users = new ArrayList<>();
    final List<Permission> permissions = new ArrayList<>();
    private final Findings findings;

    AccessJson(Findings findings) {
        this.findings = findings;
    }

    void user(Fields user) {
        String name = user.name("name");
        List<User.AccessKey> keys = user.objects("access_keys").stream()
                .map(key -> new User.AccessKey(
                        key.name("id"),
                        key.name("secret"),
                        key.optionalText("vhost").orElse(Catalog.DEFAULT_VHOST)))
                .toList();
        if (user.hasContent("limits")) {
            findings.leaveOut("the limits of user '" + name + "'", "they are not supported");
        }
        User read = new User(name, password(name, user), user.words("tags"), keys);
        findings.requireFirst(user, "user '" + name + "'");
        users.add(read);
    }

    private PasswordHash password(String name, Fields user) {
        String scheme = user.optionalText("hashing_algorithm").orElse("rabbit_password_hashing_sha256");
        Optional<String> plain = user.optionalText("password");
        Optional<String> hash = user.optionalText("password_hash");
        if (hash.isEmpty() && plain.isPresent()) {
            return PasswordHash.of(plain.get());
        }
        String algorithm = ALGORITHMS.get(scheme);
        if (algorithm == null) {
            findings.leaveOut("the password of user '" + name + "'", "the algorithm '" + scheme + "' is not supported");
            return new PasswordHash(PasswordHash.DEFAULT_ALGORITHM, "");
        }
        try {
            return new PasswordHash(algorithm, hash.orElse(""));
        } catch (IllegalArgumentException e) {
            throw user.mistake(
                    "the 'password_hash' of user '" + name + "' is not a salted " + algorithm + " hash in base64");
        }
    }

    void permission(Fields permission) {
        add(permission, "", Access.values());
    }

    void topicPermission(Fields permission) {
        add(permission, permission.name("exchange"), Access.WRITE, Access.READ);
    }

    private void add(Fields permission, String exchange, Access... kinds) {
        Permission.Place place = new Permission.Place(permission.name("user"), permission.name("vhost"), exchange);
        Map<Access, String> patterns =
                Stream.of(kinds).collect(Collectors.toMap(kind -> kind, kind -> permission.text(kind.label())));
        findings.requireFirst(
                permission,
                "the permission of user '" + place.user() + "' in vhost '" + place.vhost() + "'"
                        + (exchange.isEmpty() ? "" : " on '" + exchange + "'"));
        try {
            permissions.add(new Permission(place, patterns));
        } catch (IllegalArgumentException e) {
            throw permission.mistake(String.valueOf(e.getMessage()));
        }
    }
}

package io.quayside.core.audit;

import io.quayside.core.access.Access;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.Permission;
import io.quayside.core.access.Role;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.User;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes the differences between two catalogs as actions. Passwords and keys' secrets are compared, never shown. */
public final class CatalogChanges {
    private final List<AuditAction> actions = new ArrayList<>();

    private CatalogChanges() {}

    public static List<AuditAction> between(Catalog before, Catalog after) {
        CatalogChanges changes = new CatalogChanges();
        onlyIn(after.accounts(), before.accounts()).forEach(made -> changes.addVhost("vhost.created", made));
        after.users().forEach((name, user) -> changes.addUser(before.users().get(name), user));
        after.permissions()
                .forEach((scope, granted) ->
                        changes.addGrant(before.permissions().get(scope), granted));
        for (TenantLimit limit : TenantLimit.values()) {
            changes.addLimit(
                    limit, before.limits().byTenant(limit), after.limits().byTenant(limit));
        }
        after.roles().stream()
                .filter(role -> !before.roles().find(role.name()).equals(Optional.of(role)))
                .forEach(changes::addRole);
        onlyIn(before.roles().byName(), after.roles().byName())
                .forEach(gone ->
                        changes.actions.add(AuditAction.of("role.deleted").with("name", gone.name())));
        onlyIn(before.permissions(), after.permissions())
                .forEach(revoked -> changes.actions.add(permission("deleted", revoked.scope())));
        onlyIn(before.users(), after.users()).forEach(gone -> changes.actions.add(user("user.deleted", gone)));
        onlyIn(before.accounts(), after.accounts()).forEach(gone -> changes.addVhost("vhost.deleted", gone));
        return changes.actions;
    }

    private static <K, V> Stream<V> onlyIn(Map<K, V> one, Map<K, V> other) {
        return one.entrySet().stream()
                .filter(entry -> !other.containsKey(entry.getKey()))
                .map(Map.Entry::getValue);
    }

    private void addVhost(String key, Catalog.Account account) {
        actions.add(AuditAction.of(key).with("name", account.vhost()));
    }

    private void addLimit(TenantLimit limit, Map<String, Long> before, Map<String, Long> after) {
        after.forEach((tenant, value) -> {
            if (!value.equals(before.get(tenant))) {
                actions.add(limits("set", limit.scope(), tenant).with(limit.key(), value));
            }
        });
        before.keySet().stream()
                .filter(tenant -> !after.containsKey(tenant))
                .forEach(tenant ->
                        actions.add(limits("cleared", limit.scope(), tenant).with("limit", limit.key())));
    }

    private static AuditAction limits(String verb, TenantLimit.Scope scope, String tenant) {
        return AuditAction.of(scope.label() + ".limits." + verb)
                .with("name", "limits")
                .with(scope == TenantLimit.Scope.VHOST ? "vhost" : "username", tenant);
    }

    private void addRole(Role role) {
        actions.add(AuditAction.of("role.set")
                .with("name", role.name())
                .with("user", role.user())
                .with("trusted_users", role.trustedUsers())
                .with(
                        "trusted_web_identities",
                        role.trustedIdentities().stream()
                                .map(trusted ->
                                        trusted.subject() + " of " + trusted.issuer() + " for " + trusted.audience())
                                .toList()));
    }

    private void addUser(@Nullable User before, User after) {
        if (before == null) {
            actions.add(user("user.created", after));
        } else if (!before.password().encoded().equals(after.password().encoded())) {
            actions.add(user(
                    after.password().encoded().isEmpty() ? "user.password.cleared" : "user.password.changed", after));
        }
        if (!after.tags().equals(before == null ? List.of() : before.tags())) {
            actions.add(user("user.tags.set", after).with("tags", after.tags()));
        }
        List<User.AccessKey> earlierKeys = before == null ? List.of() : before.keys();
        addKeys("user.key.deleted", after, earlierKeys, after.keys());
        addKeys("user.key.created", after, after.keys(), earlierKeys);
    }

    private void addKeys(String key, User owner, List<User.AccessKey> keys, List<User.AccessKey> except) {
        keys.stream()
                .filter(accessKey -> !except.contains(accessKey))
                .forEach(accessKey -> actions.add(user(key, owner).with("access_key_id", accessKey.id())));
    }

    private static AuditAction user(String key, User user) {
        return AuditAction.of(key).with("name", user.name());
    }

    private void addGrant(@Nullable Permission before, Permission after) {
        if (before != null
                && Stream.of(Access.values())
                        .allMatch(access -> before.pattern(access).equals(after.pattern(access)))) {
            return;
        }
        AuditAction granted = permission("created", after.scope());
        if (after.scope().topicExchange().isEmpty()) {
            granted = granted.with("configure", after.pattern(Access.CONFIGURE));
        }
        actions.add(granted.with("write", after.pattern(Access.WRITE)).with("read", after.pattern(Access.READ)));
    }

    private static AuditAction permission(String verb, Permission.Scope scope) {
        AuditAction action = scope.topicExchange().isEmpty()
                ? AuditAction.of("permission." + verb)
                : AuditAction.of("topic.permission." + verb).with("exchange", scope.topicExchange());
        return action.with("user", scope.user()).with("vhost", scope.vhost());
    }
}

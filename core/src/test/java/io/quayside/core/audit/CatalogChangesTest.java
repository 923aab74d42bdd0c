package io.quayside.core.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.access.Catalog;
import io.quayside.core.access.PasswordHash;
import io.quayside.core.access.Permission;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import io.quayside.core.access.User;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CatalogChangesTest {
    private static final Catalog INITIAL = Catalog.initial();

    private static Catalog withAnn(String password, String tag, String keyId) {
        User ann = new User(
                "ann",
                PasswordHash.inRabbitMqDefault(password),
                List.of(tag),
                List.of(new User.AccessKey(keyId, "key-secret", "v")));
        return INITIAL.withVhosts(List.of("v"), Map.of())
                .with(List.of(), List.of(ann), List.of(Permission.everything("ann", "v")));
    }

    @Test
    void eachChangeIsOneActionAndNoneHoldsASecret() {
        Catalog first = withAnn("one", "management", "A");
        Catalog second = withAnn("two", "administrator", "B");

        assertThat(CatalogChanges.between(INITIAL, first))
                .map(AuditAction::key)
                .containsExactly(
                        "vhost.created", "user.created", "user.tags.set", "user.key.created", "permission.created");
        assertThat(CatalogChanges.between(first, second))
                .map(AuditAction::key)
                .containsExactly("user.password.changed", "user.tags.set", "user.key.deleted", "user.key.created");
        assertThat(CatalogChanges.between(second, INITIAL))
                .map(AuditAction::key)
                .containsExactly("permission.deleted", "user.deleted", "vhost.deleted");
        assertThat(CatalogChanges.between(first, second).toString())
                .contains("administrator")
                .doesNotContain(
                        "key-secret", second.users().get("ann").password().encoded());
    }

    @Test
    void limitsAreSetAndClearedUnderRabbitMqsKeysAndGoWithTheirOwners() {
        Catalog unlimited = withAnn("one", "management", "A");
        Catalog limited = unlimited.withLimits(List.of(
                TenantLimits.Setting.of(TenantLimit.VHOST_QUEUES, "v", 5),
                TenantLimits.Setting.of(TenantLimit.USER_CHANNELS, "ann", 7)));

        assertThat(CatalogChanges.between(unlimited, limited))
                .containsExactly(
                        AuditAction.of("vhost.limits.set")
                                .with("name", "limits")
                                .with("vhost", "v")
                                .with("max-queues", 5),
                        AuditAction.of("user.limits.set")
                                .with("name", "limits")
                                .with("username", "ann")
                                .with("max-channels", 7));
        assertThat(CatalogChanges.between(limited, limited.withoutVhost("v").withoutUsers(Set.of("ann"))))
                .map(AuditAction::key)
                .contains("vhost.limits.cleared", "user.limits.cleared");
    }
}

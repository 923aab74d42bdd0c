package io.quayside.core.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.binary.Encoder;
import java.util.List;
import org.junit.jupiter.api.Test;

class CatalogCodecTest {
    private static final Catalog LIMITED = Catalog.initial()
            .withLimits(List.of(
                    TenantLimits.Setting.of(TenantLimit.VHOST_STORED_BYTES, "/", 1L << 40),
                    TenantLimits.Setting.of(TenantLimit.VHOST_CONNECTIONS, "/", 0),
                    TenantLimits.Setting.of(TenantLimit.USER_CONNECTIONS, "guest", -1)));

    @Test
    void limitsAreStored() {
        assertThat(CatalogCodec.decode(CatalogCodec.encode(LIMITED)).limits()).isEqualTo(LIMITED.limits());
    }

    @Test
    void aCatalogOfFormat3HasNoLimits() {
        Catalog read =
                CatalogCodec.decode(CatalogCodec.write(new Encoder(), LIMITED).toArray());

        assertThat(read.users()).containsOnlyKeys("guest");
        assertThat(read.limits()).isEqualTo(TenantLimits.NONE);
    }

    @Test
    void rolesAreStoredWhole() {
        Role role = new Role("r", "guest", "/", List.of("guest"), List.of(new Role.WebIdentity("i", "a", "s*")), 900);
        Catalog catalog = Catalog.initial().withRoles(Roles.NONE.with(List.of(role)));
        assertThat(CatalogCodec.decode(CatalogCodec.encode(catalog)).roles().stream())
                .containsExactly(role);
    }
}

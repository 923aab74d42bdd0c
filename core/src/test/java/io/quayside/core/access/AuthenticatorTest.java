package io.quayside.core.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AuthenticatorTest {
    private static final InetAddress HERE = InetAddress.getLoopbackAddress();

    private final Authenticator authenticator = new Authenticator(Catalog.initial(), false, InstantSource.system());

    private static InetAddress elsewhere() throws IOException {
        return InetAddress.getByAddress(new byte[] {(byte) 192, 0, 2, 1});
    }

    @Test
    void theGuestComesInFromLoopbackOnly() throws IOException {
        assertThat(authenticator.logIn("guest", "guest", HERE).join().name()).isEqualTo("guest");
        assertThat(authenticator.signer("guest", HERE)).isPresent();
        assertThatThrownBy(authenticator.logIn("guest", "guest", elsewhere())::join)
                .hasMessageContaining("own machine");
        assertThat(authenticator.signer("guest", elsewhere())).isEmpty();
    }

    @Test
    void aWrongPasswordIsRefusedUnlessAnythingIsAccepted() throws IOException {
        assertThatThrownBy(authenticator.logIn("guest", "wrong", HERE)::join).hasMessageContaining("password is wrong");
        assertThat(new Authenticator(Catalog.initial(), true, InstantSource.system())
                        .logIn("who", "wrong", elsewhere())
                        .join()
                        .name())
                .isEqualTo("guest");
    }

    @Test
    void theGuestsWellKnownKeyGoesWithItsWellKnownPassword() {
        authenticator.setCatalog(withGuestPassword("guest"));
        assertThat(authenticator.signer("guest", HERE)).isPresent();

        authenticator.setCatalog(withGuestPassword("secret"));
        assertThat(authenticator.signer("guest", HERE)).isEmpty();
    }

    private Catalog withGuestPassword(String password) {
        return authenticator
                .catalog()
                .with(
                        List.of(),
                        List.of(new User("guest", PasswordHash.of(password), List.of(), List.of())),
                        List.of());
    }

    @Test
    void aUsersNameStaysTextInATopicPermission() {
        Permission own = new Permission(new Permission.Scope("a.b", "/", "x"), Map.of(Access.WRITE, "^{username}-"));
        authenticator.setCatalog(authenticator.catalog().with(List.of(), List.of(), List.of(own)));
        Principal user = authenticator.principal("a.b", "/");

        assertThat(user.mayUseTopic(Access.WRITE, "x", "a.b-1")).isTrue();
        assertThat(user.mayUseTopic(Access.WRITE, "x", "axb-1")).isFalse();
    }
}

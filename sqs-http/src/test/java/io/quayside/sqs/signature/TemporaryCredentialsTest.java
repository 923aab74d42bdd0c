package io.quayside.sqs.signature;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.access.Authenticator;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.PasswordHash;
import io.quayside.core.access.Role;
import io.quayside.core.access.User;
import io.quayside.identity.role.RoleSession;
import io.quayside.identity.role.RoleSessionTokens;
import java.net.InetAddress;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TemporaryCredentialsTest {
    private static final InetAddress HERE = InetAddress.getLoopbackAddress();

    private final AtomicLong seconds = new AtomicLong();
    private final InstantSource clock = () -> Instant.ofEpochSecond(seconds.get());
    private final Catalog withBob =
            Catalog.initial().withUser(new User("bob", PasswordHash.NONE, List.of(), List.of()));
    private final Authenticator authenticator = new Authenticator(
            withBob.withRoles(
                    withBob.roles().with(List.of(new Role("r", "guest", "/", List.of("bob"), List.of(), 3600)))),
            false,
            clock);
    private final RoleSessionTokens tokens = new RoleSessionTokens(new byte[32], "server");
    private final RoleSession session =
            new RoleSession("r", "s", new RoleSession.LocalUser("bob"), "KEY", Instant.ofEpochSecond(900));
    private final String token = tokens.write(session);
    private final TemporaryCredentials credentials = new TemporaryCredentials(authenticator, tokens, clock);

    @Test
    void aTokenThatAConnectionHasUsedStillExpires() {
        seconds.set(899);
        assertThat(credentials.signer("KEY", token, HERE).session()).isEqualTo(session);
        seconds.set(900);
        assertThatThrownBy(() -> credentials.signer("KEY", token, HERE)).hasMessageContaining("is expired");
    }

    @Test
    void aTokenHoldsForOneKeyAndOneServer() {
        assertThatThrownBy(() -> credentials.signer("guest", token, HERE)).hasMessageContaining("another access key");
        String ofCopy = new RoleSessionTokens(new byte[32], "a restored copy").write(session);
        assertThatThrownBy(() -> credentials.signer("KEY", ofCopy, HERE)).hasMessageContaining("has not issued it");
    }

    @Test
    void aNewUserOfADeletedUsersNameIsNotTrusted() {
        authenticator.setCatalog(authenticator
                .catalog()
                .withoutUsers(Set.of("bob"))
                .withUser(withBob.users().get("bob")));
        assertThatThrownBy(() -> credentials.signer("KEY", token, HERE)).hasMessageContaining("no longer trusts");
    }

    @Test
    void aRoleDoesNotTakeTheGuestOffItsMachine() throws Exception {
        InetAddress elsewhere = InetAddress.getByAddress(new byte[] {(byte) 192, 0, 2, 1});
        assertThatThrownBy(() -> credentials.signer("KEY", token, elsewhere)).hasMessageContaining("own machine");
    }
}

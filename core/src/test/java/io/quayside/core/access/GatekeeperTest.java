package io.quayside.core.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import org.junit.jupiter.api.Test;

class GatekeeperTest {
    private static final InetAddress HERE = InetAddress.getLoopbackAddress();

    private final Gatekeeper gatekeeper = new Gatekeeper(Catalog.initial().users(), false);

    private static InetAddress elsewhere() throws IOException {
        return InetAddress.getByAddress(new byte[] {(byte) 192, 0, 2, 1});
    }

    @Test
    void theGuestComesInFromLoopbackOnly() throws IOException {
        assertThat(gatekeeper.logIn("guest", "guest", HERE)).isPresent();
        assertThat(gatekeeper.signer("guest", HERE)).isPresent();
        assertThat(gatekeeper.logIn("guest", "guest", elsewhere())).isEmpty();
        assertThat(gatekeeper.signer("guest", elsewhere())).isEmpty();
    }

    @Test
    void aWrongPasswordIsRefusedUnlessAnythingIsAccepted() throws IOException {
        assertThat(gatekeeper.logIn("guest", "wrong", HERE)).isEmpty();
        assertThat(new Gatekeeper(Catalog.initial().users(), true).logIn("who", "wrong", elsewhere()))
                .map(User::name)
                .hasValue("guest");
    }
}

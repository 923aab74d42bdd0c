package io.quayside.gateway;

import static io.quayside.gateway.ManagedServer.basic;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogoutTest {
    private static final String GUEST = basic("guest");

    @Test
    void aLogoutEndsThatTokenAloneAndOutlivesARestart(@TempDir Path directory) throws Exception {
        String ended;
        String kept;
        try (ManagedServer server = ManagedServer.start(directory, null)) {
            ended = server.logIn(GUEST);
            kept = server.logIn(GUEST);

            assertThat(server.status(ended, "DELETE session", "")).isEqualTo(204);

            assertThat(server.whoami(ended)).isEqualTo(401);
            assertThat(server.whoami(kept)).isEqualTo(200);
        }
        try (ManagedServer server = ManagedServer.start(directory, null)) {
            assertThat(server.whoami(ended)).isEqualTo(401);
            assertThat(server.whoami(kept)).isEqualTo(200);
        }
    }

    @Test
    void aTokenCannotBeTradedForOneThatOutlivesIt() throws Exception {
        try (ManagedServer server = ManagedServer.start(null, null)) {
            String first = server.logIn(GUEST);
            String traded = server.logIn(first);

            server.status(first, "DELETE session", "");

            assertThat(server.whoami(traded)).isEqualTo(401);
        }
    }

    @Test
    void aUserWhoHasLostTheirTagsCanStillLogOut() throws Exception {
        try (ManagedServer server = ManagedServer.start(null, null)) {
            server.status(GUEST, "PUT users/u", "{'password': 'guest', 'tags': 'management'}");
            String token = server.logIn(basic("u"));
            server.status(GUEST, "PUT users/u", "{'tags': ''}");

            assertThat(server.status(token, "DELETE session", "")).isEqualTo(204);

            server.status(GUEST, "PUT users/u", "{'tags': 'management'}");
            assertThat(server.whoami(token)).isEqualTo(401);
        }
    }

    @Test
    void aLogoutWithoutATokenIsRefused() throws Exception {
        try (ManagedServer server = ManagedServer.start(null, null)) {
            assertThat(server.status(GUEST, "DELETE session", "")).isEqualTo(400);
        }
    }
}

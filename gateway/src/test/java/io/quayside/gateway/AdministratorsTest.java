package io.quayside.gateway;

import static io.quayside.gateway.ManagedServer.basic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.DataDirectory;
import io.quayside.core.ServerData;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.PasswordHash;
import io.quayside.core.access.User;
import io.quayside.core.disk.Encryption;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that the first administrator is made, and that the last administrator cannot be removed. */
class AdministratorsTest {
    private static final String GUEST = basic("guest");
    private static final String OPS = basic("ops");
    private static final String ADMINISTRATOR = "{'password': 'guest', 'tags': 'administrator'}";

    /** A server with three administrators, of whom only ops can log in. No test changes it. */
    private static ManagedServer shared;

    @TempDir
    Path directory;

    @BeforeAll
    static void start() throws Exception {
        shared = ManagedServer.start(null, "ops");
        assertThat(shared.status(OPS, "PUT users/app", "{'tags': 'administrator'}"))
                .isEqualTo(201);
        assertThat(shared.status(OPS, "PUT users/with:colon", ADMINISTRATOR)).isEqualTo(201);
    }

    @AfterAll
    static void stop() throws Exception {
        shared.close();
    }

    @Test
    void aNewDirectoryThatIsGivenAnAdministratorNeverHasAGuest() throws Exception {
        try (ManagedServer server = ManagedServer.start(directory, "ops")) {
            assertThat(server.whoami(GUEST)).isEqualTo(401);
            assertThat(server.status(OPS, "PUT queues/%2F/q", "{}")).isEqualTo(201);
        }
        try (ManagedServer server = ManagedServer.start(directory, null)) {
            assertThat(server.call(OPS, "GET users", "").body()).contains("ops").doesNotContain("\"guest\"");
        }
    }

    @Test
    void anExistingDirectoryKeepsItsGuest() throws Exception {
        ManagedServer.start(directory, null).close();

        try (ManagedServer server = ManagedServer.start(directory, "ops")) {
            assertThat(List.of(server.whoami(GUEST), server.whoami(OPS))).containsOnly(200);
        }
    }

    @Test
    void anyCredentialsAreAcceptedWithOrWithoutAGuest() throws Exception {
        try (ManagedServer server = ManagedServer.start(null, "ops", true)) {
            assertThat(server.call(basic("anyone"), "GET whoami", "").body()).contains("guest");
        }
        ManagedServer.start(directory, "ops").close();
        try (ManagedServer server = ManagedServer.start(directory, null, true)) {
            assertThat(server.status(basic("anyone"), "PUT queues/%2F/q", "{}")).isEqualTo(201);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            DELETE users/ops       | ""
            POST users/bulk-delete | {'users': ['app', 'ops']}
            PUT users/ops          | {'tags': 'monitoring'}
            PUT users/ops          | {'password': ''}
            PUT users/ops          | {'password_hash': ''}
            POST definitions       | {'vhosts': [{'name': 'new'}], 'users': [{'name': 'ops', 'password': 'guest', 'tags': []}]}
            POST definitions       | {'users': [{'name': 'ops', 'tags': ['administrator']}]}
            """)
    void theOnlyAdministratorWhoCanLogInStaysAndNothingElseChanges(String line, String json) throws Exception {
        String before = shared.call(OPS, "GET definitions", "").body();

        HttpResponse<String> answer = shared.call(OPS, line, json);

        assertThat(answer.statusCode()).isEqualTo(400);
        assertThat(answer.body()).contains("without 'ops' no administrator could log in");
        assertThat(shared.call(OPS, "GET definitions", "").body()).isEqualTo(before);
    }

    @Test
    void anAdministratorCanLeaveOnceThereIsAnother() throws Exception {
        try (ManagedServer server = ManagedServer.start(null, null)) {
            assertThat(server.status(GUEST, "DELETE users/guest", "")).isEqualTo(400);
            server.status(GUEST, "PUT users/ops", ADMINISTRATOR);

            assertThat(server.status(GUEST, "DELETE users/guest", "")).isEqualTo(204);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            DELETE users/ops | ""
            PUT users/ops    | {'tags': ''}
            POST definitions | {'users': [{'name': 'ops', 'tags': []}]}
            """)
    void onlyALocalCallerMayLeaveTheGuestAsTheOnlyAdministrator(String line, String json) throws Exception {
        try (ManagedServer server = ManagedServer.start(null, null)) {
            server.status(GUEST, "PUT users/ops", ADMINISTRATOR);

            assertThat(server.call(OPS, line, json, "X-Forwarded-For", "192.0.2.1")
                            .body())
                    .contains("no administrator could log in but guest");
            assertThat(server.status(OPS, line, json)).isEqualTo(204);
        }
    }

    @ParameterizedTest
    @CsvSource({"monitoring, guest", "administrator, ''"})
    void aDirectoryThatLocksEverybodyOutIsRecoveredByAFirstAdministrator(String tag, String password) throws Exception {
        try (DataDirectory stored = DataDirectory.lock(directory, Encryption.NONE)) {
            stored.store(ServerData.fresh("")
                    .with(Catalog.initial()
                            .withoutUsers(Set.of(User.GUEST))
                            .withUser(new User("ops", PasswordHash.of(password), List.of(tag), List.of()))));
        }

        try (ManagedServer server = ManagedServer.start(directory, "ops")) {
            assertThat(server.status(OPS, "GET users", "")).isEqualTo(200);
        }
    }

    @ParameterizedTest
    @CsvSource({"ops, ''", "'', secret", "a:b, secret"})
    void aFirstAdministratorWhoCouldNotLogInIsRefused(String name, String password) {
        assertThatThrownBy(() -> new FirstAdministrator(name, password)).hasMessageContaining("could not log in");
    }
}

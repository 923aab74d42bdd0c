package io.quayside.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.examples.Server;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManagementSafetyTest extends AsGuest {
    @ParameterizedTest
    @CsvSource({
        "Origin, https://elsewhere.example",
        "Origin, null",
        "Sec-Fetch-Site, cross-site",
        "Sec-Fetch-Site, same-site"
    })
    void anotherSitesPageCanChangeNothing(String header, String value) throws Exception {
        assertThat(management
                        .call("PUT", "queues/%2F/" + name, "{}", header, value)
                        .statusCode())
                .isEqualTo(403);
        assertThat(management.call("GET", "queues/%2F/" + name, "").statusCode())
                .isEqualTo(404);
    }

    @Test
    void theConsoleMayLoadOnlyItsOwnFiles() throws Exception {
        assertThat(management
                        .anonymous("/")
                        .headers()
                        .firstValue("Content-Security-Policy")
                        .orElseThrow())
                .contains("default-src 'self'", "frame-ancestors 'none'");
        assertThat(management.anonymous("/console/..%2FAdminDoor.class").statusCode())
                .isEqualTo(404);
    }

    @Test
    void aNewPasswordHasASlowHashAndEndsTheOldLoginsAtOnce() throws Exception {
        management.must("PUT", "users/" + name, "{'password': 'first', 'tags': 'management'}");
        Management user = new Management(server, name, "first");
        String token = "Bearer "
                + Management.parse(user.must("POST", "session", ""))
                        .path("token")
                        .asText();
        assertThat(management.anonymous("/api/whoami", "Authorization", token).body())
                .contains(name);

        management.must("PUT", "users/" + name, "{'password': 'second'}");

        assertThat(management.json("users/" + name).path("hashing_algorithm").asText())
                .contains("pbkdf2");
        assertThat(user.call("GET", "whoami", "").statusCode()).isEqualTo(401);
        assertThat(management.anonymous("/api/whoami", "Authorization", token).statusCode())
                .isEqualTo(401);
        assertThat(new Management(server, name, "second").json("whoami").path("tags"))
                .hasToString("[\"management\"]");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "PUT | queues/%2F/N | { | JSON",
                "PUT | queues/%2F/N | {'durable': 3} | durable",
                "PUT | queues/%2F/N | {'arguments': {'x-max-length': 'a'}} | x-max-length",
                "PUT | exchanges/%2F/N | {'type': 'odd'} | odd",
                "PUT | permissions/%2F/guest | {'configure': '(', 'write': '', 'read': ''} | (",
                "POST | exchanges/%2F/amq.direct/publish | {'payload': '', 'properties': {'colour': 1}} | colour",
                "GET | queues?page=1&page_size=501 | \"\" | page_size",
                "GET | queues/%2F/N/messages?selector=a%3D | \"\" | selector",
            })
    void aBadRequestIsRefusedWithItsCause(String method, String path, String body, String cause) throws Exception {
        HttpResponse<String> answer = management.call(method, path.replace("/N", "/" + name), body);

        assertThat(answer.statusCode()).isEqualTo(400);
        assertThat(answer.body()).contains(cause);
    }

    @Test
    void theFirstAdministratorIsMadeOnceAndNoSecretIsLoggedOrLeftReadable(@TempDir Path scratch) throws Exception {
        Path data = scratch.resolve("data");
        Path log = scratch.resolve("log");
        String password = "hunter2 ${HOME} $$";
        String secret = "";
        for (String offered : List.of(password, "hunter3")) {
            ProcessBuilder command = Server.command(QuaysideJar.JAR, List.of(), "--data-dir=" + data)
                    .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
            command.environment()
                    .putAll(Map.of(
                            "QUAYSIDE_ADMIN_USER",
                            "ops",
                            "QUAYSIDE_ADMIN_PASSWORD",
                            offered,
                            "QUAYSIDE_LOG_LEVEL",
                            "DEBUG"));
            try (Server own = Server.start(command)) {
                Management administrator = new Management(own.endpoints(), "ops", password);
                administrator.must("PUT", "queues/%2F/q", "{}");
                secret = Management.parse(administrator.must("POST", "users/ops/keys", "{}"))
                        .path("secret")
                        .asText();
                assertThat(administrator.must("GET", "users", "")).doesNotContain(secret);
                var wrong = own.endpoints().rabbit();
                wrong.setUsername("ops");
                wrong.setPassword("hunter3");
                assertThatThrownBy(wrong::newConnection).hasMessageContaining("ACCESS_REFUSED");
            }
        }

        assertThat(log).content().contains("are not applied").doesNotContain("hunter", secret);
        try (Stream<Path> files = Files.walk(data)) {
            assertThat(files.filter(file -> !file.endsWith("lock")))
                    .hasSizeGreaterThan(4)
                    .allSatisfy(file -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                            .endsWith("------"));
        }
    }
}

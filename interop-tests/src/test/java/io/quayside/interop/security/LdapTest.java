package io.quayside.interop.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.quayside.bench.brokers.LoopbackPorts;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.OpenLdap;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.TestCertificate;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LdapTest {
    @AutoClose
    private OpenLdap directory;

    @AutoClose
    private Server server;

    private ManagementApiClient guest;

    /** The first of its two servers is down. */
    @BeforeAll
    void start() throws Exception {
        directory = new OpenLdap();
        server = serve(Map.of(
                "ldap-url",
                "ldaps://" + Endpoints.HOST + ":" + LoopbackPorts.freePorts(1)[0] + "," + directory.url("ldaps")));
        guest = new ManagementApiClient(server.endpoints(), "guest", "guest");
        guest.must("PUT", "queues/%2F/orders", "{}");
    }

    private Server serve(Map<String, String> changes) throws IOException {
        Map<String, String> options = new HashMap<>(directory.options());
        options.put(
                "ldap-groups",
                "Admins=tag:administrator configure:*/* write:*/* read:*/*, readers=tag:management read:%2F/orders, homes=configure:*/{username}");
        options.putAll(changes);
        return QuaysideJar.startWith(options);
    }

    private static ManagementApiClient as(Server at, String user) {
        return new ManagementApiClient(at.endpoints(), user, OpenLdap.PASSWORD);
    }

    @Test
    void groupsGiveTagsAndPermissionsAtEveryProtocol() throws Exception {
        assertThat(as(server, " ADA").json("whoami").toString())
                .contains("\"ada\"", "administrator", "\"is_internal_user\":false");
        try (JMSContext ada = server.endpoints().jms().createContext("ada", OpenLdap.PASSWORD);
                Connection bob = as(server, "bob").rabbit().newConnection()) {
            ada.createProducer().send(ada.createQueue("orders"), "one");
            Channel channel = bob.createChannel();
            assertThat(channel.basicGet("orders", true).getBody())
                    .asString(UTF_8)
                    .isEqualTo("one");
            assertThatThrownBy(() -> channel.queueDelete("orders")).hasStackTraceContaining("refused for user 'bob'");
        }
        assertThat(as(server, "bob").call("GET", "users", "").statusCode()).isEqualTo(401);
    }

    @Test
    void aGroupOfTheSameNameElsewhereGivesNothing() throws Exception {
        assertThat(as(server, "eve").call("GET", "whoami", "").body()).contains("Not management user");
        assertThatThrownBy(as(server, "eve").rabbit()::newConnection)
                .hasStackTraceContaining("no group of the user has a scope");
    }

    @ParameterizedTest
    @CsvSource({
        "ada, wrong",
        "ada, ''",
        "nobody, p",
        "mallory, p",
        "ad*, p",
        "*, p",
        "ada)(uid=ada, p",
        "\\61da, p",
        "guest, p",
        "GUEST, p"
    })
    void aWrongLoginIsRefusedAndANameIsNoPattern(String user, String password) throws Exception {
        assertThat(new ManagementApiClient(server.endpoints(), user, password)
                        .call("GET", "whoami", "")
                        .body())
                .contains("Log in");
    }

    @Test
    void aNameWithMarkupLogsInAndStaysTextInAScope() throws Exception {
        try (Connection connection = as(server, OpenLdap.ODD_NAME).rabbit().newConnection()) {
            Channel channel = connection.createChannel();
            channel.queueDeclare(OpenLdap.ODD_NAME, true, false, false, null);
            assertThatThrownBy(() -> channel.queueDeclare("a-other)(b", true, false, false, null))
                    .hasStackTraceContaining("403");
        }
    }

    @Test
    void aConsoleSessionKeepsItsGroupsRightsUntilTheLogout() throws Exception {
        String token = ManagementApiClient.parse(as(server, "bob").must("POST", "session", ""))
                .path("token")
                .asText();
        String raised = Base64.getEncoder()
                .encodeToString(new String(Base64.getDecoder().decode(token), UTF_8)
                        .replace("management", "administrator")
                        .getBytes(UTF_8));

        assertThat(guest.asBearer(token, "GET", "queues").body()).contains("orders");
        assertThat(guest.asBearer(token, "GET", "users").statusCode()).isEqualTo(401);
        assertThat(guest.asBearer(raised, "GET", "users").statusCode()).isEqualTo(401);

        assertThat(guest.asBearer(token, "DELETE", "session").statusCode()).isEqualTo(204);
        assertThat(guest.asBearer(token, "GET", "queues").statusCode()).isEqualTo(401);
    }

    @Test
    void aFrozenDirectoryHarmsNeitherLocalUsersNorOpenConnections() throws Exception {
        try (Server own = serve(Map.of("ldap-url", directory.url("ldap")));
                Connection open = as(own, "ada").rabbit().newConnection()) {
            ManagementApiClient local = new ManagementApiClient(own.endpoints(), "guest", "guest");
            directory.signal("STOP");
            try {
                List<FutureTask<Integer>> logins = IntStream.range(0, 8)
                        .mapToObj(i -> new FutureTask<>(() ->
                                as(own, "user" + i).call("GET", "whoami", "").statusCode()))
                        .toList();
                logins.forEach(login -> new Thread(login).start());
                local.must("PUT", "queues/%2F/meanwhile", "{}");
                assertThat(open.createChannel().queueDeclarePassive("meanwhile").getQueue())
                        .isEqualTo("meanwhile");
                for (FutureTask<Integer> login : logins) {
                    assertThat(login.get()).isEqualTo(503);
                }
                assertThat(local.json("identity-providers").at("/0/state").asText())
                        .isEqualTo("down");
            } finally {
                directory.signal("CONT");
            }
            assertThat(as(own, "bob").json("whoami").path("name").asText()).isEqualTo("bob");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ldap", "ldaps"})
    void aServerWithAnotherNameOrAuthorityIsNotTrusted(String scheme, @TempDir Path files) throws Exception {
        Path stranger = Files.writeString(
                files.resolve("ca.pem"), TestCertificate.authority().certificatePem());
        for (Map<String, String> options : List.of(
                Map.of("ldap-url", directory.url(scheme).replace(Endpoints.HOST, "localhost")),
                Map.of("ldap-url", directory.url(scheme), "ldap-ca-file", stranger.toString()))) {
            try (Server own = serve(options)) {
                assertThat(as(own, "ada").call("GET", "whoami", "").statusCode())
                        .isEqualTo(503);
                assertThat(new ManagementApiClient(own.endpoints(), "guest", "guest")
                                .json("identity-providers")
                                .at("/0/problem")
                                .asText())
                        .containsPattern("(?i)hostname|PKIX");
            }
        }
    }

    @Test
    void aServerThatAcceptsConnectionsAndSaysNothingIsPassedOver() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
                Server own = serve(Map.of(
                        "ldap-url",
                        "ldaps://" + Endpoints.HOST + ":" + silent.getLocalPort() + "," + directory.url("ldaps")))) {
            assertThat(as(own, "ada").json("whoami").path("name").asText()).isEqualTo("ada");
        }
    }
}

package io.quayside.interop.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.Channel;
import io.quayside.bench.brokers.LocalRabbitMq;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.Prerequisite;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.TokenConnection;
import io.quayside.testsupport.TestIssuer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same tokens get the same answers from Quayside and from RabbitMQ's OAuth 2 plugin. */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TokenScopesOnRabbitMqTest {
    @AutoClose
    private TestIssuer issuer;

    @AutoClose
    private LocalRabbitMq rabbit;

    @AutoClose
    private Server quayside;

    @BeforeAll
    void start(@TempDir Path files) throws Exception {
        Prerequisite.require(
                LocalRabbitMq.script().isPresent(), "RabbitMQ's OAuth 2 plugin needs rabbitmq-server installed");
        issuer = new TestIssuer();
        Path key = Files.writeString(
                files.resolve("key.pem"),
                "-----BEGIN PUBLIC KEY-----\n%s\n-----END PUBLIC KEY-----\n"
                        .formatted(Base64.getMimeEncoder()
                                .encodeToString(issuer.key().toPublicKey().getEncoded())));
        rabbit = LocalRabbitMq.withPlugin("rabbitmq_auth_backend_oauth2", """
                auth_backends.1 = rabbit_auth_backend_oauth2
                auth_oauth2.resource_server_id = %s
                auth_oauth2.signing_keys.%s = %s
                """.formatted(
                        TestIssuer.AUDIENCE, issuer.key().getKeyID(), key));
        quayside = QuaysideJar.startWith(Map.of("oauth-issuer", issuer.url(), "oauth-audience", TestIssuer.AUDIENCE));
    }

    private List<Endpoints> both() {
        return List.of(rabbit.endpoints(), quayside.endpoints());
    }

    @ParameterizedTest
    @CsvSource({
        "configure:*/*,           declare, q,          true",
        "configure:%2F/q*s,       declare, queues,     true",
        "configure:%2F/q*s,       declare, queue,      false",
        "configure:%2F/a+b%2A,    declare, a b*,       true",
        "configure:%2F/a+b%2A,    declare, a bc,       false",
        "configure:*/q/key,       declare, q,          true",
        "configure:other/*,       declare, q,          false",
        "configure:*,             declare, q,          false",
        "read:*/*,                declare, q,          false",
        "tag:administrator,       declare, q,          false",
        "write:*/*,               publish, amq.direct, true",
        "write:*/*,               publish, amq.topic,  false",
        "write:*/amq.topic/eu.*,  publish, amq.topic,  true",
        "write:*/amq.topic/us.*,  publish, amq.topic,  false",
        "write:*/amq.direct/us.*, publish, amq.direct, true",
        "write:*/amq.default,     publish, '',         true"
    })
    void aScopeAllowsTheSame(String scope, String operation, String name, boolean isAllowed) {
        for (Endpoints at : both()) {
            Throwable refusal = catchThrowable(() -> {
                try (TokenConnection client = new TokenConnection(at, issuer.token("app", scope))) {
                    Channel channel = client.connection.createChannel();
                    if (operation.equals("declare")) {
                        channel.queueDeclare(name, true, false, false, null);
                    } else {
                        channel.confirmSelect();
                        channel.basicPublish(name, "eu.paid", null, new byte[1]);
                        channel.waitForConfirmsOrDie(30_000);
                    }
                }
            });
            if (isAllowed) {
                assertThat(refusal).as("%s", at).isNull();
            } else {
                assertThat(refusal).as("%s", at).hasStackTraceContaining("refused for user 'app'");
            }
        }
    }

    @Test
    void aTagOpensTheApiAndARenewalChangesTheScopes() throws Exception {
        for (Endpoints at : both()) {
            ManagementApiClient api = new ManagementApiClient(at, "", "");
            assertThat(api.asBearer(issuer.token("app", "tag:monitoring"), "GET", "whoami")
                            .body())
                    .contains("\"app\"", "monitoring");
            assertThat(api.asBearer(issuer.token("app", "read:*/*"), "GET", "whoami")
                            .statusCode())
                    .isEqualTo(401);
            try (TokenConnection client = new TokenConnection(at, issuer.token("app", "read:*/*"))) {
                assertThat(client.renew(issuer.token("app", "configure:*/*"))).isTrue();
                assertThat(client.connection
                                .createChannel()
                                .queueDeclare("renewed", true, false, false, null)
                                .getQueue())
                        .isEqualTo("renewed");
            }
        }
    }
}

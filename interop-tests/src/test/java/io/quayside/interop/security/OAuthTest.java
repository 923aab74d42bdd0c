package io.quayside.interop.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.amqp.Environment;
import com.rabbitmq.client.amqp.impl.AmqpEnvironmentBuilder;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.TokenConnection;
import io.quayside.jms.QuaysideConnectionFactory;
import io.quayside.testsupport.Background;
import io.quayside.testsupport.RawSocket;
import io.quayside.testsupport.TestIssuer;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.qpid.jms.JmsConnectionExtensions;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OAuthTest {
    private static final String[] EVERYTHING = {"configure:*/*", "write:*/*", "read:*/*"};

    /** Long enough for a busy machine to log in and renew. */
    private static final int SHORT_LIFE_SECONDS = 5;

    @AutoClose
    private TestIssuer issuer;

    @AutoClose
    private Server server;

    private ManagementApiClient guest;

    @BeforeAll
    void start() throws Exception {
        issuer = new TestIssuer();
        server = QuaysideJar.startWith(Map.of(
                "oauth-issuer", issuer.url(),
                "oauth-audience", TestIssuer.AUDIENCE,
                "oauth-scope-claims", "roles",
                "oauth-scope-aliases", "ops=quayside.tag:administrator read:*/*",
                "oauth-client-id", "console"));
        guest = new ManagementApiClient(server.endpoints(), "guest", "guest");
        guest.must("PUT", "queues/%2F/orders", "{}");
        try (JMSContext warmUp = server.endpoints().jms().createContext("app", issuer.token("app", EVERYTHING))) {
            warmUp.start();
        }
    }

    private Connection connect(String token) throws Exception {
        return new ManagementApiClient(server.endpoints(), "", token).rabbit().newConnection();
    }

    private TokenConnection renewable(String token) throws Exception {
        return new TokenConnection(server.endpoints(), token);
    }

    @Test
    void aLargeTokenLogsInAtEveryProtocolAsItsSubject() throws Exception {
        String queue = QuaysideJar.uniqueName();
        String token = issuer.sign(
                issuer.claims("app", EVERYTHING).claim("roles", List.of("ops")).claim("picture", "x".repeat(5000)));
        try (JMSContext jms = server.endpoints().jms().createContext("ignored", token);
                Connection rabbit = connect(token)) {
            jms.createProducer().send(jms.createQueue(queue), "one");
            Channel channel = rabbit.createChannel();
            assertThat(channel.basicGet(queue, true)).isNotNull();
            assertThat(ManagementApiClient.parse(
                                    guest.asBearer(token, "GET", "connections").body())
                            .findValuesAsText("user"))
                    .contains("app", "app")
                    .doesNotContain("ignored");

            channel.confirmSelect();
            channel.basicPublish(
                    "",
                    queue,
                    new AMQP.BasicProperties.Builder().userId("ignored").build(),
                    new byte[1]);
            assertThatThrownBy(() -> channel.waitForConfirms(30_000))
                    .hasStackTraceContaining("authenticated user was 'app'");
        }
        assertThat(guest.asBearer(token, "PUT", "vhosts/" + queue).statusCode()).isEqualTo(201);
        assertThat(guest.json("audit").toString())
                .contains("vhost.created")
                .doesNotContain(token.substring(token.lastIndexOf('.')));
    }

    @Test
    void anExpiredTokenEndsItsConnectionsUnlessItWasRenewed() throws Exception {
        Supplier<String> shortLived = () -> issuer.expiringIn(SHORT_LIFE_SECONDS, issuer.claims("app", EVERYTHING));
        CompletableFuture<JMSException> jmsFailure = new CompletableFuture<>();
        JmsConnectionFactory reconnecting = new JmsConnectionFactory("failover:(amqp://%s:%d)"
                .formatted(Endpoints.HOST, server.endpoints().amqpPort()));
        AtomicInteger jmsLogins = new AtomicInteger();
        reconnecting.setExtension(
                JmsConnectionExtensions.PASSWORD_OVERRIDE.toString(),
                (connection, uri) ->
                        jmsLogins.incrementAndGet() == 1 ? shortLived.get() : issuer.token("app", EVERYTHING));
        try (JMSContext failover = reconnecting.createContext("app", "unused");
                TokenConnection renewed = renewable(shortLived.get())) {
            failover.start();
            assertThat(renewed.renew(issuer.token("app", EVERYTHING))).isTrue();
            Connection lapsed = connect(shortLived.get());
            try (JMSContext jms = server.endpoints().jms().createContext("app", shortLived.get())) {
                jms.setExceptionListener(jmsFailure::complete);
                jms.start();
                assertThat(jmsFailure.get()).hasMessageContaining("the token of user 'app' has expired");
            }
            await().until(() -> !lapsed.isOpen());
            assertThat(lapsed.getCloseReason()).hasMessageContaining("has expired");

            String queue = QuaysideJar.uniqueName();
            failover.createProducer().send(failover.createQueue(queue), "after");
            assertThat(jmsLogins).hasValue(2);
            assertThat(renewed.connection.createChannel().basicGet(queue, true)).isNotNull();
        }
    }

    @Test
    void theJmsProviderSendsEachNewTokenOfItsFileWithoutEndingATransaction(@TempDir Path files) throws Exception {
        String queue = QuaysideJar.uniqueName();
        Path file =
                Files.writeString(files.resolve("token"), issuer.token("app", "configure:*/*", "write:*/*") + "\r\n");
        QuaysideConnectionFactory factory = new QuaysideConnectionFactory("amqp://%s:%d?tokenFile=%s"
                .formatted(Endpoints.HOST, server.endpoints().amqpPort(), file));
        try (JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            jms.createProducer().send(jms.createQueue(queue), "before");
            assertThatThrownBy(() -> jms.createConsumer(jms.createQueue(queue)))
                    .hasMessageContaining("refused for user 'app'");

            Files.move(
                    Files.writeString(files.resolve("next"), issuer.token("app", EVERYTHING)),
                    file,
                    StandardCopyOption.ATOMIC_MOVE);
            JMSConsumer consumer = await().ignoreExceptions()
                    .until(() -> jms.createConsumer(jms.createQueue(queue)), Objects::nonNull);
            jms.commit();
            assertThat(consumer.receiveBody(String.class, 30_000)).isEqualTo("before");
        }
    }

    @Test
    void aNarrowerTokenCancelsTheConsumersThatItDoesNotAllow() throws Exception {
        try (TokenConnection client = renewable(issuer.token("app", EVERYTHING))) {
            client.connection.createChannel().basicConsume("orders", true, (tag, delivery) -> {}, tag -> {});
            client.renew(issuer.token("app", "write:*/*"));
            await().until(() -> guest.json("consumers").isEmpty());
            assertThat(client.connection.isOpen()).isTrue();
        }
    }

    @Test
    void aRenewalByAnotherUserOrVhostOrAForgeryClosesTheConnection() throws Exception {
        Map<String, String> reasons = Map.of(
                issuer.token("other", EVERYTHING),
                "another user",
                issuer.token("app", "read:elsewhere/*"),
                "access to vhost '/' refused",
                "a password",
                "not a signed JWT");
        for (Map.Entry<String, String> renewal : reasons.entrySet()) {
            try (TokenConnection client = renewable(issuer.token("app", EVERYTHING))) {
                assertThat(client.renew(renewal.getKey())).isFalse();
                assertThat(client.connection.getCloseReason()).hasMessageContaining(renewal.getValue());
            }
        }
    }

    @Test
    void rabbitMqsAmqp10ClientRenewsItsTokenByItself() throws Exception {
        AtomicInteger issued = new AtomicInteger();
        issuer.setLoginToken(() ->
                issued.incrementAndGet() == 1 ? issuer.token("app", "read:*/*") : issuer.token("app", EVERYTHING));
        try (Environment environment = new AmqpEnvironmentBuilder().build()) {
            com.rabbitmq.client.amqp.Connection client = environment
                    .connectionBuilder()
                    .host(Endpoints.HOST)
                    .port(server.endpoints().amqpPort())
                    .oauth2()
                    .tokenEndpointUri(issuer.url() + "/token")
                    .clientId("app")
                    .clientSecret("secret")
                    .grantType("client_credentials")
                    .connection()
                    .build();
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(client.management()
                                    .queue("renewed")
                                    .declare()
                                    .name())
                            .isEqualTo("renewed"));
            assertThat(issued).hasValueGreaterThan(1);
        }
    }

    @Test
    void aStalledIssuerHarmsNeitherLocalUsersNorKnownKeys() throws Exception {
        Runnable resume = issuer.stall();
        try {
            int earlier = issuer.requests().size();
            for (int i = 0; i < 10; i++) {
                Background.run(() -> RawSocket.exchange(
                        server.endpoints().adminPort(),
                        "POST /oauth/token HTTP/1.0\r\nContent-Length: 21\r\n\r\n{\"refresh_token\":\"x\"}"));
            }
            await().until(() -> issuer.requests().size() >= earlier + 8);

            assertThat(guest.anonymous("/").statusCode()).isEqualTo(200);
            assertThat(guest.anonymous("/oauth").body()).contains("true");
            try (Connection local = guest.rabbit().newConnection();
                    Connection byToken = connect(issuer.token("app", EVERYTHING))) {
                assertThat(List.of(local, byToken)).allMatch(Connection::isOpen);
            }
        } finally {
            resume.run();
        }
    }

    @Test
    void anOpaqueBearerTokenIsRefusedAsNoJwt() throws Exception {
        assertThat(guest.asBearer("an-opaque-token", "GET", "whoami").body()).contains("not a signed JWT");
    }
}

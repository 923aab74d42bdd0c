package io.quayside.interop.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSSecurityException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.services.sqs.SqsClient;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AuditTest {
    private static final String PASSWORD = "a-password-to-hide";

    private Server server;
    private Endpoints at;
    private ManagementApiClient api;
    private Path log;

    @BeforeAll
    void start() throws Exception {
        log = QuaysideJar.scratchDirectory("audit").resolve("log");
        ProcessBuilder command = QuaysideJar.command(List.of(), "--in-memory").redirectError(log.toFile());
        command.environment().putAll(Map.of("QUAYSIDE_LOG_FORMAT", "json", "QUAYSIDE_LOG_LEVEL", "error"));
        server = Server.start(command);
        at = server.endpoints();
        api = new ManagementApiClient(at, "guest", "guest");
        api.load("""
                {'users': [{'name': 'app', 'password': '%s', 'tags': 'management'}],
                 'permissions': [{'user': 'app', 'vhost': '/', 'configure': '^app', 'write': '.*', 'read': '.*'}]}""".formatted(PASSWORD));
    }

    @AfterAll
    void stop() {
        server.close();
    }

    /** The logged events that contain the text, each as its key, user, protocol and result. */
    private List<String> logged(String text) throws IOException {
        List<String> events = new ArrayList<>();
        for (String line : Files.readAllLines(log)) {
            JsonNode fields = ManagementApiClient.parse(line).path("mdc");
            if (fields.toString().contains(text)) {
                assertThat(fields.path("peer_host").asText()).isEqualTo(Endpoints.HOST);
                events.add(Stream.of("event", "user_who_performed_action", "protocol", "result")
                        .map(name -> fields.path(name).asText())
                        .collect(Collectors.joining("|")));
            }
        }
        return events;
    }

    private SqsClient sqs(String key, String secret) {
        return at.sqs()
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(key, secret)))
                .build();
    }

    @Test
    void administrationIsLoggedWithoutItsSecrets() throws Exception {
        api.must("PUT", "users/ann", "{'password': '%s', 'tags': 'administrator'}".formatted(PASSWORD));
        api.must("PUT", "permissions/%2F/ann", "{'configure': '', 'write': '', 'read': '.*'}");
        JsonNode key = ManagementApiClient.parse(api.must("POST", "users/ann/keys", "{}"));
        api.call("PUT", "users/ann", "{'password': " + PASSWORD);
        new ManagementApiClient(at, "app", PASSWORD).call("DELETE", "users/ann", "");

        assertThat(logged("ann"))
                .containsExactly(
                        "user.created|guest|HTTP API|ok",
                        "user.tags.set|guest|HTTP API|ok",
                        "management.call|guest|HTTP API|ok",
                        "permission.created|guest|HTTP API|ok",
                        "management.call|guest|HTTP API|ok",
                        "user.key.created|guest|HTTP API|ok",
                        "management.call|guest|HTTP API|ok",
                        "management.call|guest|HTTP API|refused",
                        "management.call|app|HTTP API|refused");
        assertThat(Files.readString(log))
                .doesNotContain(PASSWORD, key.path("secret").asText());
    }

    @Test
    void aQueuesLifeIsLoggedAtEveryProtocol() throws Exception {
        try (JMSContext jms = at.jms().createContext();
                SqsClient sqs = sqs("guest", "guest");
                Connection rabbit = at.rabbit().newConnection()) {
            jms.createProducer().send(jms.createQueue("life"), "a-body-to-hide");
            sqs.purgeQueue(request -> request.queueUrl(
                    sqs.getQueueUrl(find -> find.queueName("life")).queueUrl()));
            api.must("DELETE", "queues/%2F/life/contents", "");
            rabbit.createChannel().queueDelete("life");
        }

        assertThat(logged("life"))
                .containsExactly(
                        "queue.created|guest|AMQP 1.0|ok",
                        "queue.purged|guest|SQS/SNS|ok",
                        "queue.purged|guest|HTTP API|ok",
                        "management.call|guest|HTTP API|ok",
                        "queue.deleted|guest|AMQP 0-9-1|ok");
        assertThat(Files.readString(log)).doesNotContain("a-body-to-hide");
    }

    @Test
    void refusedLoginsAreLoggedAtEveryProtocol() throws Exception {
        ConnectionFactory rabbit = at.rabbit();
        rabbit.setUsername("eve\n\"");
        assertThatThrownBy(rabbit::newConnection).isInstanceOf(IOException.class);
        assertThatThrownBy(() ->
                        at.jms().createConnection("app", "a-guess-to-hide").start())
                .isInstanceOf(JMSSecurityException.class);
        new ManagementApiClient(at, "app", "a-guess-to-hide").call("GET", "overview", "");
        for (String key : List.of("guest", "a-guess-to-hide")) {
            try (SqsClient sqs = sqs(key, "wrong")) {
                assertThatThrownBy(sqs::listQueues).hasMessageContaining("403");
            }
        }

        assertThat(logged("user.authentication.failure"))
                .containsExactly(
                        "user.authentication.failure|eve\n\"|AMQP 0-9-1|refused",
                        "user.authentication.failure|app|AMQP 1.0|refused",
                        "user.authentication.failure|app|HTTP API|refused",
                        "user.authentication.failure|guest|SQS/SNS|refused",
                        "user.authentication.failure||SQS/SNS|refused");
        assertThat(Files.readString(log)).doesNotContain("a-guess-to-hide");
    }

    @Test
    void aCallThatOnlyReadsIsLoggedIfItLacksARight() throws Exception {
        api.must("GET", "global-parameters", "");
        new ManagementApiClient(at, "app", PASSWORD).call("GET", "global-parameters", "");

        assertThat(logged("/api/global-parameters\"")).containsExactly("management.call|app|HTTP API|refused");
    }

    @Test
    void aParameterIsLoggedWithoutItsValue() throws Exception {
        api.must("PUT", "global-parameters/colour", "{'value': 'a-value-to-hide'}");
        api.must("DELETE", "global-parameters/colour", "");

        assertThat(logged("\"colour\""))
                .containsExactly("parameter.set|guest|HTTP API|ok", "parameter.cleared|guest|HTTP API|ok");
        assertThat(Files.readString(log)).doesNotContain("a-value-to-hide");
    }

    @Test
    void everyEventOfABurstIsPublished() throws Exception {
        ProcessBuilder command =
                QuaysideJar.command(List.of("-Xmx64m"), "--in-memory").redirectError(ProcessBuilder.Redirect.DISCARD);
        try (Server own = Server.start(command);
                Connection rabbit = own.endpoints().rabbit().newConnection()) {
            Channel listener = rabbit.createChannel();
            String events = listener.queueDeclare().getQueue();
            listener.queueBind(events, "amq.rabbitmq.event", "exchange.*");
            CountDownLatch missing = new CountDownLatch(20_000);
            listener.basicConsume(events, true, (tag, event) -> missing.countDown(), tag -> {});

            try (Connection busy = own.endpoints().rabbit().newConnection()) {
                Channel channel = busy.createChannel();
                for (int i = 0; i < 10_000; i++) {
                    channel.exchangeDeclareNoWait("burst", "direct", false, false, false, null);
                    channel.exchangeDeleteNoWait("burst", false);
                }
                await().atMost(Duration.ofMinutes(1))
                        .untilAsserted(() -> assertThat(missing.getCount()).isZero());
            }
        }
    }

    @Test
    void onlyAnAdministratorCanListenToEvents() throws Exception {
        try (Connection admin = at.rabbit().newConnection()) {
            Channel channel = admin.createChannel();
            String events = channel.queueDeclare().getQueue();
            channel.queueBind(events, "amq.rabbitmq.event", "request.*");
            ConnectionFactory factory = at.rabbit();
            factory.setUsername("app");
            factory.setPassword(PASSWORD);
            try (Connection app = factory.newConnection()) {
                Channel spy = app.createChannel();
                spy.queueDeclare("app-spy", false, true, true, null);
                assertThatThrownBy(() -> spy.queueBind("app-spy", "amq.rabbitmq.event", "#"))
                        .hasStackTraceContaining("needs the tag administrator");
            }

            GetResponse event = await().until(() -> channel.basicGet(events, true), Objects::nonNull);
            Map<String, Object> headers = event.getProps().getHeaders();
            assertThat(event.getEnvelope().getRoutingKey()).isEqualTo("request.refused");
            assertThat(headers.get("user_who_performed_action")).hasToString("app");
            assertThat(event.getProps().getTimestamp().toInstant().toEpochMilli())
                    .isEqualTo((long) headers.get("timestamp_in_ms") / 1000 * 1000);
        }
        assertThat(new ManagementApiClient(at, "app", PASSWORD)
                        .call("GET", "audit", "")
                        .statusCode())
                .isEqualTo(401);
        assertThat(new CliRunner(at).must("audit Bind"))
                .contains("request.refused", "app")
                .doesNotContain("user.created");
    }
}

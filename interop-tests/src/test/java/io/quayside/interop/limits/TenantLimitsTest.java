package io.quayside.interop.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.AmqpServer;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.JmsProvider;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.jms.QuaysideConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.ResourceAllocationRuntimeException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** Each limit, as the clients of every protocol meet it. */
class TenantLimitsTest {
    private static final String PUBLISH =
            "{'properties': {}, 'routing_key': 'q', 'payload': 'm', 'payload_encoding': 'string'}";

    private final Endpoints server = QuaysideJar.shared();
    private TestTenant tenant;
    private AwsClients aws;

    @BeforeEach
    void createTenant() throws Exception {
        tenant = new TestTenant(AmqpServer.QUAYSIDE);
        aws = new AwsClients(server, tenant.name);
        tenant.admin.must("PUT", "queues/" + tenant.name + "/q", "{'durable': true}");
    }

    @AfterEach
    void deleteTenant() throws Exception {
        aws.close();
        tenant.close();
    }

    private JMSContext jms() {
        return new QuaysideConnectionFactory(JmsProvider.url(server.amqpPort()) + "/" + tenant.name)
                .createContext(tenant.name, TestTenant.PASSWORD);
    }

    private HttpResponse<String> publishByApi() throws Exception {
        return tenant.api().call("POST", "exchanges/" + tenant.name + "/amq.default/publish", PUBLISH);
    }

    /** The row of the tenant's own list of limits. */
    private JsonNode usage(String scope, String limit) throws Exception {
        return tenant.api()
                .json("limits")
                .valueStream()
                .filter(row -> row.path("scope").asText().equals(scope)
                        && row.path("limit").asText().equals(limit))
                .findFirst()
                .orElseThrow();
    }

    private long queued() throws Exception {
        return tenant.admin
                .json("queues/" + tenant.name + "/q")
                .path("messages")
                .asLong();
    }

    @ParameterizedTest
    @ValueSource(strings = {"vhost", "user"})
    void connectionsOfAllProtocolsShareOneLimitThatSparesTheManagementApi(String scope) throws Exception {
        String named = "(" + scope + " limit max-connections)";
        tenant.limit(scope, "max-connections", 1);
        aws.send("q", "m");

        assertThatThrownBy(tenant::connect).rootCause().hasMessageContaining(named);
        assertThatThrownBy(() -> jms().start()).hasMessageContainingAll("ResourceAllocationException", named);
        try (AwsClients second = new AwsClients(server, tenant.name)) {
            assertThat(AwsClients.error(() -> second.send("q", "m")))
                    .startsWith("429 RequestThrottled")
                    .endsWith(named);
        }
        assertThat(usage(scope, "max-connections").toString()).contains("\"value\":1,\"used\":1,\"times_reached\":3");

        aws.close();
        await().ignoreExceptions().until(() -> tenant.connect().isOpen());
    }

    @Test
    void anAmqp10SessionCountsAsAChannelUntilItEnds() throws Exception {
        tenant.limit("user", "max-channels", 2);
        String url = JmsProvider.url(server.amqpPort()) + "?amqp.vhost=vhost:" + tenant.name;

        // Qpid's provider has a session for the connection, and another for each JMS session.
        try (jakarta.jms.Connection qpid =
                new JmsConnectionFactory(tenant.name, TestTenant.PASSWORD, url).createConnection()) {
            qpid.createSession().close();
            qpid.createSession().close();
            tenant.connect().createChannel();

            assertThatThrownBy(qpid::createSession).hasStackTraceContaining("(user limit max-channels)");
        }
    }

    @Test
    void noProtocolMakesAQueuePastTheLimit() throws Exception {
        String named = "(vhost limit max-queues)";
        tenant.limit("vhost", "max-queues", 1);

        assertThat(AwsClients.error(() -> aws.createQueue("new")))
                .startsWith("403 OverLimit")
                .endsWith(named);
        try (JMSContext jms = jms()) {
            assertThatThrownBy(() -> jms.createProducer().send(jms.createQueue("new"), "m"))
                    .isInstanceOf(ResourceAllocationRuntimeException.class)
                    .hasMessageContaining(named);
            assertThatThrownBy(jms::createTemporaryQueue).hasMessageContaining(named);
        }
        assertThat(usage("vhost", "max-queues").path("used").asInt()).isOne();
    }

    @Test
    void noProtocolStoresMoreThanTheLimitUntilAConsumerMakesRoom() throws Exception {
        String named = "(vhost limit max-stored-bytes)";
        String topic = aws.createTopic("t");
        aws.subscribe(topic, aws.urlOf("q"));
        aws.send("q", "x".repeat(5000));
        tenant.limit("vhost", "max-stored-bytes", 5000);

        Channel channel = tenant.connect().createChannel();
        channel.confirmSelect();
        channel.basicPublish("", "q", null, new byte[1]);
        assertThatThrownBy(() -> channel.waitForConfirms(30_000)).hasMessageContainingAll("reply-code=406", named);
        assertThat(List.of(AwsClients.error(() -> aws.send("q", "m")), AwsClients.error(() -> aws.publish(topic, "m"))))
                .allMatch(error -> error.startsWith("403 OverLimit") && error.endsWith(named));
        assertThat(publishByApi().body()).contains("bad_request", named);
        try (JMSContext jms = jms()) {
            assertThatThrownBy(() -> jms.createProducer().send(jms.createQueue("q"), "m"))
                    .isInstanceOf(ResourceAllocationRuntimeException.class)
                    .hasMessageContaining(named);
            assertThat(tenant.admin.anonymous("/metrics?queues=false").body())
                    .contains(
                            "quayside_vhost_usage{vhost=\"%s\",limit=\"max-stored-bytes\"} 5".formatted(tenant.name),
                            "quayside_vhost_limit{vhost=\"%s\",limit=\"max-stored-bytes\"} 5000\n"
                                    .formatted(tenant.name),
                            "quayside_vhost_limit_reached_total{vhost=\"%s\",limit=\"max-stored-bytes\"} 5\n"
                                    .formatted(tenant.name),
                            "quayside_user_usage{user=\"%s\",limit=\"max-channels\"} 1\n".formatted(tenant.name));

            aws.delete("q", aws.receive("q", 0).get(0));
            jms.createProducer().send(jms.createQueue("q"), "m");
        }
        assertThat(queued()).isOne();
    }

    @Test
    void aPublishOverHttpThatComesTooSoonGetsA429() throws Exception {
        String named = "(user limit max-publish-rate)";
        String topic = aws.createTopic("t");
        tenant.limit("user", "max-publish-rate", 1);
        aws.sqs.sendMessageBatch(request -> request.queueUrl("q")
                .entries(IntStream.range(0, 10)
                        .mapToObj(i -> SendMessageBatchRequestEntry.builder()
                                .id("e" + i)
                                .messageBody("m")
                                .build())
                        .toList()));

        assertThat(List.of(AwsClients.error(() -> aws.send("q", "m")), AwsClients.error(() -> aws.publish(topic, "m"))))
                .allMatch(error -> error.startsWith("429 RequestThrottled") && error.endsWith(named));
        assertThat(publishByApi())
                .matches(answer -> answer.statusCode() == 429 && answer.body().contains(named));
        assertThat(aws.bodies("q")).hasSize(10);
    }

    /** The 40 messages would take as many seconds, and lifting the limit lets the rest through. */
    private void requireSlowedAndNotLost(Callable<?> sendForty) throws Exception {
        tenant.limit("user", "max-publish-rate", 1);
        FutureTask<?> sending = new FutureTask<>(sendForty);
        new Thread(sending).start();

        await().until(() ->
                usage("user", "max-publish-rate").path("times_reached").asInt() >= 2);
        assertThat(queued()).isLessThan(20);
        tenant.admin.must("DELETE", "user-limits/" + tenant.name + "/max-publish-rate", "");

        sending.get(30, TimeUnit.SECONDS);
        assertThat(queued()).isEqualTo(40);
    }

    @Test
    void anAmqp091PublisherWaitsForTheRate() throws Exception {
        Channel channel = tenant.connect().createChannel();
        channel.confirmSelect();

        requireSlowedAndNotLost(() -> {
            for (int i = 0; i < 40; i++) {
                channel.basicPublish("", "q", null, new byte[1]);
            }
            return channel.waitForConfirms();
        });
    }

    @Test
    void aJmsProducerWaitsForTheRate() throws Exception {
        try (JMSContext jms = jms()) {
            requireSlowedAndNotLost(Executors.callable(() ->
                    IntStream.range(0, 40).forEach(i -> jms.createProducer().send(jms.createQueue("q"), "m"))));
        }
    }

    @Test
    void aTenantSeesOnlyItsOwnLimitsAndCannotChangeThem() throws Exception {
        try (TestTenant other = new TestTenant(AmqpServer.QUAYSIDE)) {
            for (TestTenant each : List.of(tenant, other)) {
                each.limit("vhost", "max-queues", 9);
                each.limit("user", "max-channels", 9);
            }

            for (String list : List.of("limits", "vhost-limits", "user-limits", "user-limits/" + tenant.name)) {
                assertThat(tenant.api().must("GET", list, ""))
                        .contains(tenant.name)
                        .doesNotContain(other.name, "guest");
            }
            assertThat(List.of(
                            tenant.api().call("GET", "user-limits/" + other.name, ""),
                            tenant.api().call("PUT", "user-limits/" + tenant.name + "/max-channels", "{'value': 99}"),
                            tenant.api().call("DELETE", "vhost-limits/" + tenant.name + "/max-queues", "")))
                    .allMatch(answer -> answer.statusCode() == 401);
        }
        assertThat(tenant.admin.json("audit?name=" + tenant.name).findValuesAsText("event"))
                .contains("vhost.limits.set", "user.limits.set");
    }

    @Test
    void theCommandLineSetsListsAndClearsLimits() throws Exception {
        CliRunner cli = new CliRunner(server);
        tenant.limit("vhost", "max-queues", 9);

        cli.must("limits set max-channels=3 max-publish-rate=50 --of-user " + tenant.name);
        cli.must("limits clear max-queues --vhost " + tenant.name);

        assertThat(cli.must("limits --of-user " + tenant.name))
                .containsPattern("max-publish-rate +0 +50 +0")
                .doesNotContain("vhost");
        assertThat(tenant.admin.json("vhost-limits/" + tenant.name)).isEmpty();
    }
}

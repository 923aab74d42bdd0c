package io.quayside.interop.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.quayside.interop.fixtures.AmqpServer;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The limits that RabbitMQ has too, on both servers. RabbitMQ counts connections and channels a moment late. */
@ParameterizedClass(name = "on {0}")
@EnumSource(AmqpServer.class)
class RabbitLimitsTest {
    @Parameter
    AmqpServer server;

    @AutoClose
    private TestTenant tenant;

    @BeforeEach
    void createTenant() throws Exception {
        tenant = new TestTenant(server);
    }

    private static void soon(ThrowingRunnable assertion) {
        await().pollDelay(Duration.ZERO).ignoreExceptions().untilAsserted(assertion);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            vhost | access to vhost '$N' refused for user '$N': connection limit (1) is reached
            user  | user connection limit (1) is reached""")
    void aConnectionPastTheLimitIsRefusedUntilOneCloses(String scope, String text) throws Exception {
        tenant.limit(scope, "max-connections", 1);
        Connection first = tenant.connect();

        soon(() -> assertThatThrownBy(() -> tenant.connect().close())
                .rootCause()
                .hasMessageContainingAll("reply-code=530", text.replace("$N", tenant.name)));
        first.close();

        soon(() -> assertThat(tenant.connect().isOpen()).isTrue());
    }

    @Test
    void aChannelPastTheUsersLimitClosesItsConnectionAndNoOther() throws Exception {
        tenant.limit("user", "max-channels", 1);
        Channel first = tenant.connect().createChannel();

        soon(() -> assertThatThrownBy(() -> tenant.connect().createChannel().close())
                .rootCause()
                .hasMessageContainingAll(
                        "connection error", "reply-code=530", "number of channels opened for user", "user limit of"));
        first.close();

        soon(() -> assertThat(tenant.connect().createChannel().isOpen()).isTrue());
    }

    @Test
    void aQueuePastTheLimitIsRefusedAtEveryWayToDeclareIt() throws Exception {
        tenant.limit("vhost", "max-queues", 1);
        Connection connection = tenant.connect();
        connection.createChannel().queueDeclare("first", true, false, false, null);

        assertThatThrownBy(() -> connection.createChannel().queueDeclare("second", false, true, false, null))
                .rootCause()
                .hasMessageContaining(
                        "reply-code=406, reply-text=PRECONDITION_FAILED - cannot declare queue 'second': queue limit in vhost '%s' (1) is reached",
                        tenant.name);
        assertThat(List.of(
                        tenant.api().call("PUT", "queues/" + tenant.name + "/second", "{'durable': true}"),
                        tenant.admin.call(
                                "POST",
                                "definitions/" + tenant.name,
                                "{'queues': [{'name': 'second', 'durable': true}]}")))
                .allMatch(answer -> answer.statusCode() == 400 && answer.body().contains("limit"));

        connection.createChannel().queueDeclare("first", true, false, false, null);
        tenant.limit("vhost", "max-queues", -1);
        assertThat(connection.createChannel().queueDeclare().getQueue()).isNotEmpty();
    }

    @Test
    void limitsThatQuaysideExportsAreLoaded() throws Exception {
        try (TestTenant source = new TestTenant(AmqpServer.QUAYSIDE)) {
            source.limit("vhost", "max-queues", 7);
            source.limit("vhost", "max-stored-bytes", 8);
            JsonNode parameters =
                    source.admin.json("definitions/" + source.name).path("parameters");

            tenant.admin.must("POST", "definitions/" + tenant.name, "{'parameters': " + parameters + "}");
        }

        assertThat(tenant.admin.json("vhost-limits/" + tenant.name).at("/0/value"))
                .hasToString(
                        server == AmqpServer.QUAYSIDE
                                ? "{\"max-queues\":7,\"max-stored-bytes\":8}"
                                : "{\"max-queues\":7}");
    }
}

package io.quayside.interop.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import io.quayside.bench.brokers.LoopbackPorts;
import io.quayside.bridge.management.ManagementClient;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.RealRabbitMq;
import org.junit.jupiter.api.Test;

class ConsoleBridgesTest extends ConsoleCase {
    @Test
    void aBridgeToRabbitMqIsMadeMendedPausedAndDeleted() throws Exception {
        Endpoints rabbit = RealRabbitMq.endpoints();
        ManagementApiClient old = new ManagementApiClient(rabbit, "guest", "guest");
        String password = "p@ss:w/rd 100%";
        old.must("PUT", "users/" + vhost, "{'password': '" + password + "', 'tags': ''}");
        old.must("PUT", "permissions/%2F/" + vhost, "{'configure': '.*', 'write': '.*', 'read': '.*'}");
        old.must("PUT", "queues/%2F/" + vhost, "{'durable': true}");
        declare("outbox", null);
        send("outbox", null, "1", "2", "3");

        open("bridges");
        tab.press("New bridge");
        tab.fill("name", "to-rabbit");
        tab.fill("from-name", "outbox");
        tab.choose("to-kind", "rabbitmq");
        tab.fill("to-url", "amqp://" + Endpoints.HOST + ":" + LoopbackPorts.freePorts(1)[0]);
        tab.fill("to-user", vhost);
        tab.fill("to-password", password);
        tab.fill("to-name", vhost);
        savePicture("new bridge");
        confirm("Save");
        tab.shows("tbody", "retrying", "cannot connect");
        assertThat(tab.evaluate("document.body.outerHTML").asText()).doesNotContain("p@ss", "p%40ss");
        pressAndConfirm("Pause");
        tab.shows("tbody", "paused", "cannot connect");
        pressAndConfirm("Resume");

        tab.press("Edit");
        tab.fill("to-url", "amqp://" + Endpoints.HOST + ":" + rabbit.amqpPort());
        confirm("Save");
        tab.shows("tbody td.number", "3");
        pressAndConfirm("Pause");
        tab.shows("tbody", "paused");
        assertThat(tab.text("tbody td.number")).isEqualTo("3");
        try (Connection connection = rabbit.rabbit().newConnection()) {
            assertThat(connection.createChannel().queueDelete(vhost).getMessageCount())
                    .isEqualTo(3);
        }

        pressAndConfirm("Delete", "stops moving messages");
        tab.shows("main", "No bridges");
        old.must("DELETE", "users/" + vhost, "");
    }

    @Test
    void aMigrationShowsWhereEachQueueIsConsumed() throws Exception {
        ManagementApiClient old = new ManagementApiClient(RealRabbitMq.endpoints(), "guest", "guest");
        old.must("PUT", "vhosts/" + vhost, "");
        old.must("PUT", "queues/" + vhost + "/" + ManagementClient.path(MARKUP), "{'durable': true}");
        new CliRunner(server).must("migrate start --from " + old.url() + " --vhost " + vhost);
        open("bridges");

        tab.press("migration");

        tab.shows("h1", "Migration from RabbitMQ");
        tab.shows("table", "Consumers on RabbitMQ", MARKUP, "Both");
        old.must("DELETE", "vhosts/" + vhost, "");
    }
}

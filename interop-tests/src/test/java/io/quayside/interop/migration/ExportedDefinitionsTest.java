package io.quayside.interop.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.AmqpServer;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a real RabbitMQ exports, given to a new Quayside. */
class ExportedDefinitionsTest {
    @Test
    void anApplicationFindsAllAsItLeftIt(@TempDir Path directory) throws Exception {
        ManagementApiClient rabbit = AmqpServer.RABBITMQ.management();
        rabbit.load("""
                {'vhosts': [{'name': 'shop'}],
                 'users': [{'name': 'till', 'password': 'sécret', 'tags': ''}],
                 'permissions': [{'user': 'till', 'vhost': 'shop', 'configure': '.*', 'write': '.*', 'read': '^(?!audit)'}],
                 'topic_permissions': [{'user': 'till', 'vhost': 'shop', 'exchange': 'sales', 'write': '^uk', 'read': '.*'}]}""");
        rabbit.must("PUT", "policies/shop/short", "{'pattern':'^audit','definition':{'max-length':3}}");
        rabbit.must("PUT", "operator-policies/shop/shorter", "{'pattern':'^audit','definition':{'max-length':2}}");
        try (Connection connection = asTill(rabbit.at())) {
            Channel channel = connection.createChannel();
            declare(channel);
            channel.exchangeBind("inner", "sales", "uk.#");
            channel.queueBind("audit", "inner", "");
            channel.queueBind("orders", "sales", "*.order");
            channel.queueDeclare(
                    "log",
                    true,
                    false,
                    false,
                    Map.of(
                            "x-queue-type",
                            "stream",
                            "x-max-age",
                            "7D",
                            "x-initial-cluster-size",
                            1,
                            "x-queue-leader-locator",
                            "client-local"));
            channel.queueBind("log", "sales", "#");
        }
        Path export = Files.writeString(directory.resolve("export.json"), rabbit.must("GET", "definitions", ""));
        String data = "--data-dir=" + directory.resolve("data");

        try (Server loading = QuaysideJar.start(List.of(), data, "--definitions=" + export)) {
            assertThat(Files.readString(QuaysideJar.LOG))
                    .doesNotContain("Not carried over: queue 'log' in vhost 'shop'");
            loading.kill();
        }

        try (Server server = QuaysideJar.start(List.of(), data);
                Connection connection = asTill(server.endpoints())) {
            Channel channel = connection.createChannel();
            declare(channel);
            for (int i = 0; i < 4; i++) {
                channel.basicPublish("sales", "uk.order", null, new byte[0]);
            }
            assertThat(List.of(
                            channel.messageCount("orders"), channel.messageCount("audit"), channel.messageCount("log")))
                    .containsExactly(4L, 2L, 4L);
            assertThatThrownBy(() -> connection.createChannel().basicGet("audit", true))
                    .rootCause()
                    .hasMessageContaining("read access");
            channel.basicPublish("sales", "us.order", null, new byte[0]);
            await().untilAsserted(() -> assertThat(channel.getCloseReason()).hasMessageContaining("topic 'us.order'"));
        }
    }

    private static void declare(Channel channel) throws IOException {
        channel.exchangeDeclare("sales", "topic", true, false, Map.of("alternate-exchange", "amq.fanout"));
        channel.exchangeDeclare("inner", "fanout", true, false, true, null);
        channel.queueDeclare("orders", true, false, false, Map.of("x-queue-type", "quorum", "x-delivery-limit", 3));
        channel.queueDeclare("audit", true, false, false, Map.of("x-message-ttl", 600_000));
    }

    private static Connection asTill(Endpoints at) throws Exception {
        ConnectionFactory factory = at.rabbit();
        factory.setUsername("till");
        factory.setPassword("sécret");
        factory.setVirtualHost("shop");
        return factory.newConnection();
    }
}

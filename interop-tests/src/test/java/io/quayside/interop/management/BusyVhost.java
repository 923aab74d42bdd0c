package io.quayside.interop.management;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.RabbitComparisonCase;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A vhost with one of everything that the management API lists, and a client that has published and is consuming. */
final class BusyVhost implements AutoCloseable {
    final String name;
    final ManagementApiClient api;
    final Channel channel;
    private final Connection connection;

    BusyVhost(Endpoints server, String name) throws Exception {
        this.name = name;
        api = new ManagementApiClient(server, "guest", "guest");
        api.must("PUT", "vhosts/" + name, "{'description': 'busy', 'tags': 'a,b'}");
        api.must("PUT", "policies/" + name + "/p", "{'pattern': '^classic$', 'definition': {'max-length': 100}}");
        api.must(
                "PUT",
                "operator-policies/" + name + "/o",
                "{'pattern': '^classic$', 'apply-to': 'queues', 'definition': {'message-ttl': 600000}}");
        api.must(
                "PUT",
                "topic-permissions/" + name + "/guest",
                "{'exchange': 'amq.topic', 'write': '.*', 'read': '.*'}");
        ConnectionFactory factory = server.rabbit();
        factory.setVirtualHost(name);
        factory.setAutomaticRecoveryEnabled(false);
        connection = factory.newConnection(name);
        channel = connection.createChannel();
        channel.confirmSelect();
        channel.exchangeDeclare("x", "direct", true);
        channel.queueDeclare("classic", true, false, false, null);
        channel.queueDeclare("quorum", true, false, false, Map.of("x-queue-type", "quorum"));
        channel.queueDeclare("exclusive", false, true, false, null);
        channel.queueBind("classic", "x", "k");
        channel.queueBind("quorum", "x", "k");
        for (int i = 0; i < 3; i++) {
            channel.basicPublish("x", "k", null, new byte[10]);
        }
        channel.basicPublish("x", "dropped", null, new byte[200]);
        channel.basicPublish("x", "returned", true, null, new byte[200]);
        channel.basicPublish("x", "returned", true, null, new byte[200]);
        channel.waitForConfirmsOrDie(30_000);
        channel.basicGet("exclusive", true);
        channel.basicQos(1);
        BlockingQueue<String> deliveries = new LinkedBlockingQueue<>();
        channel.basicConsume(
                "classic", false, "tag", false, true, null, (tag, delivery) -> deliveries.add(tag), tag -> {});
        RabbitComparisonCase.next(deliveries);
    }

    /** The connection's name, encoded for a path. */
    String connectionInPath() throws Exception {
        return URLEncoder.encode(
                        api.json("vhosts/" + name + "/connections")
                                .get(0)
                                .path("name")
                                .asText(),
                        UTF_8)
                .replace("+", "%20");
    }

    @Override
    public void close() throws IOException {
        connection.abort();
        try {
            api.must("DELETE", "vhosts/" + name, "");
        } catch (Exception e) {
            throw new IOException(e);
        }
    }
}

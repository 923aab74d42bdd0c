package io.quayside.interop.migration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Each test has a vhost of its own on RabbitMQ, and a new Quayside. */
abstract class MigrationCase {
    static final String SHOP = """
            {'vhosts': [{'name': 'VHOST'}],
             'permissions': [{'user': 'guest', 'vhost': 'VHOST', 'configure': '.*', 'write': '.*', 'read': '.*'}],
             'exchanges': [{'vhost': 'VHOST', 'name': 'orders', 'type': 'topic', 'durable': true, 'auto_delete': false, 'arguments': {}}],
             'queues': [{'vhost': 'VHOST', 'name': 'billing', 'durable': true, 'auto_delete': false, 'arguments': {'x-queue-type': 'quorum'}},
                        {'vhost': 'VHOST', 'name': 'eu.shipping', 'durable': true, 'auto_delete': false, 'arguments': {}}],
             'bindings': [{'vhost': 'VHOST', 'source': 'orders', 'destination': 'billing', 'destination_type': 'queue', 'routing_key': 'order.*', 'arguments': {}},
                          {'vhost': 'VHOST', 'source': 'orders', 'destination': 'eu.shipping', 'destination_type': 'queue', 'routing_key': '#', 'arguments': {}}]}
            """;

    private static final Queue<MigrationCase> FINISHED = new ConcurrentLinkedQueue<>();

    final String vhost = QuaysideJar.uniqueName();
    final Endpoints rabbit;
    final ManagementApiClient old;
    final NumberedLoad load = new NumberedLoad(vhost, "orders");
    private final List<Connection> connections = new ArrayList<>();
    private Server server;
    Endpoints quayside;
    ManagementApiClient management;

    MigrationCase(Endpoints rabbit) {
        this.rabbit = rabbit;
        this.old = new ManagementApiClient(rabbit, "guest", "guest");
    }

    @BeforeEach
    void start() throws Exception {
        old.load(SHOP.replace("VHOST", vhost));
        server = QuaysideJar.start(List.of("-Xmx256m"), "--in-memory");
        quayside = server.endpoints();
        management = new ManagementApiClient(quayside, "guest", "guest");
    }

    @AfterEach
    void stop() throws Exception {
        load.close();
        connections.forEach(Connection::abort);
        server.close();
        FINISHED.add(this);
    }

    /** Only at the end of a class, so that no vhost vanishes while a concurrent test exports RabbitMQ's definitions. */
    @AfterAll
    static void deleteVhosts() throws Exception {
        for (MigrationCase test = FINISHED.poll(); test != null; test = FINISHED.poll()) {
            test.old.must("DELETE", "vhosts/" + test.vhost, "");
        }
    }

    String line(String step) {
        return "migrate " + step + " --from " + old.url() + " --to " + management.url() + " --vhost " + vhost;
    }

    String migrate(String step) throws Exception {
        return new CliRunner(quayside).must(line(step));
    }

    Channel channel(Endpoints at) throws Exception {
        connections.add(connect(at, vhost));
        return connections.get(connections.size() - 1).createChannel();
    }

    void closeConnectionsTo(Endpoints at) {
        connections.stream()
                .filter(connection -> connection.getPort() == at.amqpPort())
                .forEach(Connection::abort);
    }

    void assertRabbitIsAsItWas() throws Exception {
        assertThat(old.must("GET", "definitions/" + vhost, "")).doesNotContain("quayside");
        assertThat(management.json("bridges")).isEmpty();
    }

    /** Returns what a step that must be refused says. */
    String refusal(String step) throws Exception {
        CliRunner.Result result = new CliRunner(quayside).run("", line(step));
        assertThat(result.code()).as(result.output() + result.errors()).isOne();
        return result.output() + result.errors();
    }

    /** The migration's row for a queue, or a missing node. */
    JsonNode statusOf(String queue) throws Exception {
        return management
                .json("bridges/" + vhost + "/migration")
                .path("queues")
                .valueStream()
                .filter(row -> row.path("name").asText().equals(queue))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    static Connection connect(Endpoints at, String vhost) throws Exception {
        ConnectionFactory factory = at.rabbit();
        factory.setVirtualHost(vhost);
        return factory.newConnection();
    }
}

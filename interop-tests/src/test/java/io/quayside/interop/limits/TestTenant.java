package io.quayside.interop.limits;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.quayside.interop.fixtures.AmqpServer;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import java.util.ArrayList;
import java.util.List;

/** A new vhost, and a user of the same name whose access key and secret are that name too. */
final class TestTenant implements AutoCloseable {
    /** It is the only password whose hash is quick to make. */
    static final String PASSWORD = "guest";

    final String name = QuaysideJar.uniqueName();
    final ManagementApiClient admin;
    private final AmqpServer server;
    private final List<Connection> connections = new ArrayList<>();

    TestTenant(AmqpServer server) throws Exception {
        this.server = server;
        this.admin = server.management();
        admin.must("PUT", "vhosts/" + name, "{}");
        admin.load("""
                {'users': [{'name': '$N', 'password': 'guest', 'tags': 'management', 'access_keys': [{'id': '$N', 'secret': '$N', 'vhost': '$N'}]}],
                 'permissions': [{'user': '$N', 'vhost': '$N', 'configure': '.*', 'write': '.*', 'read': '.*'}]}""".replace("$N", name));
    }

    /** @param scope {@code vhost} or {@code user} */
    void limit(String scope, String limit, long value) throws Exception {
        admin.must("PUT", scope + "-limits/" + name + "/" + limit, "{'value': " + value + "}");
    }

    Connection connect() throws Exception {
        ConnectionFactory factory = server.factory();
        factory.setVirtualHost(name);
        factory.setUsername(name);
        factory.setPassword(PASSWORD);
        Connection connection = factory.newConnection();
        connections.add(connection);
        return connection;
    }

    ManagementApiClient api() {
        return new ManagementApiClient(server.endpoints(), name, PASSWORD);
    }

    @Override
    public void close() throws Exception {
        connections.forEach(Connection::abort);
        admin.must("DELETE", "vhosts/" + name, "");
        admin.must("DELETE", "users/" + name, "");
    }
}

package io.quayside.amqp.v10;

import static java.util.Objects.requireNonNullElse;

import io.quayside.amqp.transport.ServerProperties;
import io.quayside.core.access.Catalog;
import io.quayside.core.api.Request;
import io.quayside.core.message.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.engine.Connection;
import org.apache.qpid.proton.engine.EndpointState;

/** Reads the client's open frame, and builds the server's. */
record OpenHandshake(Connection connection) {
    /** As in RabbitMQ, a client selects a vhost with this prefix in the hostname field. */
    private static final String VHOST_PREFIX = "vhost:";

    private static final Symbol INSTANCE = Symbol.valueOf("quayside:instance");

    String vhost() {
        String host = requireNonNullElse(connection.getRemoteHostname(), "");
        return host.startsWith(VHOST_PREFIX) ? host.substring(VHOST_PREFIX.length()) : Catalog.DEFAULT_VHOST;
    }

    /** The client's properties, without its secret instance id, since other users may see them. */
    Map<String, Value> clientProperties() {
        Map<String, Value> properties = new TreeMap<>();
        remoteProperties()
                .forEach((name, value) -> properties.put(String.valueOf(name), Value.of(String.valueOf(value))));
        properties.remove(INSTANCE.toString());
        return properties;
    }

    Request.SetClientId clientIdRequest() {
        return new Request.SetClientId(
                requireNonNullElse(connection.getRemoteContainer(), ""),
                Capability.SOLE_CONNECTION.isIn(connection.getRemoteDesiredCapabilities()),
                remoteProperties().get(INSTANCE) instanceof String secret ? secret : "");
    }

    boolean isRabbitMqJavaClient() {
        return "RabbitMQ".equals(remoteProperties().get(Symbol.valueOf("product")));
    }

    void accept(ServerProperties serverProperties, String node) {
        Map<Symbol, Object> properties = new HashMap<>();
        serverProperties.asMap().forEach((key, value) -> properties.put(Symbol.valueOf(key), value));
        properties.put(Symbol.valueOf("node"), node);
        connection.setProperties(properties);
        connection.setOfferedCapabilities(Capability.symbols(Stream.of(
                Capability.ANONYMOUS_RELAY,
                Capability.DELAYED_DELIVERY,
                Capability.LINK_PAIRS,
                Capability.SHARED_SUBSCRIPTIONS,
                Capability.SOLE_CONNECTION)));
        connection.open();
    }

    /** A close must follow an open. The property tells a JMS client that this open precedes an error. */
    void refuseIfUnanswered() {
        if (connection.getLocalState() == EndpointState.UNINITIALIZED) {
            connection.setProperties(Map.of(Symbol.valueOf("amqp:connection-establishment-failed"), true));
            connection.open();
        }
    }

    private Map<Symbol, Object> remoteProperties() {
        return requireNonNullElse(connection.getRemoteProperties(), Map.of());
    }
}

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
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.transport.Open;

/** Reads the client's open frame, and builds the server's. */
record OpenHandshake(Open remote) {
    /** As in RabbitMQ, a client selects a vhost with this prefix in the hostname field. */
    private static final String VHOST_PREFIX = "vhost:";

    private static final Symbol INSTANCE = Symbol.valueOf("quayside:instance");

    String vhost() {
        String host = requireNonNullElse(remote.getHostname(), "");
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
                profile().clientId(),
                Capability.SOLE_CONNECTION.isIn(remote.getDesiredCapabilities()),
                remoteProperties().get(INSTANCE) instanceof String secret ? secret : "");
    }

    ClientProfile profile() {
        boolean isQpidJms = isProduct("QpidJMS");
        return new ClientProfile(
                requireNonNullElse(remote.getContainerId(), ""),
                isQpidJms,
                isQpidJms || Capability.REPORTS_FAILURES.isIn(remote.getOfferedCapabilities()));
    }

    boolean isRabbitMqJavaClient() {
        return isProduct("RabbitMQ");
    }

    private boolean isProduct(String name) {
        return name.equals(remoteProperties().get(Symbol.valueOf("product")));
    }

    /** How often the client wants a frame, or 0. */
    long idleTimeoutMillis() {
        return remote.getIdleTimeOut() == null ? 0 : remote.getIdleTimeOut().longValue();
    }

    /** @param idleTimeoutMillis as AMQP recommends, the client is told half of it */
    static Open acceptance(ServerProperties serverProperties, String node, int idleTimeoutMillis) {
        Map<Symbol, Object> properties = new HashMap<>();
        serverProperties.asMap().forEach((key, value) -> properties.put(Symbol.valueOf(key), value));
        properties.put(Symbol.valueOf("node"), node);
        Open open = openWith(properties);
        open.setIdleTimeOut(UnsignedInteger.valueOf(idleTimeoutMillis / 2));
        open.setOfferedCapabilities(Capability.symbols(Stream.of(
                Capability.ANONYMOUS_RELAY,
                Capability.DELAYED_DELIVERY,
                Capability.LINK_PAIRS,
                Capability.SHARED_SUBSCRIPTIONS,
                Capability.SOLE_CONNECTION)));
        return open;
    }

    /** A close must follow an open. The property tells a JMS client that this open precedes an error. */
    static Open refusal() {
        return openWith(Map.of(Symbol.valueOf("amqp:connection-establishment-failed"), true));
    }

    private static Open openWith(Map<Symbol, Object> properties) {
        Open open = new Open();
        open.setContainerId("quayside");
        open.setProperties(properties);
        return open;
    }

    private Map<Symbol, Object> remoteProperties() {
        return requireNonNullElse(remote.getProperties(), Map.of());
    }
}

package io.quayside.core.report;

import io.quayside.core.message.Value;
import java.net.InetAddress;
import java.util.Map;

/**
 * A connection, as its protocol module describes it.
 *
 * @param tlsVersion empty for a connection without TLS
 * @param properties what the client says about itself
 * @param negotiated the settings that were agreed, under the management API's names
 */
public record ConnectionInfo(
        Protocol protocol,
        Endpoint peer,
        Endpoint local,
        String tlsVersion,
        long connectedAt,
        Map<String, Value> properties,
        Map<String, Value> negotiated) {
    public record Endpoint(String host, int port) {
        public Endpoint(InetAddress address, int port) {
            this(address.getHostAddress(), port);
        }

        @Override
        public String toString() {
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
        }
    }

    public String name() {
        return name(peer, local);
    }

    public static String name(Endpoint peer, Endpoint local) {
        return peer + " -> " + local;
    }
}

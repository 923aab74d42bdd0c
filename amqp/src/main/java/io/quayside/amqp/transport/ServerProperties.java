package io.quayside.amqp.transport;

import java.util.Map;

/** The properties that the server announces. Clients adapt to the product and version, so those are RabbitMQ's. */
public record ServerProperties(String quaysideVersion, String serverId) {
    public Map<String, String> asMap() {
        return Map.of(
                "product",
                "RabbitMQ",
                "version",
                "4.3.0",
                "platform",
                "Quayside",
                "quayside_version",
                quaysideVersion,
                "quayside_id",
                serverId,
                "cluster_name",
                "quayside",
                "copyright",
                "The Quayside authors",
                "information",
                "Licensed under the Apache License 2.0");
    }
}

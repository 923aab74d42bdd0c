package io.quayside.admin.api;

import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.identity.IdentityServices;
import io.quayside.net.ConnectionLimiter;
import io.quayside.net.TrustedProxies;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The facts about the server that the API reports and that the core does not know.
 *
 * @param awsPublicUrl the start of queue URLs, or null if each request gives it
 * @param certificateExpiry when the TLS certificate expires, if there is one
 * @param metadataCheck why SQS or SNS could not work with a resource's imported metadata, if they could not
 */
public record ServerInfo(
        String node,
        String version,
        Instant startedAt,
        String awsRegion,
        @Nullable URI awsPublicUrl,
        Supplier<List<ListenerPort>> ports,
        ConnectionLimiter connections,
        TrustedProxies proxies,
        IdentityServices identity,
        Supplier<Optional<Instant>> certificateExpiry,
        BiFunction<Resource, ResourceMetadata, Optional<String>> metadataCheck) {
    /** The version that the API reports, since clients choose their behaviour by it. */
    public static final String RABBITMQ_VERSION = "4.3.0";

    /** Tools show or parse an Erlang version, so they get one that no Erlang has. */
    public static final String ERLANG_VERSION = "0.0.0";

    /** @param protocol as RabbitMQ names it, such as {@code amqp/ssl} */
    public record ListenerPort(String protocol, InetSocketAddress address) {}
}

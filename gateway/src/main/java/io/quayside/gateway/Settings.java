package io.quayside.gateway;

import io.quayside.bridge.spec.AllowedHosts;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.cluster.ClusterSettings;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a server runs.
 *
 * @param dataDirectory null to store nothing
 * @param publicUrl what queue URLs start with, or null for the scheme and host of each request
 * @param region the region that ARNs carry
 * @param encryptedVolume whether the data directory is on one, so that AWS's clients may ask for encryption
 * @param acceptAnyCredentials for tests: whatever a client offers stands for the user {@code guest}
 * @param definitions a file that RabbitMQ exported, to load at the start
 * @param jmx false for a server that shares its JVM with others, whose beans would have the same names
 * @param allowedHosts where bridges and SNS subscriptions may POST
 * @param cluster null for a server on its own
 */
public record Settings(
        @Nullable Path dataDirectory,
        InetAddress bind,
        Ports ports,
        @Nullable Tls tls,
        @Nullable URI publicUrl,
        String region,
        boolean encryptedVolume,
        boolean acceptAnyCredentials,
        @Nullable Path definitions,
        @Nullable FirstAdministrator administrator,
        boolean jmx,
        AllowedHosts allowedHosts,
        List<BridgeSpec> bridges,
        @Nullable ClusterSettings cluster) {
    public static final String DEFAULT_REGION = "us-east-1";
    public static final Path DEFAULT_DIRECTORY = Path.of("quayside-data");

    /** 0 picks a free port. */
    public record Ports(int amqp, int http, int admin) {}

    /**
     * @param clientAuthorities who may vouch for clients, or null to ask them for no certificate
     * @param exclusive whether the plain ports stay on loopback
     */
    public record Tls(
            Path certificate,
            Path key,
            @Nullable Path clientAuthorities,
            boolean requiresClientCertificate,
            boolean exclusive,
            Ports ports) {}
}

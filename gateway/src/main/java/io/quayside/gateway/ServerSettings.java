package io.quayside.gateway;

import io.quayside.bridge.spec.AllowedHosts;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.cluster.ClusterSettings;
import io.quayside.core.disk.Encryption;
import io.quayside.identity.IdentitySettings;
import io.quayside.net.TrustedProxies;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a server runs.
 *
 * @param dataDirectory null to store nothing
 * @param publicUrl the prefix of queue URLs, or null for the scheme and host of each request
 * @param region the region that ARNs carry
 * @param accountId the AWS account id that the vhost {@code /} must have, or null for any
 * @param encryption the keys of the stored data
 * @param encryptedVolume whether the data directory is on an encrypted volume, so that AWS clients may ask for
 *     encryption
 * @param acceptAnyCredentials for tests: any credentials log in as the user {@code guest}
 * @param definitions a file that RabbitMQ exported, to load at the start
 * @param jmx false for a server that shares its JVM with other servers, whose beans would have the same names
 * @param allowedHosts where bridges and SNS subscriptions may POST
 * @param cluster null for a server on its own
 */
public record ServerSettings(
        @Nullable Path dataDirectory,
        InetAddress bind,
        Ports ports,
        @Nullable Tls tls,
        TrustedProxies proxies,
        @Nullable URI publicUrl,
        String region,
        @Nullable String accountId,
        Encryption encryption,
        boolean encryptedVolume,
        boolean acceptAnyCredentials,
        IdentitySettings identity,
        @Nullable Path definitions,
        @Nullable FirstAdministrator administrator,
        boolean jmx,
        AllowedHosts allowedHosts,
        List<BridgeSpec> bridges,
        @Nullable ClusterSettings cluster) {
    public static final String DEFAULT_REGION = "us-east-1";
    public static final Path DEFAULT_DIRECTORY = Path.of("quayside-data");

    /** Port 0 picks a free port. */
    public record Ports(int amqp, int http, int admin) {}

    /**
     * @param clientCaFile the CA file for client certificates, or null to ask clients for no certificate
     * @param tlsOnly whether the plain ports stay on loopback
     */
    public record Tls(
            Path certificate,
            Path key,
            @Nullable Path clientCaFile,
            boolean requiresClientCertificate,
            boolean tlsOnly,
            Ports ports) {}
}

package io.quayside.gateway;

import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How a server runs. Port 0 picks a free port.
 *
 * @param dataDirectory null to store nothing
 * @param publicUrl what queue URLs start with, or null for the scheme and host of each request
 * @param region the region that ARNs carry
 * @param encryptedVolume whether the data directory is on one, so that AWS's clients may ask for encryption
 * @param acceptAnyCredentials for tests: whatever a client offers stands for the user {@code guest}
 * @param definitions a file that RabbitMQ exported, to load at the start
 */
public record Settings(
        @Nullable Path dataDirectory,
        InetAddress bind,
        int amqpPort,
        int httpPort,
        int adminPort,
        @Nullable URI publicUrl,
        String region,
        boolean encryptedVolume,
        boolean acceptAnyCredentials,
        @Nullable Path definitions) {
    public static final String DEFAULT_REGION = "us-east-1";

    /** On loopback and on free ports, storing nothing. */
    public static Settings inMemory() {
        return new Settings(null, InetAddress.getLoopbackAddress(), 0, 0, 0, null, DEFAULT_REGION, false, false, null);
    }

    public Settings withDefinitions(Path file) {
        return new Settings(
                dataDirectory,
                bind,
                amqpPort,
                httpPort,
                adminPort,
                publicUrl,
                region,
                encryptedVolume,
                acceptAnyCredentials,
                file);
    }
}

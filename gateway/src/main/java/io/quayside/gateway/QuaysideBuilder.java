package io.quayside.gateway;

import io.quayside.bridge.spec.AllowedHosts;
import io.quayside.core.access.Catalog;
import io.quayside.identity.IdentitySettings;
import io.quayside.net.TrustedProxies;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sets up a server that runs inside another program: on loopback, and on free ports unless others are given. */
public final class QuaysideBuilder {
    private @Nullable Path dataDirectory = ServerSettings.DEFAULT_DIRECTORY;
    private ServerSettings.Ports ports = new ServerSettings.Ports(0, 0, 0);
    private String region = ServerSettings.DEFAULT_REGION;
    private @Nullable String accountId;
    private boolean encryptedVolume;
    private @Nullable Path encryptionKeyFile;
    private @Nullable Path decryptionKeyFile;
    private boolean acceptAnyCredentials;
    private @Nullable Path definitions;
    private List<String> allowedHosts = List.of();

    QuaysideBuilder() {}

    public QuaysideBuilder inMemory() {
        dataDirectory = null;
        return this;
    }

    public QuaysideBuilder dataDirectory(Path directory) {
        dataDirectory = directory;
        return this;
    }

    public QuaysideBuilder ports(int amqp, int http, int admin) {
        ports = new ServerSettings.Ports(amqp, http, admin);
        return this;
    }

    public QuaysideBuilder region(String name) {
        region = name;
        return this;
    }

    /**
     * The AWS account id of the vhost {@code /}. A data directory keeps the id that it began with.
     *
     * @throws IllegalArgumentException if {@code id} is not twelve digits
     */
    public QuaysideBuilder accountId(String id) {
        accountId = Catalog.Account.checkedId(id);
        return this;
    }

    /** Encrypts all that is stored, with the 32 bytes that the file holds in hex. */
    public QuaysideBuilder encryptionKeyFile(Path file) {
        encryptionKeyFile = file;
        return this;
    }

    /** The key that the data directory had before, when its key is changed. */
    public QuaysideBuilder decryptionKeyFile(Path file) {
        decryptionKeyFile = file;
        return this;
    }

    /** Lets queues and topics ask for encryption without {@link #encryptionKeyFile}. */
    public QuaysideBuilder encryptedVolume() {
        encryptedVolume = true;
        return this;
    }

    public QuaysideBuilder acceptAnyCredentials() {
        acceptAnyCredentials = true;
        return this;
    }

    public QuaysideBuilder definitions(Path file) {
        definitions = file;
        return this;
    }

    /** Where bridges and SNS subscriptions may POST, such as {@code localhost} or {@code *.example.com:443}. */
    public QuaysideBuilder allowHttpHosts(String... hosts) {
        allowedHosts = List.of(hosts);
        return this;
    }

    public Quayside start() throws IOException {
        return Quayside.start(new ServerSettings(
                dataDirectory,
                InetAddress.getLoopbackAddress(),
                ports,
                null,
                TrustedProxies.NONE,
                null,
                region,
                accountId,
                EncryptionKeyFiles.read(encryptionKeyFile, decryptionKeyFile, dataDirectory == null),
                encryptedVolume,
                acceptAnyCredentials,
                IdentitySettings.NONE,
                definitions,
                null,
                false,
                new AllowedHosts(allowedHosts),
                List.of(),
                null));
    }
}

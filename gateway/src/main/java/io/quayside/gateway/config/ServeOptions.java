package io.quayside.gateway.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.quayside.bridge.spec.AllowedHosts;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.gateway.FirstAdministrator;
import io.quayside.gateway.ServerSettings;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/** The options of {@code serve}. */
public final class ServeOptions {
    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            description = "Where to store everything. Default: ./quayside-data")
    private @Nullable Path dataDirectory;

    @Option(names = "--in-memory", fallbackValue = "true", description = "Store nothing.")
    private boolean inMemory;

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            converter = OptionConverters.Address.class,
            description = "The address to listen on. Default: loopback")
    private InetAddress bind = InetAddress.getLoopbackAddress();

    @Option(
            names = "--amqp-port",
            paramLabel = "N",
            converter = OptionConverters.Port.class,
            description = "AMQP 0-9-1 and 1.0. Default: 5672")
    private int amqpPort = 5672;

    @Option(
            names = "--http-port",
            paramLabel = "N",
            converter = OptionConverters.Port.class,
            description = "SQS and SNS. Default: 9324")
    private int httpPort = 9324;

    @Option(
            names = "--admin-port",
            paramLabel = "N",
            converter = OptionConverters.Port.class,
            description = "The console, the management API and metrics. Default: 15672")
    private int adminPort = 15672;

    @Option(
            names = "--public-url",
            paramLabel = "URL",
            converter = OptionConverters.HttpUrl.class,
            description = "What queue URLs start with. Default: the host of each request")
    private @Nullable URI publicUrl;

    @Option(
            names = "--region",
            paramLabel = "NAME",
            converter = OptionConverters.Region.class,
            description = "The region in ARNs. Default: " + ServerSettings.DEFAULT_REGION)
    private String region = ServerSettings.DEFAULT_REGION;

    @Option(
            names = "--account-id",
            paramLabel = "ID",
            converter = OptionConverters.AccountId.class,
            description = "The AWS account id of the vhost /, which is fixed at the first start. Default: 000000000000")
    private @Nullable String accountId;

    @Option(
            names = "--encrypted-volume",
            fallbackValue = "true",
            description =
                    "Declare that the data directory is on an encrypted volume, so that queues and topics may ask for encryption.")
    private boolean encryptedVolume;

    @Option(
            names = "--accept-any-credentials",
            fallbackValue = "true",
            description = "For tests: let anyone in, as the user guest.")
    private boolean acceptAnyCredentials;

    @Option(
            names = "--definitions",
            paramLabel = "FILE",
            description = "Load vhosts, users, topology and policies that RabbitMQ exported.")
    private @Nullable Path definitions;

    @Option(
            names = "--admin-user",
            paramLabel = "NAME",
            description =
                    "A first administrator, made unless there is one beside guest. A new server then has no guest.")
    private @Nullable String adminUser;

    @Option(
            names = "--admin-password",
            paramLabel = "TEXT",
            description = "Their password. Best given as QUAYSIDE_ADMIN_PASSWORD.")
    private @Nullable String adminPassword;

    @Option(
            names = "--allow-http-hosts",
            paramLabel = "HOST",
            split = OptionConverters.COMMA,
            splitSynopsisLabel = ",",
            converter = OptionConverters.HostPattern.class,
            description =
                    "Where bridges and SNS subscriptions may POST, such as hooks.example.com, *.example.com or localhost:8080. Default: nowhere")
    private List<String> allowedHosts = new ArrayList<>();

    @Mixin
    private final TlsOptions tls = new TlsOptions();

    @Mixin
    private final IdentityOptions identity = new IdentityOptions();

    @Mixin
    private final ProxyOptions proxies = new ProxyOptions();

    @Mixin
    private final ClusterOptions cluster = new ClusterOptions();

    @Mixin
    private final EncryptionOptions encryption = new EncryptionOptions();

    @Option(
            names = EnvironmentAndFileDefaults.CONFIG,
            paramLabel = "FILE",
            description = "A YAML file of options, such as 'amqp-port: 5673', and of bridges.")
    @Nullable
    Path config;

    /**
     * @param typed the options on the command line itself, without those from the environment and the file
     * @throws IllegalArgumentException if the options cannot be obeyed
     */
    public ServerSettings settings(ParseResult typed, List<BridgeSpec> bridges) {
        boolean typedDirectory = typed.hasMatchedOption("--data-dir");
        if (inMemory && dataDirectory != null && typedDirectory == typed.hasMatchedOption("--in-memory")) {
            throw new IllegalArgumentException("--in-memory stores nothing, so it cannot go with --data-dir");
        }
        Path directory = inMemory && !typedDirectory
                ? null
                : requireNonNullElse(dataDirectory, ServerSettings.DEFAULT_DIRECTORY);
        if ((adminUser == null) != (adminPassword == null)) {
            throw new IllegalArgumentException("--admin-user and --admin-password go together");
        }
        return new ServerSettings(
                directory,
                bind,
                new ServerSettings.Ports(amqpPort, httpPort, adminPort),
                tls.settings(),
                proxies.settings(),
                publicUrl,
                region,
                accountId,
                encryption.settings(directory == null),
                encryptedVolume,
                acceptAnyCredentials,
                identity.settings(acceptAnyCredentials),
                definitions,
                adminUser == null ? null : new FirstAdministrator(adminUser, requireNonNull(adminPassword)),
                true,
                new AllowedHosts(List.copyOf(allowedHosts)),
                bridges,
                cluster.settings(directory == null));
    }
}

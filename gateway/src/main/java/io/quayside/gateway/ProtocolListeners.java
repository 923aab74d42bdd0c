package io.quayside.gateway;

import static java.util.Objects.requireNonNull;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.channel.ChannelHandler;
import io.quayside.admin.ManagementListener;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.metrics.Metrics;
import io.quayside.amqp.AmqpListener;
import io.quayside.bridge.Bridges;
import io.quayside.cluster.Cluster;
import io.quayside.core.Broker;
import io.quayside.identity.IdentityServices;
import io.quayside.net.ConnectionLimiter;
import io.quayside.net.Forwarder;
import io.quayside.net.NodeNames;
import io.quayside.net.ProxyProtocol;
import io.quayside.sqs.SqsListener;
import io.quayside.sqs.action.SqsContext;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Opens the AMQP, SQS and management listeners. Each gets a plain port and, if there are certificates, a TLS port. */
final class ProtocolListeners {
    private static final Duration CERTIFICATE_CHECK_INTERVAL = Duration.ofSeconds(2);

    private final ServerSettings settings;
    private final @Nullable ServerCertificates certificates;
    private final ServerSockets sockets;
    private final ConnectionLimiter limiter;
    private final Optional<Cluster> cluster;
    private final List<ServerInfo.ListenerPort> ports = new CopyOnWriteArrayList<>();
    private final ChannelHandler amqp;
    private final ChannelHandler sqs;
    private final ManagementListener admin;
    private Quayside.@Nullable Addresses plainAddresses;
    private Quayside.@Nullable Addresses tlsAddresses;

    ProtocolListeners(
            ServerSockets sockets,
            Broker broker,
            Bridges bridges,
            IdentityServices identity,
            ServerSettings settings,
            @Nullable ServerCertificates certificates,
            Metrics metrics) {
        this.sockets = sockets;
        this.settings = settings;
        this.cluster =
                Optional.of(broker.backend()).filter(Cluster.class::isInstance).map(Cluster.class::cast);
        Forwarder forwarder = cluster.map(Cluster::forwarder).orElse(Forwarder.NONE);
        this.certificates = certificates;
        // An eighth of the file descriptors are kept for storage. A client that is forwarded to another node takes two.
        this.limiter = new ConnectionLimiter(broker.memory(), maxOpenFiles() / 8 * 7 / (cluster.isPresent() ? 2 : 1));
        ServerInfo server = new ServerInfo(
                settings.cluster() == null
                        ? NodeNames.STANDALONE
                        : NodeNames.of(settings.cluster().node()),
                ReleaseVersion.read(),
                broker.clock().instant(),
                settings.region(),
                settings.publicUrl(),
                () -> ports,
                limiter,
                settings.proxies(),
                identity,
                () -> Optional.ofNullable(certificates).map(ServerCertificates::expiry),
                SqsListener::objection);
        amqp = new AmqpListener(broker, forwarder, server.version());
        sqs = new SqsListener(
                broker,
                forwarder,
                new BridgeHttpSubscriptions(bridges.subscribers()),
                identity.webIdentities(),
                new SqsContext.Options(
                        settings.region(),
                        settings.publicUrl(),
                        settings.encryptedVolume() || settings.encryption().isOn(),
                        settings.proxies()));
        admin = new ManagementListener(
                broker, bridges, server, metrics, sockets.blockingExecutor(), ScratchServers::start);
    }

    private static long maxOpenFiles() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                        && unix.getMaxFileDescriptorCount() > 0
                ? unix.getMaxFileDescriptorCount()
                : Integer.MAX_VALUE;
    }

    void open() throws IOException {
        cluster.ifPresent(node -> {
            node.acceptForwarded(Forwarder.ListenerType.AMQP, limiter.limiting(amqp));
            node.acceptForwarded(Forwarder.ListenerType.SQS, limiter.limiting(sqs));
        });
        ServerSettings.Tls tls = settings.tls();
        InetAddress bind = tls != null && tls.tlsOnly() ? InetAddress.getLoopbackAddress() : settings.bind();
        plainAddresses = new Quayside.Addresses(
                listen("AMQP", "amqp", bind, settings.ports().amqp(), amqp),
                listen("SQS and SNS", "sqs", bind, settings.ports().http(), sqs),
                listen("management", "http", bind, settings.ports().admin(), admin));
        if (tls != null && certificates != null) {
            bind = settings.bind();
            tlsAddresses = new Quayside.Addresses(
                    listen(
                            "AMQP over TLS",
                            "amqp/ssl",
                            bind,
                            tls.ports().amqp(),
                            new TlsInitializer(certificates, amqp)),
                    listen(
                            "SQS and SNS over TLS",
                            "sqs/ssl",
                            bind,
                            tls.ports().http(),
                            new TlsInitializer(certificates, sqs)),
                    listen(
                            "management over TLS",
                            "https",
                            bind,
                            tls.ports().admin(),
                            new TlsInitializer(certificates, admin)));
            sockets.repeat(CERTIFICATE_CHECK_INTERVAL, certificates::reloadIfChanged);
        }
    }

    private InetSocketAddress listen(
            String purpose, String protocol, InetAddress bind, int port, ChannelHandler protocolHandler)
            throws IOException {
        boolean isHttp = !protocol.startsWith("amqp");
        InetSocketAddress bound = sockets.listen(
                purpose,
                new InetSocketAddress(bind, port),
                limiter.limiting(ProxyProtocol.before(
                        protocolHandler, peer -> settings.proxies().sendsProxyHeader(peer, isHttp))));
        ports.add(new ServerInfo.ListenerPort(protocol, bound));
        return bound;
    }

    Quayside.Addresses plainAddresses() {
        return requireNonNull(plainAddresses);
    }

    Optional<Quayside.Addresses> tlsAddresses() {
        return Optional.ofNullable(tlsAddresses);
    }

    void stopAccepting() {
        sockets.stopAccepting();
        admin.stopMigrationStep();
    }

    void close() {
        sockets.close();
    }
}

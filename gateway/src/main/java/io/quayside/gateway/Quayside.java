package io.quayside.gateway;

import static java.util.Objects.requireNonNull;

import io.netty.util.NetUtil;
import io.quayside.admin.api.migration.MigrationRunProtocol;
import io.quayside.admin.api.node.ManagementProtocol;
import io.quayside.admin.metrics.Metrics;
import io.quayside.bridge.BridgeProtocol;
import io.quayside.bridge.Bridges;
import io.quayside.bridge.tls.OptionalLibrary;
import io.quayside.cluster.Cluster;
import io.quayside.cluster.ClusterSettings;
import io.quayside.core.Broker;
import io.quayside.core.BrokerBackend;
import io.quayside.core.StandaloneBackend;
import io.quayside.core.access.Catalog;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.UnavailableException;
import io.quayside.core.rpc.WireSchema;
import io.quayside.identity.IdentityServices;
import io.quayside.mapping.MessageMapper;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server. */
public final class Quayside implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Quayside.class);
    private static final OptionalLibrary RATIS =
            new OptionalLibrary("org.apache.ratis:ratis-server", "org.apache.ratis.server.RaftServer");

    private static final OptionalLibrary UNBOUND_ID =
            new OptionalLibrary("com.unboundid:unboundid-ldapsdk", "com.unboundid.ldap.sdk.LDAPConnection");

    private final Broker broker;
    private final IdentityServices identity;
    private final Bridges bridges;
    private final Metrics metrics;
    private final ProtocolListeners listeners;
    private final CompletableFuture<Throwable> failure;
    private boolean closed;

    /** Where the server listens. */
    public record Addresses(InetSocketAddress amqp, InetSocketAddress http, InetSocketAddress admin) {}

    private Quayside(
            Broker broker,
            IdentityServices identity,
            Bridges bridges,
            Metrics metrics,
            ProtocolListeners sockets,
            CompletableFuture<Throwable> failure) {
        this.broker = broker;
        this.identity = identity;
        this.bridges = bridges;
        this.metrics = metrics;
        this.listeners = sockets;
        this.failure = failure;
    }

    public static QuaysideBuilder builder() {
        return new QuaysideBuilder();
    }

    /** Returns once the stored data is recovered and every port serves. */
    public static Quayside start(ServerSettings settings) throws IOException {
        if (settings.cluster() != null) {
            RATIS.requireFor("a cluster");
            OptionalLibrary.BOUNCY_CASTLE.requireFor("a cluster");
        }
        if (settings.identity().ldap() != null) {
            UNBOUND_ID.requireFor("LDAP");
        }
        DefinitionsFile definitions =
                settings.definitions() == null ? null : new DefinitionsFile(settings.definitions());
        ServerCertificates certificates = settings.tls() == null ? null : new ServerCertificates(settings.tls());
        CompletableFuture<Throwable> failure = new CompletableFuture<>();
        IdentityServices identity = new IdentityServices(settings.identity(), InstantSource.system());
        Metrics metrics = new Metrics();
        ServerSockets sockets = new ServerSockets();
        Broker broker;
        try {
            broker = Broker.open(
                    new Broker.Options(
                            settings.acceptAnyCredentials(),
                            Runtime.getRuntime().maxMemory(),
                            InstantSource.system(),
                            MessageMapper.READER,
                            MessageMapper.ALIAS_RULES,
                            metrics,
                            failure::complete),
                    backendOpener(settings, initialCatalog(settings, definitions), sockets));
        } catch (IOException | RuntimeException e) {
            identity.close();
            sockets.close();
            throw e;
        }
        broker.authenticator().setProviders(identity.providers());
        Bridges bridges;
        try {
            bridges = new Bridges(broker, settings.allowedHosts(), settings.region());
        } catch (RuntimeException e) {
            broker.close();
            identity.close();
            sockets.close();
            throw e;
        }
        Quayside server = new Quayside(
                broker,
                identity,
                bridges,
                metrics,
                new ProtocolListeners(sockets, broker, bridges, identity, settings, certificates, metrics),
                failure);
        try {
            server.provision(definitions, settings);
            if (settings.jmx()) {
                metrics.showInJmx(broker, bridges);
            }
            server.listeners.open();
            bridges.start();
            return server;
        } catch (Refusal mistake) {
            server.close();
            throw new IOException("a bridge in the configuration cannot run: " + mistake.text(), mistake);
        } catch (IOException | RuntimeException e) {
            server.close();
            throw e;
        }
    }

    /** The catalog that a new server begins with. The id of {@code /} is chosen here, since it cannot change later. */
    private static Catalog initialCatalog(ServerSettings settings, @Nullable DefinitionsFile definitions) {
        Catalog withGuest = Optional.ofNullable(settings.accountId())
                .or(() -> Optional.ofNullable(definitions).flatMap(DefinitionsFile::accountIdOfDefaultVhost))
                .map(Catalog::initial)
                .orElseGet(Catalog::initial);
        return FirstAdministrator.initialCatalog(withGuest, settings);
    }

    private static BrokerBackend.Opener backendOpener(ServerSettings settings, Catalog initial, ServerSockets sockets) {
        ClusterSettings cluster = settings.cluster();

        return cluster == null
                ? StandaloneBackend.in(settings.dataDirectory(), settings.encryption(), initial)
                : host -> Cluster.join(
                        cluster,
                        requireNonNull(settings.dataDirectory()),
                        settings.encryption(),
                        sockets.network(),
                        host,
                        initial,
                        new WireSchema()
                                .include(BridgeProtocol.SCHEMA)
                                .include(ManagementProtocol.SCHEMA)
                                .include(MigrationRunProtocol.SCHEMA));
    }

    /** Stores the configured definitions, administrator and bridges. On a cluster, a change waits for a quorum. */
    private void provision(@Nullable DefinitionsFile definitions, ServerSettings settings) throws IOException {
        FirstAdministrator administrator = settings.administrator();
        boolean isFirst = false;
        while (true) {
            try {
                if (settings.accountId() != null) {
                    requireAccountId(settings.accountId());
                }
                isFirst = isFirst || (administrator != null && administrator.isNeededIn(broker));
                if (definitions != null) {
                    definitions.loadInto(broker, bridges, identity);
                }
                if (isFirst) {
                    requireNonNull(administrator).addTo(broker);
                }
                bridges.configure(settings.bridges());
                FirstAdministrator.warnAbout(broker.catalog(), settings);
                return;
            } catch (UnavailableException e) {
                if (failure.isDone()) {
                    throw e;
                }
                LOG.warn("The configuration has to wait: {}", e.getMessage());
            }
        }
    }

    /** Makes the vhost {@code /} again if it has been deleted, which is the one way to give it another id. */
    private void requireAccountId(String id) throws IOException {
        String vhost = Catalog.DEFAULT_VHOST;
        try {
            if (!broker.hasVhost(vhost)) {
                broker.change(catalog -> catalog.withVhosts(List.of(vhost), Map.of(vhost, id)));
            }
        } catch (Refusal taken) {
            throw new IOException("--account-id: " + taken.text(), taken);
        }
        Optional<String> conflict = broker.catalog().whyKeepsOtherId(vhost, id);
        if (conflict.isPresent()) {
            throw new IOException("--account-id: " + conflict.get()
                    + ". Use a new data directory, or start without the option and run 'quayside vhosts add NAME --account-id "
                    + id + "'");
        }
    }

    void keepAuditOutOfLog() {
        broker.audit().keepOutOfLog();
    }

    public Addresses addresses() {
        return listeners.plainAddresses();
    }

    public Optional<Addresses> tlsAddresses() {
        return listeners.tlsAddresses();
    }

    /** The URL for AMQP 0-9-1, AMQP 1.0 and JMS clients. */
    public URI amqpUrl() {
        return url("amqp", addresses().amqp());
    }

    /** The endpoint of SQS and SNS. */
    public URI httpUrl() {
        return url("http", addresses().http());
    }

    /** The console, with the management API under {@code /api}. */
    public URI adminUrl() {
        return url("http", addresses().admin());
    }

    private static URI url(String scheme, InetSocketAddress address) {
        return URI.create(scheme + "://"
                + NetUtil.toSocketAddressString(address.getAddress().getHostAddress(), address.getPort()));
    }

    /**
     * Completes if the server cannot go on, as after a failed write. The server then confirms nothing more, and should
     * be closed.
     */
    public CompletableFuture<Throwable> failure() {
        return failure.copy();
    }

    /**
     * Stops the core before the connections. Otherwise the core would take their closing for consumers that leave, and
     * delete auto-delete queues.
     */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        listeners.stopAccepting();
        try {
            identity.close();
            metrics.close();
            bridges.close();
            broker.close();
        } finally {
            listeners.close();
        }
    }
}

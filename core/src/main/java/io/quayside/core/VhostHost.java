package io.quayside.core;

import io.quayside.core.access.Authenticator;
import io.quayside.core.access.Catalog;
import io.quayside.core.api.Request;
import io.quayside.core.audit.AuditTrail;
import io.quayside.core.disk.DamageException;
import io.quayside.core.engine.VhostRuntime;
import io.quayside.core.engine.VhostSetup;
import io.quayside.core.journal.Journal;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.report.Damage;
import io.quayside.core.rpc.RpcHandlers;
import io.quayside.core.tenant.TenantLedger;
import io.quayside.core.tenant.VhostQuota;
import io.quayside.core.time.SteadyClock;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The writers that run in this process, and what they share. Thread-safe. */
public final class VhostHost {
    private static final Logger LOG = LoggerFactory.getLogger(VhostHost.class);

    private final Broker.Options options;
    private final InstantSource clock;
    private final Authenticator authenticator;
    private final AuditTrail audit;
    private final MemoryTree memory;
    private final TenantLedger tenants;
    private final DiskUsageGauge diskUsage;
    private final RpcHandlers rpcHandlers = new RpcHandlers();
    private final Map<String, VhostRuntime> vhosts = new ConcurrentHashMap<>();
    private final Map<String, Damage> damagedVhosts = new ConcurrentHashMap<>();
    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();

    VhostHost(Broker.Options options) {
        this.options = options;
        this.clock = new SteadyClock(options.clock(), System::nanoTime);
        this.authenticator = new Authenticator(Catalog.EMPTY, options.acceptAnyCredentials(), options.clock());
        this.audit = new AuditTrail(options.clock());
        this.memory = new MemoryTree(MemoryPlan.ofHeap(options.heapBytes()));
        this.tenants = new TenantLedger(authenticator::catalog, options.clock());
        this.diskUsage = new DiskUsageGauge(options.clock());
    }

    public TenantLedger tenants() {
        return tenants;
    }

    DiskUsageGauge diskUsage() {
        return diskUsage;
    }

    public Broker.Options options() {
        return options;
    }

    public MemoryTree memory() {
        return memory;
    }

    public Authenticator authenticator() {
        return authenticator;
    }

    public AuditTrail audit() {
        return audit;
    }

    public RpcHandlers rpcHandlers() {
        return rpcHandlers;
    }

    /** Disconnects users that the catalog no longer has, and cancels consumers that it no longer permits. */
    public void applyCatalog(Catalog next) {
        Catalog before = authenticator.catalog();
        authenticator.setCatalog(next);
        tenants.forgetClearedLimits();
        for (String user : before.users().keySet()) {
            if (!next.users().containsKey(user)) {
                vhosts.values()
                        .forEach(vhost -> vhost.sendAsServer(
                                new Request.CloseConnections(true, user, "user '" + user + "' is deleted")));
            }
        }
        before.permissions().entrySet().stream()
                .filter(old -> !old.getValue().equals(next.permissions().get(old.getKey())))
                .map(old -> old.getKey().vhost())
                .distinct()
                .forEach(this::cancelUnauthorizedConsumers);
    }

    void cancelUnauthorizedConsumers(String name) {
        vhost(name).ifPresent(vhost -> vhost.sendAsServer(new Request.CancelUnauthorizedConsumers()));
    }

    /** Recovers the vhost, and lets clients in. */
    public VhostRuntime start(String name, Journal journal, Consumer<Throwable> onFailure) throws IOException {
        return register(startUnregistered(name, journal, onFailure));
    }

    /**
     * Starts a vhost that has no other copy. Damage, now or later, takes that vhost out of service and stops nothing
     * else.
     */
    void startUnlessDamaged(String name, Journal journal) throws IOException {
        try {
            register(startUnregistered(name, journal, failure -> {
                if (!takeOutOfServiceIfDamaged(name, failure)) {
                    options.onFailure().accept(failure);
                }
            }));
        } catch (IOException | RuntimeException failure) {
            if (!takeOutOfServiceIfDamaged(name, failure)) {
                throw failure;
            }
        }
    }

    /** Does not register a vhost whose writer has already found damage. */
    private synchronized VhostRuntime register(VhostRuntime vhost) {
        if (!damagedVhosts.containsKey(vhost.name())) {
            vhosts.put(vhost.name(), vhost);
            notifyWatchers();
        }
        return vhost;
    }

    private synchronized boolean takeOutOfServiceIfDamaged(String name, Throwable failure) {
        Optional<Damage> damage = DamageException.findIn(failure)
                .map(cause -> new Damage(name, null, String.valueOf(cause.getMessage())));
        if (damage.isPresent()) {
            LOG.error("The {}", damage.get().text());
            damagedVhosts.put(name, damage.get());
            vhost(name).ifPresent(this::unregister);
        }
        return damage.isPresent();
    }

    /** Why the whole vhost is out of service, if it is. */
    Optional<Damage> damageOf(String vhost) {
        return Optional.ofNullable(damagedVhosts.get(vhost));
    }

    void forgetDamageOf(String vhost) {
        damagedVhosts.remove(vhost);
    }

    List<Damage> damage() {
        return Stream.concat(
                        damagedVhosts.values().stream(),
                        vhosts.values().stream().flatMap(vhost -> vhost.damage().stream()))
                .toList();
    }

    VhostRuntime startUnregistered(String name, Journal journal, Consumer<Throwable> onFailure) throws IOException {
        RandomGenerator random = new SplittableRandom(new SecureRandom().nextLong());

        VhostRuntime vhost = VhostRuntime.open(new VhostSetup(
                name,
                journal,
                clock,
                random,
                options.reader(),
                options.aliases(),
                memory,
                audit,
                new VhostQuota(name, tenants, diskUsage)));
        vhost.start(onFailure);
        return vhost;
    }

    /** Hides the vhost from new clients. The caller must stop it. */
    public void unregister(VhostRuntime vhost) {
        vhosts.remove(vhost.name(), vhost);
        notifyWatchers();
    }

    public Optional<VhostRuntime> vhost(String name) {
        return Optional.ofNullable(vhosts.get(name));
    }

    public List<VhostRuntime> vhosts() {
        return List.copyOf(vhosts.values());
    }

    void watch(Runnable watcher) {
        watchers.add(watcher);
    }

    /** Tells the watchers that a writer has started or stopped, or that another node has changed a document. */
    public void notifyWatchers() {
        watchers.forEach(Runnable::run);
    }
}

package io.quayside.core;

import static java.util.Objects.requireNonNull;

import io.quayside.core.access.Authenticator;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.LockoutCheck;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.audit.AuditTrail;
import io.quayside.core.audit.CatalogChanges;
import io.quayside.core.disk.KeyId;
import io.quayside.core.engine.VhostRuntime;
import io.quayside.core.events.EventPublisher;
import io.quayside.core.history.HistoryQuery;
import io.quayside.core.history.HistoryRecorder;
import io.quayside.core.history.HistoryStore;
import io.quayside.core.journal.JournalSizes;
import io.quayside.core.journal.MemoryJournal;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.message.MessageReader;
import io.quayside.core.report.Damage;
import io.quayside.core.report.SyncTimer;
import io.quayside.core.rpc.RpcHandlers;
import io.quayside.core.rpc.RpcRequest;
import io.quayside.core.tenant.LimitUsage;
import io.quayside.core.tenant.TenantLedger;
import io.quayside.core.topology.AliasRules;
import io.quayside.core.topology.Topology;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A running core: its vhosts and its users. This is all that a protocol module is given. */
public final class Broker implements Closeable {
    private static final long LARGEST_MESSAGE_BYTES = 128L << 20;

    private final VhostHost host;
    private final BrokerBackend backend;
    private final EventPublisher events;

    private final HistoryRecorder history;
    private volatile boolean closed;

    /** @param onFailure told when a vhost cannot go on, such as after a failed write */
    public record Options(
            boolean acceptAnyCredentials,
            long heapBytes,
            InstantSource clock,
            MessageReader reader,
            AliasRules aliases,
            SyncTimer syncs,
            Consumer<Throwable> onFailure) {}

    private Broker(VhostHost host, BrokerBackend backend) {
        this.host = host;
        this.backend = backend;
        this.events = new EventPublisher(
                this::findVhost, this::mayHaveEventBindings, host.audit().backpressure(), host.memory());
        MemoryAccount historyMemory = host.memory().open(Budget.HISTORY);
        this.history = new HistoryRecorder(
                this::localVhosts,
                host.options().clock(),
                backend.historyStore().orElseGet(() -> HistoryStore.inMemory(historyMemory.limit() / 2)),
                historyMemory,
                this::isShortOfSpace);
    }

    /** Only a vhost's own node knows its bindings. */
    private boolean mayHaveEventBindings(String vhost) {
        return localVhost(vhost).map(LocalVhost::hasEventBindings).orElseGet(() -> hasVhost(vhost));
    }

    /** Opens a standalone broker that stores nothing on disk. */
    public static Broker openInMemory(
            long heapBytes, MessageReader reader, AliasRules aliases, Consumer<Throwable> onFailure)
            throws IOException {
        return open(
                new Options(false, heapBytes, InstantSource.system(), reader, aliases, SyncTimer.NONE, onFailure),
                StandaloneBackend.in(null));
    }

    public static Broker open(Options options, BrokerBackend.Opener custody) throws IOException {
        VhostHost host = new VhostHost(options);
        Broker broker = new Broker(host, custody.open(host));
        host.audit().addListener(broker.events);
        host.diskUsage().measure(broker);
        host.rpcHandlers().register(HistoryQuery.class, broker.history::read);
        broker.history.start();
        return broker;
    }

    /**
     * Adds all of the definitions or, if any is wrong, none. Waits until they are stored.
     *
     * @return the items that were left out, and why
     * @throws Refusal listing every mistake, one to a line
     */
    public synchronized List<String> importDefinitions(Definitions definitions, Requester requester)
            throws IOException {
        requireOpen();
        UnaryOperator<Catalog> addVhosts = old -> old.withVhosts(definitions.vhosts(), definitions.accountIds());
        UnaryOperator<Catalog> addUsers = old -> old.with(List.of(), definitions.users(), definitions.permissions())
                .withLimits(definitions.limits())
                .withRoles(old.roles().with(definitions.roles()));
        Catalog next = addUsers.apply(addVhosts.apply(catalog()));
        List<String> mistakes = mistakesIn(catalog(), next, requester.from());
        for (Map.Entry<String, Topology> each : definitions.topologies().entrySet()) {
            mistakes.addAll(
                    next.accounts().containsKey(each.getKey())
                            ? mistakesIn(each.getKey(), each.getValue())
                            : List.of("there is no vhost '" + each.getKey() + "'"));
            // The file that a server loads as it starts is exempt, because no limit may keep a server from starting.
            if (!requester.equals(Requester.SERVER)
                    && hasVhost(each.getKey())
                    && damageOf(each.getKey()).isEmpty()) {
                ImportQueueLimit.objection(
                                requireVhost(each.getKey()),
                                each.getValue(),
                                catalog().limits(),
                                definitions.limits())
                        .ifPresent(mistakes::add);
            }
        }
        refuseIfAny(mistakes);

        if (next.accounts().size() > catalog().accounts().size()) {
            change(addVhosts, requester);
        }
        List<String> leftOut = new ArrayList<>();
        definitions
                .accountIds()
                .forEach((vhost, id) -> catalog().whyKeepsOtherId(vhost, id).ifPresent(leftOut::add));
        for (Map.Entry<String, Topology> each : definitions.topologies().entrySet()) {
            Optional<Damage> damage = damageOf(each.getKey());
            leftOut.addAll(
                    damage.isPresent()
                            ? List.of("the queues, exchanges and policies of one vhost: "
                                    + damage.get().summary())
                            : requireVhost(each.getKey())
                                    .administer(new Request.ImportTopology(each.getValue()), requester.actor()));
        }
        // Users come last, so that nobody is let into a vhost that is only half declared.
        change(addUsers, requester);
        return leftOut;
    }

    /**
     * Changes users, keys, permissions or limits, and waits until the change is stored. A removed user is disconnected.
     *
     * @throws Refusal if the result would name something that does not exist, or would leave no administrator
     */
    public synchronized void change(UnaryOperator<Catalog> change, Requester requester) throws IOException {
        requireOpen();
        // A cluster may try the change more than once, and only the last try counts.
        AtomicReference<List<AuditAction>> changes = new AtomicReference<>(List.of());
        backend.change(old -> {
            Catalog next = change.apply(old);
            refuseIfAny(mistakesIn(old, next, requester.from()));
            if (cluster().isEmpty()) {
                VhostLimit.ofServer(memory(), old.accounts().size())
                        .check(
                                "this server",
                                old.accounts().keySet(),
                                next.accounts().keySet());
            }
            changes.set(CatalogChanges.between(old, next));
            return next;
        });
        requireNonNull(changes.get()).forEach(action -> audit().record(requester.actor(), action));
    }

    /** For a change that the server itself makes. */
    public void change(UnaryOperator<Catalog> change) throws IOException {
        change(change, Requester.SERVER);
    }

    private static List<String> mistakesIn(Catalog before, Catalog after, InetAddress from) {
        List<String> mistakes = new ArrayList<>(after.inconsistencies());
        LockoutCheck.refusalReason(before, after, from).ifPresent(mistakes::add);
        return mistakes;
    }

    /** Deletes the vhost with its queues and messages. */
    public void deleteVhost(String name, Requester requester) throws IOException {
        change(catalog -> catalog.withoutVhost(name), requester);
    }

    /** The caller must close the backup. */
    public synchronized Backup backup() throws IOException {
        requireOpen();
        if (freeBytes().isEmpty()) {
            throw new Refusal(Refusal.Reason.INVALID, "the server runs in memory, and has nothing to back up");
        }
        // The server's files are read before the vhosts, so that a bridge's stored offset is never ahead of the
        // messages that the bridge has moved.
        Backup whole = new Backup(backend.serverFiles());
        try {
            for (Catalog.Account account : catalog().accounts().values()) {
                backend.snapshot(account.vhost())
                        .files()
                        .forEach(file -> whole.add(file.under("vhosts/" + account.id())));
            }
            return whole;
        } catch (IOException | Refusal e) {
            whole.close();
            throw e;
        }
    }

    private static void refuseIfAny(List<String> mistakes) {
        if (!mistakes.isEmpty()) {
            throw new Refusal(Refusal.Reason.INVALID, String.join("\n", mistakes));
        }
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new IOException("the server is shutting down");
        }
    }

    private List<String> mistakesIn(String name, Topology topology) throws IOException {
        Request.CheckImport check = new Request.CheckImport(topology);
        Optional<Vhost> existing =
                findVhost(name).filter(vhost -> damageOf(name).isEmpty());
        if (existing.isPresent()) {
            return existing.get().administer(check);
        }
        VhostRuntime standIn =
                host.startUnregistered(name, new MemoryJournal(), host.options().onFailure());
        try {
            return standIn.administer(check);
        } finally {
            standIn.stop();
        }
    }

    public boolean hasVhost(String name) {
        return catalog().accounts().containsKey(name);
    }

    /** The vhost, if its writer runs in this process. */
    public Optional<LocalVhost> localVhost(String name) {
        return hasVhost(name) ? host.vhost(name).map(LocalVhost.class::cast) : Optional.empty();
    }

    /** The vhosts whose writers run in this process, in the order of their names. */
    public List<LocalVhost> localVhosts() {
        return names().flatMap(name -> localVhost(name).stream()).toList();
    }

    /** The vhost, whichever node leads it. */
    public Optional<Vhost> findVhost(String name) {
        return hasVhost(name) ? backend.findVhost(name) : Optional.empty();
    }

    /** @throws Refusal if there is no such vhost */
    public Vhost requireVhost(String name) {
        return findVhost(name)
                .orElseThrow(() -> new Refusal(Refusal.Reason.NOT_FOUND, "there is no vhost '" + name + "'"));
    }

    /** The vhosts of all nodes, in the order of their names, without those that are out of service. */
    public List<Vhost> vhosts() {
        return names().filter(name -> damageOf(name).isEmpty())
                .flatMap(name -> findVhost(name).stream())
                .toList();
    }

    /** The vhosts and queues that are out of service. On a cluster, this node's damaged copies. */
    public List<Damage> damage() {
        return cluster().map(ClusterAdmin::ownDamage).orElseGet(host::damage);
    }

    /** Why the whole vhost is out of service, if it is. */
    public Optional<Damage> damageOf(String vhost) {
        return host.damageOf(vhost);
    }

    private Stream<String> names() {
        return catalog().accounts().keySet().stream().sorted();
    }

    /** {@code watcher} must not block. See {@link VhostHost#notifyWatchers}. */
    public void watch(Runnable watcher) {
        host.watch(watcher);
    }

    public RpcHandlers rpcHandlers() {
        return host.rpcHandlers();
    }

    /** Runs the request on the node that has the vhost's writer. */
    public <R> R callLeader(String vhost, RpcRequest<R> request) throws IOException {
        return backend.callLeader(requireVhost(vhost).name(), request);
    }

    /** Empty for a server that is not in a cluster. */
    public Optional<ClusterAdmin> cluster() {
        return backend.cluster();
    }

    public boolean isClosing() {
        return closed;
    }

    /** The free space on the data directory's disk. Empty for a server that runs in memory. */
    public OptionalLong freeBytes() throws IOException {
        return backend.freeBytes();
    }

    /** The id of the key that this node's stored data is encrypted with, if it is. */
    public Optional<String> encryptionKeyId() {
        KeyId key = backend.encryptionKey();
        return key.isNone() ? Optional.empty() : Optional.of(key.hex());
    }

    /** Below this much free space, publishers wait. */
    public long reservedDiskBytes() {
        return JournalSizes.DEFAULT.reserveBytes();
    }

    /** True if this process's own disk is short of space, whichever vhosts it leads. */
    public boolean isShortOfSpace() {
        try {
            return freeBytes().orElse(Long.MAX_VALUE) < reservedDiskBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Call this when a client of a local vhost has lost rights in another way than by a change of the catalog. */
    public void cancelUnauthorizedConsumers(String vhost) {
        host.cancelUnauthorizedConsumers(vhost);
    }

    public AuditTrail audit() {
        return host.audit();
    }

    public TenantLedger tenants() {
        return host.tenants();
    }

    /** What each vhost and user uses on this node. It waits for no writer. */
    public List<LimitUsage> tenantUsage() {
        return tenants().usage(localVhosts());
    }

    public Catalog catalog() {
        return authenticator().catalog();
    }

    public Authenticator authenticator() {
        return host.authenticator();
    }

    /**
     * A key for signing what clients hand back, such as receipts. It outlives a restart, and a cluster's nodes share
     * it.
     */
    public byte[] secret() {
        return backend.secret().clone();
    }

    /** Identifies this server, or its cluster. A copy of the data directory in another place has another id. */
    public String id() {
        return backend.id();
    }

    /** For the code that opened the broker, which knows the backend's type. */
    public BrokerBackend backend() {
        return backend;
    }

    public DocumentStore documents() {
        return backend;
    }

    public MemoryTree memory() {
        return host.memory();
    }

    public InstantSource clock() {
        return host.options().clock();
    }

    /** The largest body that a protocol may accept. A message is in memory several times over on its way through. */
    public int maxBodyBytes() {
        return (int) Math.min(LARGEST_MESSAGE_BYTES, host.options().heapBytes() / 16);
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        audit().flush();
        events.close();
        history.close();
        backend.close();
    }
}

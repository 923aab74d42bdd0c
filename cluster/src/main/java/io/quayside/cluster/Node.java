package io.quayside.cluster;

import io.quayside.cluster.link.Dialer;
import io.quayside.cluster.link.Network;
import io.quayside.cluster.link.SharedKey;
import io.quayside.cluster.link.Switchboard;
import io.quayside.cluster.link.WorkerPool;
import io.quayside.cluster.plan.Register;
import io.quayside.cluster.plan.RemovalCheck;
import io.quayside.cluster.raft.Raft;
import io.quayside.cluster.raft.Replica;
import io.quayside.cluster.vhost.Guests;
import io.quayside.core.DataDirectory;
import io.quayside.core.Errands;
import io.quayside.core.Hosting;
import io.quayside.core.VhostLimit;
import io.quayside.core.access.Catalog;
import io.quayside.core.request.Alarm;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node's parts, and the thread that keeps them going. */
final class Node implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);
    private static final Duration BETWEEN_ROUNDS = Duration.ofMillis(100);

    /** A round looks at every group, so rounds come less often while nothing changes. */
    private static final Duration BETWEEN_IDLE_ROUNDS = Duration.ofMillis(500);

    /** A node that keeps crashing must not be handed the lead each time that it is back. */
    private static final Duration TIME_TO_STEADY = Duration.ofSeconds(3);

    final Identity self;
    final Registry registry;
    final Gossip gossip;
    final Router router;
    final Tunnels tunnels;
    final Clerk clerk;
    final Members members;

    private final ClusterSettings settings;
    private final DataDirectory directory;
    private final Hosting hosting;
    private final NodeDisk disk;
    private final Dialer dialer;
    private final Raft raft;
    private final Steward steward;
    private final Repairs repairs;
    private final Switchboard switchboard;
    private final Executor workers = new WorkerPool("cluster");
    private final Thread rounds = new Thread(this::keepGoing, "steward");
    private final long startedAt = System.nanoTime();

    /** Made afresh in each round. */
    private volatile Report report;

    private volatile boolean leaving;
    private final AtomicBoolean roundDue = new AtomicBoolean(true);

    Node(ClusterSettings settings, DataDirectory directory, Network network, Hosting hosting, Catalog initial)
            throws IOException {
        this.settings = settings;
        this.directory = directory;
        this.hosting = hosting;
        this.disk = new NodeDisk(directory.reserve());
        this.self = Identity.of(directory, settings.node());
        SharedKey key = new SharedKey(settings.secret());
        Errands errands = hosting.errands();
        this.dialer = new Dialer(network, key, settings.peers());
        this.registry = new Registry(directory.register(), errands, this::adopt);
        this.gossip = new Gossip(self.node(), dialer, errands, () -> report, this::catchUp);
        registry.load();
        this.raft = new Raft(
                self.node(),
                directory.cluster().resolve("groups"),
                hosting.memory(),
                () -> registry.known().map(Register::vhostsPerNode).orElse(0),
                dialer,
                errands,
                new Tenants(registry, gossip, hosting, disk, self.node(), () -> roundDue.set(true)));
        this.report = report(Map.of());
        this.router = new Router(self.node(), registry, gossip, dialer, errands);
        this.tunnels = new Tunnels(self.node(), hosting, router, gossip);
        this.clerk = new Clerk(registry, raft, router, gossip, dialer, errands, workers);
        this.repairs = new Repairs(self.node(), registry, raft, gossip, dialer, errands);
        VhostLimit limit = VhostLimit.ofNode(hosting.options().heapBytes());
        this.members = new Members(self.node(), registry, gossip, clerk, dialer, repairs, new RemovalCheck(limit));
        this.steward = new Steward(self, registry, raft, gossip, clerk, new Seeds(directory, registry), disk, workers);
        Guests guests = new Guests(hosting);
        this.switchboard = new Switchboard(network, errands, workers, (caller, own) -> {
            guests.welcome(caller, own);
            tunnels.welcome(caller, own);
        });
        try {
            switchboard.listen(network, key, settings.own());
            rounds.start();
            new Founding(settings, self, directory, registry, gossip, dialer).await(initial);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private void adopt(Register register) {
        register.members().forEach(dialer::learn);
        hosting.adopt(register.data().catalog());
        hosting.changed();
        roundDue.set(true);
        LockSupport.unpark(rounds);
    }

    private void catchUp(Report other) throws IOException {
        if (registry.known().filter(own -> own.version() < other.version()).isPresent()) {
            registry.fetchFrom(other.node(), dialer);
        }
    }

    private void keepGoing() {
        try {
            long roundAt = System.nanoTime();
            long changesSeen = 0;
            while (!leaving) {
                Optional<Register> known = registry.known();
                if (known.isPresent()) {
                    disk.reserve().keepHeadroom();
                }
                gossip.follow(
                        known.map(Register::members).orElse(settings.peers()).keySet());
                if (roundDue.getAndSet(false)
                        || gossip.changes() != changesSeen
                        || steward.hasStepsUnderWay()
                        || System.nanoTime() - roundAt >= BETWEEN_IDLE_ROUNDS.toNanos()) {
                    changesSeen = gossip.changes();
                    publish(report(known.isPresent() ? steward.makeRound() : Map.of()));
                    repairs.review();
                    roundAt = System.nanoTime();
                }
                router.closeStaleLinks();
                tunnels.closeThoseOfLostNodes();
                LockSupport.parkNanos(BETWEEN_ROUNDS.toNanos());
            }
        } catch (IOException | RuntimeException | Error e) {
            hosting.options().onFailure().accept(e);
        }
    }

    private void publish(Report fresh) {
        if (fresh.equals(report)) {
            return;
        }
        if (fresh.isShortOfSpace() && !report.isShortOfSpace()) {
            LOG.warn("This node is short of disk space. It hands over its vhosts, and is sent no messages while a "
                    + "majority of the other nodes has room");
        } else if (!fresh.isShortOfSpace() && report.isShortOfSpace()) {
            LOG.info("This node has disk space again, and catches up");
        }
        report = fresh;
        roundDue.set(true);
    }

    /** @param justSeen standings that need not be worked out again */
    private Report report(Map<UUID, Replica.Standing> justSeen) throws IOException {
        Optional<Register> register = registry.known();
        Map<UUID, Replica.Standing> groups = new HashMap<>(justSeen);
        raft.replicas().forEach((group, replica) -> groups.computeIfAbsent(group, unseen -> replica.standing()));
        Map<String, Alarm> alarms = new HashMap<>();
        hosting.vhosts()
                .forEach(vhost ->
                        Optional.ofNullable(vhost.alarm()).ifPresent(alarm -> alarms.put(vhost.name(), alarm)));
        return new Report(
                self,
                register.map(known -> known.data().id()).orElse(""),
                register.map(Register::version).orElse(0L),
                settings.peers().keySet(),
                register.isEmpty() && directory.hasServerData(),
                gossip.answering(),
                !leaving && System.nanoTime() - startedAt > TIME_TO_STEADY.toNanos(),
                disk.isShortOfSpace(),
                groups,
                alarms,
                raft.damaged().all());
    }

    @Override
    public void close() throws IOException {
        leaving = true;
        try {
            rounds.join();
            report = report(Map.of());
            steward.handOverAll();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            gossip.close();
            raft.close();
            router.closeAll();
            switchboard.close();
        }
    }
}

package io.quayside.bridge;

import static java.util.Objects.requireNonNull;

import io.quayside.bridge.http.LambdaGateways;
import io.quayside.bridge.migration.MigrationBridge;
import io.quayside.bridge.migration.MigrationCleanup;
import io.quayside.bridge.migration.topology.MigrationContext;
import io.quayside.bridge.pump.BridgeStats;
import io.quayside.bridge.pump.BridgeThreads;
import io.quayside.bridge.pump.Pump;
import io.quayside.bridge.pump.RunningBridge;
import io.quayside.bridge.rabbit.StreamPositions;
import io.quayside.bridge.spec.AllowedHosts;
import io.quayside.bridge.spec.BridgeEnd;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.Broker;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.UnavailableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs and changes the bridges of the vhosts that this node leads. Thread-safe. */
final class BridgeRunner {
    private static final int MAX_BRIDGES = BridgeSpec.MAX_PER_SERVER;
    private static final long STOP_SECONDS = 20;

    private final Broker broker;
    private final AllowedHosts allowed;
    private final String region;
    private final HttpSubscribers subscribers;

    private final BridgeStore store;
    private final StreamPositions positions;
    private final Map<BridgeSpec.Id, Entry> entries = new ConcurrentSkipListMap<>(BridgeSpec.Id.ORDER);
    private final ExecutorService reconciler = BridgeThreads.pool("bridges", 1);

    private boolean started;

    /** @param running null while the bridge is paused or unsafe, and until the server has started */
    private record Entry(
            BridgeSpec spec, BridgeStats stats, @Nullable RunningBridge running) {}

    BridgeRunner(Broker broker, BridgeStore store, HttpSubscribers subscribers, AllowedHosts allowed, String region) {

        this.broker = broker;
        this.store = store;
        this.positions = new StreamPositions(broker.documents());
        this.subscribers = subscribers;
        this.allowed = allowed;
        this.region = region;
        reconcile();
    }

    synchronized void start() {
        started = true;
        List.copyOf(entries.values()).forEach(entry -> launch(entry.spec()));
        broker.watch(() -> {
            reconciler.execute(this::reconcile);
            subscribers.changed();
        });
        reconcile();
    }

    /**
     * Starts the stored bridges of the vhosts that this node now leads, and stops those of the vhosts that it has lost.
     */
    private synchronized void reconcile() {
        Map<BridgeSpec.Id, BridgeSpec> wanted = store.specs().stream()
                .filter(spec -> broker.localVhost(spec.id().vhost()).isPresent())
                .collect(Collectors.toMap(BridgeSpec::id, spec -> spec));
        List<Entry> outdated = entries.values().stream()
                .filter(entry -> !wanted.containsKey(entry.spec().id())
                        || !requireNonNull(wanted.get(entry.spec().id()))
                                .json()
                                .toString()
                                .equals(entry.spec().json().toString()))
                .toList();
        stop(outdated);
        outdated.forEach(entry -> entries.remove(entry.spec().id()));
        wanted.values().stream().filter(spec -> !entries.containsKey(spec.id())).forEach(this::launch);
    }

    private void requireLeader(String vhost) throws UnavailableException {
        reconcile();
        if (broker.localVhost(vhost).isEmpty()) {
            throw new UnavailableException("it does not lead vhost '" + vhost + "' now");
        }
    }

    Optional<String> objection(BridgeSpec spec) {
        if (!(spec.job() instanceof BridgeSpec.Forward job)) {
            return Optional.empty();
        } else if (job.to() instanceof BridgeEnd.Http http) {
            // An unsafe bridge that is already stored halts instead of being refused. Otherwise a configuration file
            // that lists it would keep the server from starting.
            boolean isStored = store.specs().stream()
                    .anyMatch(stored -> stored.id().equals(spec.id())
                            && stored.job() instanceof BridgeSpec.Forward before
                            && before.to().equals(http));
            Optional<String> unsafe = whyUnsafe(spec);
            return unsafe.isPresent() ? unsafe.filter(why -> !isStored) : allowed.objection(http.endpoint());
        }
        return store.specs().stream()
                .filter(other -> !other.id().equals(spec.id())
                        && !other.paused()
                        && !spec.paused()
                        && other.job() instanceof BridgeSpec.Forward back
                        && isReverse(job, back))
                .map(other -> "with " + other.id() + ", two queues would hand their messages back and forth")
                .findFirst();
    }

    /** Why running the bridge would delete messages that were never handled. */
    private static Optional<String> whyUnsafe(BridgeSpec spec) {
        return spec.job() instanceof BridgeSpec.Forward job && job.to() instanceof BridgeEnd.Http http
                ? LambdaGateways.objection(http)
                : Optional.empty();
    }

    private static boolean isReverse(BridgeSpec.Forward one, BridgeSpec.Forward other) {
        return one.from().isQueue()
                && one.to().isQueue()
                && one.from().toString().equals(other.to().toString())
                && one.to().toString().equals(other.from().toString());
    }

    synchronized boolean put(BridgeSpec stated) throws IOException {
        requireLeader(stated.id().vhost());
        Entry before = entries.get(stated.id());
        BridgeSpec spec =
                before != null && before.spec().paused() && !stated.json().has("paused") ? stated.paused(true) : stated;
        if (before != null
                && before.spec().json().equals(spec.json())
                && before.stats().snapshot().state() != BridgeStats.State.HALTED) {
            return false;
        }
        objection(spec)
                .or(() -> Optional.of("a server has at most " + MAX_BRIDGES + " bridges")
                        .filter(full -> before == null && store.specs().size() >= MAX_BRIDGES))
                .ifPresent(why -> {
                    throw new Refusal(Refusal.Reason.INVALID, spec.id() + ": " + why);
                });
        Optional<PumpPlanner> earlier = Optional.ofNullable(before).flatMap(entry -> plannerFor(entry.spec()));
        Optional<PumpPlanner> later = plannerFor(spec);
        if (later.isPresent() && !later.map(PumpPlanner::sourceQueue).equals(earlier.map(PumpPlanner::sourceQueue))) {
            later.get().sourceQueue().bindIfLocal();
        }
        if (before != null) {
            stop(List.of(before));
        }
        try {
            if (earlier.isPresent()) {
                releaseEarlierSource(
                        earlier.get().sourceQueue(),
                        later.map(PumpPlanner::sourceQueue).orElse(null));
            }
            if (before == null) {
                // The server may have crashed after deleting an earlier bridge of this name, and before deleting its
                // stream position.
                positions.forget(spec.id());
            }
            store.put(spec);
        } catch (IOException | Refusal e) {
            Optional.ofNullable(before).ifPresent(entry -> launch(entry.spec()));
            throw e;
        }
        launch(spec);
        return before == null;
    }

    private static void releaseEarlierSource(SourceQueue earlier, @Nullable SourceQueue later) {
        try {
            earlier.releaseUnneededBy(later);
        } catch (IOException | Refusal e) {
            throw new Refusal(
                    Refusal.Reason.CONFLICT,
                    "the queue '" + earlier.name() + "' at its earlier source cannot be cleared away: " + e.getMessage()
                            + ". To leave it, delete the bridge with force first");
        }
    }

    synchronized void delete(BridgeSpec.Id id, boolean force) throws IOException {
        requireLeader(id.vhost());
        Entry entry = existing(id);
        stop(List.of(entry));
        try {
            if (entry.spec().job() instanceof BridgeSpec.Migrate job) {
                new MigrationCleanup(MigrationContext.of(broker, id, job)).run(force);
            } else {
                plannerFor(entry.spec()).orElseThrow().sourceQueue().remove(force);
            }
        } catch (IOException | Refusal e) {
            if (!force) {
                launch(entry.spec());
                throw new Refusal(
                        Refusal.Reason.CONFLICT,
                        id + " goes on, as what it added cannot be removed: "
                                + entry.stats().sanitize(String.valueOf(e.getMessage())));
            }
        }
        entries.remove(id);
        store.remove(id);
        positions.forget(id);
    }

    synchronized boolean setPaused(BridgeSpec.Id id, boolean paused) throws IOException {
        requireLeader(id.vhost());
        BridgeSpec spec = existing(id).spec();
        whyUnsafe(spec).filter(why -> !paused).ifPresent(why -> {
            throw new Refusal(Refusal.Reason.INVALID, id + ": " + why);
        });
        return put(spec.paused(paused));
    }

    List<BridgeStatus> statuses() {
        List<BridgeStatus> all = new ArrayList<>();
        for (Entry entry : entries.values()) {
            BridgeSpec spec = entry.spec();
            BridgeStats.Snapshot reading = entry.stats().snapshot();
            BridgeStats.State state = spec.paused() ? BridgeStats.State.PAUSED : reading.state();
            if (spec.job() instanceof BridgeSpec.Forward job) {
                all.add(new BridgeStatus(
                        spec.id(),
                        "bridge",
                        job.from().toString(),
                        job.to().toString(),
                        job.parkingQueue(),
                        state,
                        plannerFor(spec).orElseThrow().sourceQueue().backlog().orElse(reading.backlog()),
                        reading,
                        spec.awsMigrationPhase().orElse(null),
                        null));
            } else if (spec.job() instanceof BridgeSpec.Migrate job) {
                all.add(new BridgeStatus(
                        spec.id(),
                        "migration",
                        job.amqp().toString(),
                        "vhost '" + spec.id().vhost() + "'",
                        spec.id().name() + ".parked",
                        state,
                        reading.backlog(),
                        reading,
                        job.phase(),
                        entry.running() instanceof MigrationBridge migration ? migration.progress() : null));
            }
        }

        return all;
    }

    synchronized void close() {
        started = false;
        reconciler.shutdown();
        stop(List.copyOf(entries.values()));
    }

    private Entry existing(BridgeSpec.Id id) {
        return Optional.ofNullable(entries.get(id))
                .orElseThrow(() -> new Refusal(
                        Refusal.Reason.NOT_FOUND,
                        subscribers.serves(id)
                                ? "that is an SNS subscription's bridge, which only Unsubscribe changes"
                                : "no " + id));
    }

    private Optional<PumpPlanner> plannerFor(BridgeSpec spec) {
        return spec.job() instanceof BridgeSpec.Forward job
                ? Optional.of(new PumpPlanner(broker, allowed, positions, region, spec.id(), job))
                : Optional.empty();
    }

    private void launch(BridgeSpec spec) {
        BridgeStats stats = new BridgeStats(spec.id().name(), spec.job().secrets());
        Entry earlier = entries.get(spec.id());
        if (earlier != null
                && earlier.spec().paused(false).json().equals(spec.paused(false).json())) {
            stats.continueFrom(earlier.stats().snapshot());
        }
        RunningBridge running = null;
        Optional<String> unsafe = whyUnsafe(spec);
        if (started && !spec.paused() && unsafe.isPresent()) {
            stats.halt(unsafe.get());
        } else if (started && !spec.paused() && spec.awsMigrationPhase().isPresent()) {
            running = new AwsMigrationBridge(
                            broker,
                            spec,
                            stats,
                            job -> new PumpPlanner(broker, allowed, positions, region, spec.id(), job).plan(false))
                    .start();
        } else if (started && !spec.paused()) {
            running = spec.job() instanceof BridgeSpec.Migrate job
                    ? new MigrationBridge(MigrationContext.of(broker, spec.id(), job), stats).start()
                    : Pump.start(plannerFor(spec).orElseThrow().plan(true), stats, broker.memory());
        }
        entries.put(spec.id(), new Entry(spec, stats, running));
    }

    private static void stop(List<Entry> some) {
        await(some.stream().flatMap(entry -> Stream.ofNullable(entry.running())).map(RunningBridge::stop));
    }

    /**
     * Waits a limited time. A bridge that is stuck in a call to another server ends later by itself, and settles
     * nothing more.
     */
    static void await(Stream<CompletableFuture<?>> endings) {
        CompletableFuture.allOf(endings.toArray(CompletableFuture[]::new))
                .thenApply(all -> true)
                .completeOnTimeout(false, STOP_SECONDS, TimeUnit.SECONDS)
                .join();
    }
}

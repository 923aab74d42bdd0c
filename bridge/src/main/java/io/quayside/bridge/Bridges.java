package io.quayside.bridge;

import io.quayside.bridge.local.LocalTarget;
import io.quayside.bridge.migration.Migration;
import io.quayside.bridge.pump.Meter;
import io.quayside.bridge.pump.Pump;
import io.quayside.bridge.pump.Running;
import io.quayside.bridge.spec.AllowedHosts;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.bridge.spec.End;
import io.quayside.core.Broker;
import io.quayside.core.request.Refusal;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server's bridges: stores them, and keeps them running. Thread-safe. */
public final class Bridges implements Closeable {
    private static final int MAX_BRIDGES = 500;
    private static final long STOP_SECONDS = 20;

    private final Broker broker;
    private final AllowedHosts allowed;
    private final String region;
    private final Subscribers subscribers;
    private final Map<BridgeSpec.Id, Entry> entries = new ConcurrentSkipListMap<>(
            Comparator.comparing(BridgeSpec.Id::vhost).thenComparing(BridgeSpec.Id::name));
    private final Set<BridgeSpec.Id> configured = new HashSet<>();
    private boolean started;

    /** @param running null while it is paused, and until the server has started */
    private record Entry(
            BridgeSpec spec, Meter meter, @Nullable Running running) {}

    public Bridges(Broker broker, AllowedHosts allowed, String region) throws IOException {
        this.broker = broker;
        this.allowed = allowed;
        this.region = region;
        this.subscribers = new Subscribers(broker, allowed);
        BridgeStore stored = BridgeStore.read(broker);
        stored.specs().stream()
                .filter(spec -> broker.vhost(spec.id().vhost()).isPresent())
                .forEach(this::launch);
        configured.addAll(stored.configured());
    }

    /** Runs those that are stored, with these in place of the ones that the configuration had before. */
    public synchronized void start(List<BridgeSpec> inConfiguration) throws IOException {
        Set<BridgeSpec.Id> ids = inConfiguration.stream().map(BridgeSpec::id).collect(Collectors.toSet());
        for (BridgeSpec.Id gone : configured.stream()
                .filter(id -> !ids.contains(id) && entries.containsKey(id))
                .toList()) {
            delete(gone, true);
        }
        configured.addAll(ids);
        for (BridgeSpec spec : inConfiguration) {
            put(spec);
        }
        started = true;
        List.copyOf(entries.values()).forEach(entry -> launch(entry.spec()));
        subscribers.start();
    }

    public Subscribers subscribers() {
        return subscribers;
    }

    /** Why it would be refused, but for what it names being missing. */
    public Optional<String> objection(BridgeSpec spec) {
        if (!(spec.job() instanceof BridgeSpec.Carry job)) {
            return Optional.empty();
        } else if (job.to() instanceof End.Http http) {
            return allowed.objection(http.endpoint());
        }
        return specs().stream()
                .filter(other -> !other.id().equals(spec.id())
                        && !other.paused()
                        && !spec.paused()
                        && other.job() instanceof BridgeSpec.Carry back
                        && isReverse(job, back))
                .map(other -> "with " + other.id() + ", two queues would hand their messages back and forth")
                .findFirst();
    }

    private static boolean isReverse(BridgeSpec.Carry one, BridgeSpec.Carry other) {
        return one.from().isQueue()
                && one.to().isQueue()
                && one.from().toString().equals(other.to().toString())
                && one.to().toString().equals(other.from().toString());
    }

    /**
     * Adds it, or replaces the one of its name, which stays paused unless it says otherwise. Returns whether it is new.
     *
     * @throws Refusal if it cannot be run
     */
    public synchronized boolean put(BridgeSpec stated) throws IOException {
        LocalTarget.vhost(broker, stated.id().vhost());
        Entry before = entries.get(stated.id());
        BridgeSpec spec =
                before != null && before.spec().paused() && !stated.json().has("paused") ? stated.paused(true) : stated;
        if (before != null
                && before.spec().json().equals(spec.json())
                && before.meter().read().state() != Meter.State.HALTED) {
            return false;
        }
        objection(spec)
                .or(() -> Optional.of("a server has at most " + MAX_BRIDGES + " bridges")
                        .filter(full -> before == null && entries.size() >= MAX_BRIDGES))
                .ifPresent(why -> {
                    throw new Refusal(Refusal.Reason.INVALID, spec.id() + ": " + why);
                });
        Optional<Wiring> earlier = Optional.ofNullable(before).flatMap(entry -> wiring(entry.spec()));
        Optional<Wiring> later = wiring(spec);
        if (later.isPresent() && !later.map(Wiring::queue).equals(earlier.map(Wiring::queue))) {
            later.get().queue().bindIfLocal();
        }
        if (before != null) {
            stop(List.of(before));
        }
        try {
            if (earlier.isPresent()) {
                giveWay(earlier.get().queue(), later.map(Wiring::queue).orElse(null));
            }
            store(Stream.concat(specs().stream().filter(other -> !other.id().equals(spec.id())), Stream.of(spec))
                    .toList());
        } catch (IOException | Refusal e) {
            Optional.ofNullable(before).ifPresent(entry -> launch(entry.spec()));
            throw e;
        }
        launch(spec);
        return before == null;
    }

    private static void giveWay(SourceQueue earlier, @Nullable SourceQueue later) {
        try {
            earlier.giveWayTo(later);
        } catch (IOException | Refusal e) {
            throw new Refusal(
                    Refusal.Reason.CONFLICT,
                    "the queue '" + earlier.name() + "' at its earlier source cannot be cleared away: " + e.getMessage()
                            + ". To leave it, delete the bridge with force first");
        }
    }

    /** * Removes it, with what it has added at its ends.
     *
     * @param anyway whether it goes even if some of that must be left behind
     */
    public synchronized void delete(BridgeSpec.Id id, boolean anyway) throws IOException {
        Entry entry = existing(id);
        stop(List.of(entry));
        try {
            if (entry.spec().job() instanceof BridgeSpec.Migrate job) {
                new Migration(broker, id, job, entry.meter()).dismantle();
            } else {
                wiring(entry.spec()).orElseThrow().queue().remove(anyway);
            }
        } catch (IOException | Refusal e) {
            if (!anyway) {
                launch(entry.spec());
                throw new Refusal(
                        Refusal.Reason.CONFLICT,
                        id + " goes on, as what it added cannot be removed: "
                                + entry.meter().scrubbed(String.valueOf(e.getMessage())));
            }
        }
        entries.remove(id);
        configured.remove(id);
        store(specs());
    }

    /** To be called before the vhost itself is deleted. */
    public synchronized void deleteAllIn(String vhost) throws IOException {
        for (BridgeSpec spec : specs()) {
            if (spec.id().vhost().equals(vhost)) {
                delete(spec.id(), true);
            }
        }
    }

    public synchronized void setPaused(BridgeSpec.Id id, boolean paused) throws IOException {
        put(existing(id).spec().paused(paused));
    }

    /** With their secrets. */
    public List<BridgeSpec> specs() {
        return entries.values().stream().map(Entry::spec).toList();
    }

    /** With those that serve SNS's subscriptions. */
    public List<BridgeStatus> statuses() {
        List<BridgeStatus> all = new ArrayList<>();
        for (Entry entry : entries.values()) {
            BridgeSpec spec = entry.spec();
            Meter.Reading reading = entry.meter().read();
            Meter.State state = spec.paused() ? Meter.State.PAUSED : reading.state();
            if (spec.job() instanceof BridgeSpec.Carry job) {
                all.add(new BridgeStatus(
                        spec.id(),
                        "bridge",
                        job.from().toString(),
                        job.to().toString(),
                        job.park(),
                        state,
                        wiring(spec).orElseThrow().queue().backlog().orElse(reading.backlog()),
                        reading,
                        null,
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
                        entry.running() instanceof Migration migration ? migration.progress() : null));
            }
        }
        all.addAll(subscribers.statuses());
        return all;
    }

    @Override
    public synchronized void close() {
        started = false;
        CompletableFuture<?> ofSubscribers = subscribers.stop();
        stop(List.copyOf(entries.values()));
        await(Stream.of(ofSubscribers));
    }

    private Entry existing(BridgeSpec.Id id) {
        return Optional.ofNullable(entries.get(id))
                .orElseThrow(() -> new Refusal(
                        Refusal.Reason.NOT_FOUND,
                        subscribers.serves(id)
                                ? "that is an SNS subscription's bridge, which only Unsubscribe changes"
                                : "no " + id));
    }

    private Optional<Wiring> wiring(BridgeSpec spec) {
        return spec.job() instanceof BridgeSpec.Carry job
                ? Optional.of(new Wiring(broker, allowed, region, spec.id(), job))
                : Optional.empty();
    }

    private void launch(BridgeSpec spec) {
        Meter meter = new Meter(spec.id().name(), spec.job().secrets());
        Running running = null;
        if (started && !spec.paused()) {
            running = spec.job() instanceof BridgeSpec.Migrate job
                    ? new Migration(broker, spec.id(), job, meter).start()
                    : Pump.start(wiring(spec).orElseThrow().plan(), meter);
        }
        entries.put(spec.id(), new Entry(spec, meter, running));
    }

    private static void stop(List<Entry> some) {
        await(some.stream().flatMap(entry -> Stream.ofNullable(entry.running())).map(Running::stop));
    }

    /** One that is stuck in a call to another server ends by itself later, and settles nothing more. */
    private static void await(Stream<CompletableFuture<?>> endings) {
        CompletableFuture.allOf(endings.toArray(CompletableFuture[]::new))
                .thenApply(all -> true)
                .completeOnTimeout(false, STOP_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    private void store(List<BridgeSpec> specs) throws IOException {
        new BridgeStore(specs, configured).write(broker);
    }
}

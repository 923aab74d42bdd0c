package io.quayside.core.history;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.LocalVhost;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.report.VhostSample;
import java.io.IOException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Samples the local vhosts at the start of each second, on a thread of its own. */
public final class HistoryRecorder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HistoryRecorder.class);

    /** A writer that takes longer has a gap in this second, and its sample counts for the next. */
    private static final long MAX_WAIT_MILLIS = 700;

    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(1, task -> {
        Thread recording = new Thread(task, "history");
        recording.setDaemon(true);
        return recording;
    });
    private final Map<LocalVhost, CompletableFuture<VhostSample>> awaited = new HashMap<>();
    private final Supplier<List<LocalVhost>> vhosts;
    private final InstantSource clock;
    private final HistoryStore store;
    private final History history;
    private long lastSecond;

    public HistoryRecorder(
            Supplier<List<LocalVhost>> vhosts,
            InstantSource clock,
            HistoryStore store,
            MemoryAccount memory,
            BooleanSupplier isShortOfSpace) {
        this.vhosts = vhosts;
        this.clock = clock;
        this.store = store;
        this.history = new History(store, memory, isShortOfSpace);
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        thread.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
    }

    public void start() {
        thread.execute(() -> {
            try {
                store.load();
            } catch (IOException e) {
                LOG.warn("The stored history cannot be read: {}", e.getMessage());
            }
            tick();
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Each tick catches its own failure.
    private void tick() {
        try {
            recordSecond();
        } catch (RuntimeException e) {
            LOG.error("A second of the history was not recorded", e);
        }
        thread.schedule(this::tick, 1000 - clock.millis() % 1000 + 1, TimeUnit.MILLISECONDS);
    }

    void recordSecond() {
        long second = clock.instant().getEpochSecond();
        if (second == lastSecond) {
            return;
        }
        lastSecond = second;
        List<LocalVhost> local = vhosts.get();
        awaited.keySet().retainAll(Set.copyOf(local));
        local.forEach(vhost ->
                awaited.computeIfAbsent(vhost, idle -> vhost.sample(history.needsComplete(vhost.name(), second))));
        CompletableFuture.allOf(awaited.values().toArray(CompletableFuture[]::new))
                .completeOnTimeout(null, MAX_WAIT_MILLIS, TimeUnit.MILLISECONDS)
                .exceptionally(reportedBelow -> null)
                .join();
        Map<String, VhostSample> samples = new HashMap<>();
        for (LocalVhost vhost : local) {
            if (requireNonNull(awaited.get(vhost)).isDone()) {
                samples.put(vhost.name(), awaited.remove(vhost).join());
            }
        }
        history.record(second, samples);
    }

    public List<HistoryQuery.Point> read(HistoryQuery query) {
        return history.read(query);
    }

    /** Stores the current minute. */
    @Override
    public void close() {
        thread.execute(() -> history.save(lastSecond));
        thread.shutdown();
        try {
            if (!thread.awaitTermination(5, TimeUnit.SECONDS)) {
                LOG.warn("The history's last minute was not stored in time");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

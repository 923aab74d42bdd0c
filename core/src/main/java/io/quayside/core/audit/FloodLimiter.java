package io.quayside.core.audit;

import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjLongConsumer;

/**
 * Limits how many log lines clients can cause in a minute, from each host and from all together, and counts the rest. One
 * host cannot use up the lines of the others. Thread-safe.
 */
public final class FloodLimiter {
    /** Stands for the hosts that came after the minute's lines had all been used. */
    public static final String OTHER_HOSTS = "others";

    private static final long WINDOW_MILLIS = Duration.ofMinutes(1).toMillis();

    private final int linesPerHost;
    private final int linesInAll;
    private final InstantSource clock;
    private final ObjLongConsumer<String> onSkipped;
    private final Map<String, Integer> admittedByHost = new HashMap<>();
    private final Map<String, Long> skippedByHost = new TreeMap<>();
    private int admitted;
    private long windowEnd;

    /** @param onSkipped is told, within a minute, how many lines of a host were not admitted */
    public FloodLimiter(int linesPerHost, int linesInAll, InstantSource clock, ObjLongConsumer<String> onSkipped) {
        this.linesPerHost = linesPerHost;
        this.linesInAll = linesInAll;
        this.clock = clock;
        this.onSkipped = onSkipped;
    }

    public synchronized boolean admits(String host) {
        long now = clock.millis();
        if (now >= windowEnd || now < windowEnd - WINDOW_MILLIS) {
            reportSkipped();
            admittedByHost.clear();
            admitted = 0;
            windowEnd = now + WINDOW_MILLIS;
        }
        if (admitted < linesInAll && admittedByHost.getOrDefault(host, 0) < linesPerHost) {
            admitted++;
            admittedByHost.merge(host, 1, Integer::sum);
            return true;
        }
        if (skippedByHost.isEmpty()) {
            CompletableFuture.delayedExecutor(windowEnd - now, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(this::reportSkipped);
        }
        skippedByHost.merge(admittedByHost.containsKey(host) ? host : OTHER_HOSTS, 1L, Long::sum);
        return false;
    }

    public synchronized void reportSkipped() {
        skippedByHost.forEach(onSkipped::accept);
        skippedByHost.clear();
    }
}

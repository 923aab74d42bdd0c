package io.quayside.bench;

import io.quayside.bench.brokers.BrokerProcess;
import io.quayside.bench.brokers.LaunchedQuayside;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Measures the time from launch to ready, and an idle server's memory. */
final class StartupBenchmark {
    private static final int RUNS = 5;
    private static final int IDLE_SECONDS = 10;

    private StartupBenchmark() {}

    static void report() throws IOException, InterruptedException {
        List<Double> seconds = new ArrayList<>();
        List<Double> megabytes = new ArrayList<>();
        // The first start makes the class-data archive in the background, and has had time for that when it is closed.
        while (seconds.size() < 1 + RUNS) {
            long began = System.nanoTime();
            try (BrokerProcess server = new LaunchedQuayside()) {
                seconds.add((System.nanoTime() - began) / 1e9);
                TimeUnit.SECONDS.sleep(IDLE_SECONDS);
                megabytes.add(server.residentMegabytes());
            }
        }
        double first = seconds.remove(0);
        megabytes.remove(0);
        new MarkdownTable(
                        "Seconds from launch to ready",
                        "At the first start",
                        "Resident after " + IDLE_SECONDS + " s, MB")
                .row(MedianAndRange.of(seconds, each -> each), first, MedianAndRange.of(megabytes, each -> each));
    }
}

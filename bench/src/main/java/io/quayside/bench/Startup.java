package io.quayside.bench;

import io.quayside.bench.subject.LaunchedQuayside;
import io.quayside.bench.subject.Subject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

final class Startup {
    private static final int RUNS = 5;
    private static final int IDLE_SECONDS = 10;

    private Startup() {}

    static void report() throws IOException, InterruptedException {
        List<Double> seconds = new ArrayList<>();
        List<Double> megabytes = new ArrayList<>();
        while (seconds.size() < RUNS) {
            long began = System.nanoTime();
            try (Subject server = new LaunchedQuayside()) {
                seconds.add((System.nanoTime() - began) / 1e9);
                TimeUnit.SECONDS.sleep(IDLE_SECONDS);
                megabytes.add(server.residentMegabytes());
            }
        }
        new Table("Seconds from launch to ready", "Resident after " + IDLE_SECONDS + " s, MB")
                .row(Spread.of(seconds, each -> each), Spread.of(megabytes, each -> each));
    }
}

package io.quayside.bench;

import io.quayside.bench.load.Load;
import io.quayside.bench.subject.Subject;
import io.quayside.examples.Endpoints;
import java.util.ArrayList;
import java.util.List;

/** How long a load is watched. */
record Method(int warmUpSeconds, int seconds, int repeats) {
    interface Starter {
        Subject start() throws Exception;
    }

    interface Workload {
        Load start(Endpoints at) throws Exception;
    }

    record Result(Spread rate, Spread cpuMicros, Spread medianMillis, Spread p99Millis, Spread megabytes) {}

    private record Sample(Load.Window window, double cpuSeconds, double megabytes) {}

    Method withWarmUpTimes(int factor) {
        return new Method(factor * warmUpSeconds, seconds, repeats);
    }

    /** On a broker that is started for it, and runs alone. */
    Result measure(Starter starter, Workload workload) throws Exception {
        List<Sample> samples = new ArrayList<>();
        try (Subject broker = starter.start();
                Load load = workload.start(broker.endpoints())) {
            load.watch(warmUpSeconds);
            while (samples.size() < repeats) {
                double before = broker.cpuSeconds();
                Load.Window window = load.watch(seconds);
                samples.add(new Sample(window, broker.cpuSeconds() - before, broker.residentMegabytes()));
            }
        }
        return new Result(
                Spread.of(samples, each -> each.window.messages() / each.window.seconds()),
                Spread.of(samples, each -> each.cpuSeconds * 1e6 / each.window.messages()),
                Spread.of(samples, each -> each.window.medianMillis()),
                Spread.of(samples, each -> each.window.p99Millis()),
                Spread.of(samples, Sample::megabytes));
    }
}

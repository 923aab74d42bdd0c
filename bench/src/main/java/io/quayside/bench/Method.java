package io.quayside.bench;

import io.quayside.bench.load.Load;
import io.quayside.bench.subject.Subject;
import io.quayside.examples.Endpoints;
import java.util.ArrayList;
import java.util.List;

/** How long a load is watched. */
record Method(WarmUp warmUp, int seconds, int repeats) {
    interface Starter {
        Subject start() throws Exception;
    }

    interface Workload {
        Load start(Endpoints at) throws Exception;
    }

    record Result(
            Spread rate,
            Spread cpuMicros,
            Spread medianMillis,
            Spread p99Millis,
            Spread megabytes,
            WarmUp.Outcome warmUp) {}

    private record Sample(Load.Window window, double cpuSeconds, double megabytes) {}

    Method withWarmUpTimes(int factor) {
        return new Method(warmUp.times(factor), seconds, repeats);
    }

    WarmUp.Outcome warm(Load load) throws Exception {
        return warmUp.run(windowSeconds -> {
            Load.Window window = load.watch(windowSeconds);
            return new WarmUp.Reading(window.seconds(), window.messages() / window.seconds());
        });
    }

    /** On a broker that is started for it, and runs alone. */
    Result measure(Starter starter, Workload workload) throws Exception {
        List<Sample> samples = new ArrayList<>();
        WarmUp.Outcome warmed;
        try (Subject broker = starter.start();
                Load load = workload.start(broker.endpoints())) {
            warmed = warm(load);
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
                Spread.of(samples, Sample::megabytes),
                warmed);
    }
}

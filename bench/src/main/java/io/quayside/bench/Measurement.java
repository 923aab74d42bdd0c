package io.quayside.bench;

import io.quayside.bench.brokers.BrokerProcess;
import io.quayside.bench.load.Load;
import io.quayside.examples.Endpoints;
import java.util.ArrayList;
import java.util.List;

/** How a load is measured: its warm-up, and the length and number of its samples. */
record Measurement(WarmUp warmUp, int seconds, int repeats) {
    interface BrokerStarter {
        BrokerProcess start() throws Exception;
    }

    interface Workload {
        Load start(Endpoints at) throws Exception;
    }

    record Result(
            MedianAndRange rate,
            MedianAndRange cpuMicros,
            MedianAndRange loadCpuMicros,
            MedianAndRange medianMillis,
            MedianAndRange p99Millis,
            MedianAndRange megabytes,
            WarmUp.Outcome warmUp) {}

    private record Sample(Load.Window window, double cpuSeconds, double loadCpuSeconds, double megabytes) {}

    Measurement withWarmUpTimes(int factor) {
        return new Measurement(warmUp.times(factor), seconds, repeats);
    }

    WarmUp.Outcome warm(Load load) throws Exception {
        return warmUp.run(windowSeconds -> {
            Load.Window window = load.watch(windowSeconds);
            return new WarmUp.RateSample(window.seconds(), window.messages() / window.seconds());
        });
    }

    List<Load.Window> windows(Load load) throws Exception {
        List<Load.Window> windows = new ArrayList<>();
        while (windows.size() < repeats) {
            windows.add(load.watch(seconds));
        }
        return windows;
    }

    /** Starts a broker for this workload alone, and measures it. */
    Result measure(BrokerStarter starter, Workload workload) throws Exception {
        List<Sample> samples = new ArrayList<>();
        WarmUp.Outcome warmed;
        try (BrokerProcess broker = starter.start();
                Load load = workload.start(broker.endpoints())) {
            warmed = warm(load);
            while (samples.size() < repeats) {
                double before = broker.cpuSeconds();
                double loadBefore = load.cpuSeconds();
                Load.Window window = load.watch(seconds);
                samples.add(new Sample(
                        window,
                        broker.cpuSeconds() - before,
                        load.cpuSeconds() - loadBefore,
                        broker.residentMegabytes()));
            }
        }
        return new Result(
                MedianAndRange.of(samples, each -> each.window.messages() / each.window.seconds()),
                MedianAndRange.of(samples, each -> each.cpuSeconds * 1e6 / each.window.messages()),
                MedianAndRange.of(samples, each -> each.loadCpuSeconds * 1e6 / each.window.messages()),
                MedianAndRange.of(samples, each -> each.window.medianMillis()),
                MedianAndRange.of(samples, each -> each.window.p99Millis()),
                MedianAndRange.of(samples, Sample::megabytes),
                warmed);
    }
}

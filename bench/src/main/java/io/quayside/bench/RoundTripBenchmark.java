package io.quayside.bench;

import io.quayside.bench.brokers.DistantNodes;
import io.quayside.bench.load.AmqpClients;
import io.quayside.bench.load.ConfirmingClient;
import io.quayside.bench.load.Load;
import io.quayside.bench.load.Traffic;
import io.quayside.examples.Endpoints;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Measures what a network's delay costs a cluster. The same nodes run with and without the delay in turn, and their
 * traffic passes through the relays either way.
 */
final class RoundTripBenchmark {
    private static final Duration ROUND_TRIP = Duration.ofMillis(10);

    private static final int IN_FLIGHT = 4000;
    private static final int LONE_CONFIRMS = 200;

    private RoundTripBenchmark() {}

    private record Sample(double rate, double cpuMicros) {}

    static void report(Measurement measurement) throws Exception {
        try (DistantNodes nodes = new DistantNodes()) {
            ManyVhostsBenchmark.awaitSettled(nodes.leader());
            Endpoints at = nodes.leader().endpoints();
            Workloads.declare(at, "quorum");
            List<Sample> near = new ArrayList<>();
            List<Sample> far = new ArrayList<>();
            try (Load load = startLoad(at)) {
                measurement.warm(load);
                while (far.size() < measurement.repeats()) {
                    near.add(sample(nodes, Duration.ZERO, load, measurement.seconds()));
                    far.add(sample(nodes, ROUND_TRIP, load, measurement.seconds()));
                }
            }
            MarkdownTable table = new MarkdownTable(
                    "Round trip between nodes, ms",
                    "Messages a second, " + MedianAndRange.format(IN_FLIGHT) + " unconfirmed",
                    "Share of the rate with none",
                    "CPU for each, µs",
                    "A lone confirm, ms");
            row(table, nodes, Duration.ZERO, near, near);
            row(table, nodes, ROUND_TRIP, far, near);
        }
    }

    private static Load startLoad(Endpoints at) {
        return new Traffic(
                2L * IN_FLIGHT,
                AmqpClients.consumer(at, IN_FLIGHT),
                AmqpClients.producer(at, Workloads.KILOBYTE, IN_FLIGHT));
    }

    private static Sample sample(DistantNodes nodes, Duration roundTrip, Load load, int seconds) throws Exception {
        nodes.setRoundTrip(roundTrip);
        // The leader takes a moment to learn the new delay.
        load.watch(1);
        double before = nodes.cpuSeconds();
        Load.Window window = load.watch(seconds);
        return new Sample(
                window.messages() / window.seconds(), (nodes.cpuSeconds() - before) * 1e6 / window.messages());
    }

    private static void row(
            MarkdownTable table, DistantNodes nodes, Duration roundTrip, List<Sample> samples, List<Sample> near)
            throws Exception {
        nodes.setRoundTrip(roundTrip);
        MedianAndRange rate = MedianAndRange.of(samples, Sample::rate);
        table.row(
                roundTrip.toMillis(),
                rate.formatMedian(),
                rate.dividedBy(MedianAndRange.of(near, Sample::rate)).formatMedian(),
                MedianAndRange.of(samples, Sample::cpuMicros).formatMedian(),
                loneConfirmMillis(nodes.leader().endpoints()).formatMedian());
    }

    /** A consumer acknowledges meanwhile, so a confirm can find another commit under way. */
    private static MedianAndRange loneConfirmMillis(Endpoints at) throws Exception {
        List<Double> millis = new ArrayList<>();
        try (Load ignored = new Traffic(0, AmqpClients.consumer(at, IN_FLIGHT));
                ConfirmingClient client = new ConfirmingClient(at)) {
            while (millis.size() < LONE_CONFIRMS) {
                long began = System.nanoTime();
                client.publish(Traffic.QUEUE, Workloads.KILOBYTE);
                millis.add((System.nanoTime() - began) / 1e6);
            }
        }
        return MedianAndRange.of(millis, each -> each);
    }
}

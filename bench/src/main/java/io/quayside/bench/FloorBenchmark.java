package io.quayside.bench;

import io.quayside.bench.brokers.BareAmqpServer;
import io.quayside.bench.brokers.BareSqsServer;
import io.quayside.bench.load.LeanSqsClient;
import java.util.Map;

/** Runs the side-by-side loads against servers that only move their bytes, as a floor under any broker's CPU. */
final class FloorBenchmark {
    private static final Map<String, Measurement.BrokerStarter> SERVERS = Map.of(
            "transient", () -> BareAmqpServer.start(false),
            "persistent", () -> BareAmqpServer.start(true),
            "fan-out", () -> BareAmqpServer.start(true),
            "sqs", () -> BareSqsServer.start(1, Workloads.KILOBYTE),
            "sqs-batch", () -> BareSqsServer.start(LeanSqsClient.BATCH, Workloads.KILOBYTE));

    private FloorBenchmark() {}

    static void report(Measurement measurement) throws Exception {
        MarkdownTable table = new MarkdownTable(
                "Bytes alone", "Messages a second", "CPU for each, µs", "The load's CPU, µs", "Warm-up");
        for (PeerComparison comparison : PeerComparison.ALL) {
            Measurement.BrokerStarter server = SERVERS.get(comparison.name());
            if (server != null) {
                Measurement.Result result = measurement.measure(server, comparison.workload());
                table.row(
                        comparison.title(),
                        result.rate(),
                        result.cpuMicros(),
                        result.loadCpuMicros().formatMedian(),
                        result.warmUp());
            }
        }
    }
}

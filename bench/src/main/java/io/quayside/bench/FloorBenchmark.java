package io.quayside.bench;

import io.quayside.bench.brokers.BareAmqpServer;
import io.quayside.bench.brokers.BareSqsServer;
import io.quayside.bench.load.LeanSqsClient;
import java.util.List;

/** Runs the side-by-side loads against servers that only move their bytes, as a floor under any broker's CPU. */
final class FloorBenchmark {
    private static final String BYTES = "Moves the bytes";
    private static final String SYNCED = BYTES + ", and syncs";
    private static final String DIGESTED = BYTES + ", digests and syncs";

    private static final List<Floor> ALL = List.of(
            new Floor("transient", BYTES, () -> BareAmqpServer.start(false)),
            new Floor("persistent", SYNCED, () -> BareAmqpServer.start(true)),
            new Floor("fan-out", SYNCED, () -> BareAmqpServer.start(true)),
            new Floor("sqs", BYTES, () -> BareSqsServer.start(1, Workloads.KILOBYTE, false)),
            new Floor("sqs", DIGESTED, () -> BareSqsServer.start(1, Workloads.KILOBYTE, true)),
            new Floor("sqs-batch", BYTES, () -> BareSqsServer.start(LeanSqsClient.BATCH, Workloads.KILOBYTE, false)),
            new Floor("sqs-batch", DIGESTED, () -> BareSqsServer.start(LeanSqsClient.BATCH, Workloads.KILOBYTE, true)));

    /** @param load the name of a {@link PeerComparison} */
    private record Floor(String load, String work, Measurement.BrokerStarter server) {}

    private FloorBenchmark() {}

    static void report(Measurement measurement) throws Exception {
        MarkdownTable table = new MarkdownTable(
                "Workload", "The server", "Messages a second", "CPU for each, µs", "The load's CPU, µs", "Warm-up");
        for (Floor floor : ALL) {
            PeerComparison comparison = PeerComparison.named(floor.load());
            Measurement.Result result = measurement.measure(floor.server(), comparison.workload());
            table.row(
                    comparison.title(),
                    floor.work(),
                    result.rate(),
                    result.cpuMicros(),
                    result.loadCpuMicros().formatMedian(),
                    result.warmUp());
        }
    }
}

package io.quayside.bench;

import io.quayside.bench.brokers.BareSqsServer;
import io.quayside.bench.load.LeanSqsClient;
import java.util.List;

/** Measures the SQS loads against a server that only moves their bytes, which bounds what any server can reach here. */
final class SqsFloorBenchmark {
    private SqsFloorBenchmark() {}

    static void report(Measurement measurement) throws Exception {
        MarkdownTable table = new MarkdownTable(
                "Ready-made answers, messages in a call", "Messages a second", "CPU for each, µs", "Warm-up");
        for (int batch : List.of(1, LeanSqsClient.BATCH)) {
            Measurement.Result result =
                    measurement.measure(() -> BareSqsServer.start(batch, Workloads.KILOBYTE), Workloads.sqs(batch));
            table.row(batch, result.rate(), result.cpuMicros(), result.warmUp());
        }
    }
}

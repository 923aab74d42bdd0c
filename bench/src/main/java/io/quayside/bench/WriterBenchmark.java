package io.quayside.bench;

import io.quayside.bench.brokers.LaunchedQuayside;
import io.quayside.bench.load.AmqpClients;
import io.quayside.bench.load.Load;
import io.quayside.bench.load.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Measures the CPU of a vhost's writer thread alone, whose inverse is the most that one vhost can carry on any number of cores. */
final class WriterBenchmark {

    private WriterBenchmark() {}

    static void report(Measurement measurement) throws Exception {
        MarkdownTable table = new MarkdownTable(
                "Workload", "Deliveries a second", "Writer's CPU for each, µs", "Its ceiling, a second", "Warm-up");
        row(table, "16 B, transient", measurement, at -> {
            Workloads.declare(at, "classic");
            return new Traffic(20_000, AmqpClients.consumer(at, 0), AmqpClients.producer(at, 16, 0));
        });
        row(table, "1 KB, persistent", measurement, at -> {
            Workloads.declare(at, "quorum");
            return new Traffic(
                    Workloads.MAX_UNDELIVERED,
                    AmqpClients.consumer(at, Workloads.IN_FLIGHT),
                    AmqpClients.producer(at, Workloads.KILOBYTE, Workloads.IN_FLIGHT));
        });
        row(table, "SQS, ten a call", measurement, Workloads.sqs(10));
    }

    private static void row(MarkdownTable table, String title, Measurement measurement, Measurement.Workload workload)
            throws Exception {
        try (LaunchedQuayside server = new LaunchedQuayside();
                Load load = workload.start(server.endpoints())) {
            WarmUp.Outcome warmed = measurement.warm(load);
            double before = writerSeconds(server.pid());
            Load.Window window = load.watch(measurement.seconds() * measurement.repeats());
            double seconds = writerSeconds(server.pid()) - before;
            table.row(
                    title,
                    window.messages() / window.seconds(),
                    seconds * 1e6 / window.messages(),
                    window.messages() / seconds,
                    warmed);
        }
    }

    /** A writer keeps its thread for as long as it is busy. */
    private static double writerSeconds(long pid) throws IOException {
        try (Stream<Path> threads = Files.list(Path.of("/proc", Long.toString(pid), "task"))) {
            for (Path thread : threads.toList()) {
                if (Files.readString(thread.resolve("comm")).startsWith("writer-")) {
                    return Long.parseLong(Files.readString(thread.resolve("schedstat"))
                                    .split(" ", 2)[0])
                            / 1e9;
                }
            }
        }
        throw new IOException("the server has no writer thread");
    }
}

package io.quayside.bench;

import io.quayside.bench.load.AmqpParts;
import io.quayside.bench.load.Load;
import io.quayside.bench.load.Traffic;
import io.quayside.bench.subject.LaunchedQuayside;
import io.quayside.bench.subject.LocalRabbitMq;
import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/** From publish to delivery, at a gentle rate, beside what the disk itself takes. */
final class Latency {
    private static final int PER_SECOND = 1000;

    private Latency() {}

    static void report(Method method, boolean alone) throws Exception {
        Table table = new Table("1,000 a second, 1 KB", "p50, ms", "p99, ms", "Warm-up");
        row(table, "Quayside, transient", method.measure(LaunchedQuayside::new, paced(method, "classic", false)));
        row(table, "Quayside, persistent", method.measure(LaunchedQuayside::new, paced(method, "quorum", true)));
        List<Histogram> syncs = new ArrayList<>();
        while (syncs.size() < method.repeats()) {
            syncs.add(syncs(method.seconds()));
        }
        table.row(
                "The disk: append and sync",
                Spread.of(syncs, each -> each.getValueAtPercentile(50) / 1e6),
                Spread.of(syncs, each -> each.getValueAtPercentile(99) / 1e6),
                "");
        if (!alone) {
            row(table, "RabbitMQ quorum", method.measure(() -> new LocalRabbitMq(""), paced(method, "quorum", true)));
        }
    }

    private static void row(Table table, String title, Method.Result result) {
        table.row(title, result.medianMillis(), result.p99Millis(), result.warmUp());
    }

    /** At the gentle rate alone, a JIT would be at work for minutes. */
    private static Method.Workload paced(Method method, String type, boolean persistent) {
        return at -> {
            Workloads.declare(at, type);
            try (Load brisk = traffic(at, persistent, 10 * PER_SECOND)) {
                brisk.watch(method.warmUp().leastSeconds());
            }
            return traffic(at, persistent, PER_SECOND);
        };
    }

    private static Load traffic(Endpoints at, boolean persistent, int perSecond) {
        return new Traffic(
                Long.MAX_VALUE,
                AmqpParts.consumer(at, persistent ? Workloads.IN_FLIGHT : 0),
                AmqpParts.pacedProducer(at, Workloads.KILOBYTE, persistent, perSecond));
    }

    private static Histogram syncs(int seconds) throws IOException {
        Histogram times = new Histogram(2);
        try (FileChannel file = FileChannel.open(
                Files.createTempFile(Path.of("target"), "syncs", ""),
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            long began = System.nanoTime();
            for (long done = 0; System.nanoTime() - began < TimeUnit.SECONDS.toNanos(seconds); done++) {
                LockSupport.parkNanos(began + done * 1_000_000_000 / PER_SECOND - System.nanoTime());
                long before = System.nanoTime();
                file.write(ByteBuffer.allocate(Workloads.KILOBYTE));
                file.force(false);
                times.recordValue(System.nanoTime() - before);
            }
        }
        return times;
    }
}

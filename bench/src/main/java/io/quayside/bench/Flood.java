package io.quayside.bench;

import io.quayside.bench.load.AmqpWire;
import io.quayside.bench.load.Traffic;
import io.quayside.bench.subject.LaunchedQuayside;
import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** What a quiet client waits while others flood a wide fan-out in its vhost. */
final class Flood {
    private static final int PUBLISHERS = 4;
    private static final int QUEUES = 200;
    private static final int SECONDS = 20;
    private static final int PAUSE_MILLIS = 10;
    private static final String BODY = "x".repeat(16);

    private Flood() {}

    static void report() throws Exception {
        Table table = new Table("A persistent publish and a get", "p50, ms", "p99, ms", "Longest, ms");
        try (LaunchedQuayside server = new LaunchedQuayside("-Xmx256m");
                AmqpWire quiet = new AmqpWire(server.endpoints())) {
            quiet.declareQueue(Traffic.QUEUE, Map.of());
            for (int i = 0; i < QUEUES; i++) {
                quiet.declareQueue("q" + i, Map.of());
                quiet.bind("q" + i, "amq.fanout", "");
            }
            row(table, "Alone", quiet);
            Traffic.Part publisher = traffic -> flood(server.endpoints());
            try (Traffic ignored = new Traffic(
                    Long.MAX_VALUE, Collections.nCopies(PUBLISHERS, publisher).toArray(Traffic.Part[]::new))) {
                row(table, "Beside " + PUBLISHERS + " publishers to " + QUEUES + " queues", quiet);
            }
        }
    }

    /** It ends when its thread is interrupted, which closes the socket. */
    private static void flood(Endpoints at) throws IOException {
        byte[] message = AmqpWire.message("amq.fanout", "", true, Map.of(), BODY);
        try (AmqpWire wire = new AmqpWire(at)) {
            while (true) {
                wire.write(message);
            }
        }
    }

    private static void row(Table table, String title, AmqpWire quiet) throws Exception {
        roundTrips(quiet, SECONDS / 4);
        Histogram nanos = roundTrips(quiet, SECONDS);
        table.row(
                title,
                nanos.getValueAtPercentile(50) / 1e6,
                nanos.getValueAtPercentile(99) / 1e6,
                nanos.getMaxValue() / 1e6);
    }

    private static Histogram roundTrips(AmqpWire quiet, int seconds) throws Exception {
        byte[] message = AmqpWire.message("", Traffic.QUEUE, true, Map.of(), BODY);
        Histogram nanos = new Histogram(2);
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds); System.nanoTime() - end < 0; ) {
            long began = System.nanoTime();
            quiet.write(message);
            quiet.sync(Traffic.QUEUE);
            quiet.get(Traffic.QUEUE);
            nanos.recordValue(System.nanoTime() - began);
            TimeUnit.MILLISECONDS.sleep(PAUSE_MILLIS);
        }
        return nanos;
    }
}

package io.quayside.bench;

import io.quayside.bench.brokers.BrokerProcess;
import io.quayside.bench.brokers.LaunchedQuayside;
import io.quayside.bench.brokers.LocalRabbitMq;
import io.quayside.bench.load.AmqpClients;
import io.quayside.bench.load.LeanAmqpClient;
import io.quayside.bench.load.Load;
import io.quayside.bench.load.StreamClients;
import io.quayside.bench.load.Traffic;
import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Measures a very long stream, what an archive costs its publishers, and how fast retained messages are read again. */
final class StreamBenchmark {
    private static final String STREAM = "events";
    private static final String EXCHANGE = "amq.direct";
    private static final String REPLAYED = "replayed";
    private static final long RETAINED = Long.getLong("retained", 100_000_000);
    private static final int SEEKS = 200;
    private static final int REREAD_MESSAGES = 500_000;
    private static final int LIVE_PER_SECOND = 1000;

    private StreamBenchmark() {}

    static void retained() throws Exception {
        try (LaunchedQuayside server = new LaunchedQuayside("-Xmx256m")) {
            declareStream(server);
            Instant began = Instant.now();
            StreamClients.fill(server.endpoints(), "", STREAM, RETAINED, 16);
            Duration filling = Duration.between(began, Instant.now());
            MarkdownTable table =
                    new MarkdownTable(MedianAndRange.format((double) RETAINED) + " messages of 16 B in a stream", "");
            table.row("Stored, a second", RETAINED * 1000.0 / filling.toMillis());
            table.row("Resident, MB", server.residentMegabytes());
            server.kill();
            long killedAt = System.nanoTime();
            server.start();
            table.row("Ready after SIGKILL, s", (System.nanoTime() - killedAt) / 1e9);

            // The first call loads the API's classes, which is no part of a seek.
            seekMillis(server, "first");
            Random random = new Random(1);
            List<Double> seeks = new ArrayList<>();
            while (seeks.size() < SEEKS) {
                seeks.add(seekMillis(
                        server,
                        began.plusMillis(random.nextLong(filling.toMillis())).toString()));
            }
            table.row("Seek to a time and fetch its message, ms", MedianAndRange.of(seeks, millis -> millis));
        }
    }

    private static double seekMillis(BrokerProcess server, String place) throws Exception {
        long began = System.nanoTime();
        String found = server.call("GET", "queues/%2F/" + STREAM + "/messages?count=1&offset=" + place, "");
        double millis = (System.nanoTime() - began) / 1e6;
        if (!found.contains("\"offset\"")) {
            throw new IllegalStateException("no message was found at " + place);
        }
        return millis;
    }

    static void archive(Measurement measurement) throws Exception {
        Measurement.Workload traffic = at -> {
            Workloads.declare(at, "quorum");
            try (LeanAmqpClient wire = new LeanAmqpClient(at)) {
                wire.bind(Traffic.QUEUE, EXCHANGE, Traffic.QUEUE);
                wire.sync(Traffic.QUEUE);
            }
            return new Traffic(
                    Workloads.MAX_UNDELIVERED,
                    AmqpClients.consumer(at, Workloads.IN_FLIGHT),
                    AmqpClients.producer(at, EXCHANGE, Workloads.KILOBYTE, Workloads.IN_FLIGHT));
        };
        Measurement.Result plain = measurement.measure(LaunchedQuayside::new, traffic);
        Measurement.Result archived = measurement.measure(() -> withArchive(new LaunchedQuayside()), traffic);
        MarkdownTable table = new MarkdownTable("1 KB, persistent", "A second", "CPU, µs", "Warm-up");
        table.row("No archive", plain.rate(), plain.cpuMicros(), plain.warmUp());
        table.row("An archive of 2 GB", archived.rate(), archived.cpuMicros(), archived.warmUp());
    }

    private static BrokerProcess withArchive(BrokerProcess server) throws Exception {
        server.call("PUT", "policies/%2F/archive", """
                {"pattern": "^amq\\\\.direct$", "definition": {"archive-max-age": "1D", "archive-max-length-bytes": 2000000000}}""");
        return server;
    }

    static void replay(Measurement measurement, boolean alone) throws Exception {
        MarkdownTable table = new MarkdownTable(
                "1 KB, read again", "A second", "Beside a live queue", "That queue's p99, ms", "Warm-up");
        try (LaunchedQuayside server = new LaunchedQuayside()) {
            Endpoints at = fill(server);
            Workloads.declare(at, "quorum");
            server.call("PUT", "queues/%2F/" + REPLAYED, "{\"durable\": true}");
            try (Load brisk = liveTraffic(at, 10 * LIVE_PER_SECOND)) {
                brisk.watch(measurement.warmUp().minSeconds());
            }
            String order =
                    "{\"stream\": \"" + STREAM + "\", \"destination\": \"" + REPLAYED + "\", \"since\": \"first\"}";
            table.row("Nothing else", "", "", liveP99(at, measurement), "");
            reread(
                    table,
                    "A consumer of the stream",
                    measurement,
                    at,
                    StreamClients.reader(at, STREAM, REREAD_MESSAGES));
            reread(
                    table,
                    "A replay, and its consumer",
                    measurement,
                    at,
                    StreamClients.replayConsumer(
                            at, REPLAYED, REREAD_MESSAGES, () -> server.call("POST", "replays/%2F", order)));
        }
        if (!alone) {
            try (BrokerProcess rabbit = new LocalRabbitMq("")) {
                Endpoints at = fill(rabbit);
                Workloads.declare(at, "quorum");
                reread(
                        table,
                        "A consumer of RabbitMQ's stream",
                        measurement,
                        at,
                        StreamClients.reader(at, STREAM, REREAD_MESSAGES));
            }
        }
    }

    /** Reads the journal's files as plain bytes, and then the stream, each time from the disk itself. */
    static void coldRead() throws Exception {
        MarkdownTable table = new MarkdownTable("Not in the system's cache", "MB a second");
        try (LaunchedQuayside server = new LaunchedQuayside()) {
            Endpoints at = fill(server);
            StreamClients.readOnce(at, STREAM, REREAD_MESSAGES);
            List<Path> files;
            try (Stream<Path> all = Files.walk(server.dataDirectory())) {
                files = all.filter(file ->
                                file.getParent() != null && file.getParent().endsWith("journal"))
                        .toList();
            }
            dropFromCache(files);
            long began = System.nanoTime();
            long bytes = 0;
            for (Path file : files) {
                try (InputStream in = Files.newInputStream(file)) {
                    bytes += in.transferTo(OutputStream.nullOutputStream());
                }
            }
            table.row("The files, in order", bytes * 1e3 / (System.nanoTime() - began));
            dropFromCache(files);
            began = System.nanoTime();
            StreamClients.readOnce(at, STREAM, REREAD_MESSAGES);
            table.row("A consumer of the stream", bytes * 1e3 / (System.nanoTime() - began));
        }
    }

    private static void dropFromCache(List<Path> files) throws IOException, InterruptedException {
        for (Path file : files) {
            if (new ProcessBuilder("dd", "if=" + file, "iflag=nocache", "count=0", "status=none")
                            .inheritIO()
                            .start()
                            .waitFor()
                    != 0) {
                throw new IOException("cannot drop " + file + " from the cache");
            }
        }
    }

    private static void reread(
            MarkdownTable table, String title, Measurement measurement, Endpoints at, Traffic.Client reader)
            throws Exception {
        try (Load load = new Traffic(Long.MAX_VALUE, reader)) {
            WarmUp.Outcome warmed = measurement.warm(load);
            MedianAndRange rate =
                    MedianAndRange.of(measurement.windows(load), each -> each.messages() / each.seconds());
            MedianAndRange p99 = liveP99(at, measurement);
            try (Load live = liveTraffic(at, LIVE_PER_SECOND)) {
                live.watch(1);
                Load.Window beside = load.watch(measurement.seconds());
                table.row(title, rate, beside.messages() / beside.seconds(), p99, warmed);
            }
        }
    }

    private static MedianAndRange liveP99(Endpoints at, Measurement measurement) throws Exception {
        try (Load live = liveTraffic(at, LIVE_PER_SECOND)) {
            // The first window has the messages that the last traffic left in the queue.
            live.watch(measurement.seconds());
            return MedianAndRange.of(measurement.windows(live), Load.Window::p99Millis);
        }
    }

    private static Load liveTraffic(Endpoints at, int perSecond) {
        return new Traffic(
                Long.MAX_VALUE,
                AmqpClients.consumer(at, Workloads.IN_FLIGHT),
                AmqpClients.pacedProducer(at, Workloads.KILOBYTE, true, perSecond));
    }

    private static Endpoints fill(BrokerProcess server) throws Exception {
        declareStream(server);
        StreamClients.fill(server.endpoints(), "", STREAM, REREAD_MESSAGES, Workloads.KILOBYTE);
        return server.endpoints();
    }

    private static void declareStream(BrokerProcess server) throws Exception {
        server.call(
                "PUT", "queues/%2F/" + STREAM, "{\"durable\": true, \"arguments\": {\"x-queue-type\": \"stream\"}}");
    }
}

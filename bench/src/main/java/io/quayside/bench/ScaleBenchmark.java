package io.quayside.bench;

import static java.util.Objects.requireNonNull;

import io.quayside.bench.brokers.LaunchedQuayside;
import io.quayside.bench.load.JmsConsumers;
import io.quayside.bench.load.LeanAmqpClient;
import io.quayside.bench.load.LeanSqsClient;
import io.quayside.bench.load.Traffic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;

/** Compares the cost of one item, such as a queue or a delayed message, at full size and at a tenth of that size. */
record ScaleBenchmark(String name, String title, int full, String heap, Job job) {
    private static final String QUEUE = Traffic.QUEUE;
    private static final String BODY = "x".repeat(16);
    private static final int MESSAGES = 1_000_000;

    /** Delays are long enough for all the messages to be waiting at once. */
    private static final int MESSAGES_A_MILLISECOND_OF_DELAY = 150;

    private static final int IDS_A_ROUND = 50_000;
    private static final int FIFO_GROUPS = 10_000;

    static final List<ScaleBenchmark> ALL = List.of(
            new ScaleBenchmark("backlog", "queued messages", 50_000_000, "256m", ScaleBenchmark::backlog),
            new ScaleBenchmark("queues", "queues", 100_000, "1g", ScaleBenchmark::queues),
            new ScaleBenchmark("bindings", "topic bindings", 100_000, "256m", ScaleBenchmark::bindings),
            new ScaleBenchmark("delays", "delayed in an exchange", 10_000_000, "256m", ScaleBenchmark::delays),
            new ScaleBenchmark("queue-delays", "delayed in a queue", 10_000_000, "256m", ScaleBenchmark::queueDelays),
            new ScaleBenchmark(
                    "fifo-delays", "delayed in a FIFO queue", 10_000_000, "256m", ScaleBenchmark::fifoDelays),
            new ScaleBenchmark("leases", "in flight over SQS", 1_000_000, "256m", ScaleBenchmark::leases),
            new ScaleBenchmark("deduplication", "deduplication ids", 5_000_000, "256m", ScaleBenchmark::deduplication),
            new ScaleBenchmark("groups", "FIFO groups", 1_000_000, "256m", ScaleBenchmark::groups),
            new ScaleBenchmark("connections", "connections", 10_000, "256m", ScaleBenchmark::connections),
            new ScaleBenchmark("jms-connections", "JMS connections", 10_000, "256m", ScaleBenchmark::jmsConnections));

    interface Job {
        void run(Run run, int size) throws Exception;
    }

    interface Work {
        void run() throws Exception;
    }

    /** One server, and the figures measured on it. */
    record Run(LaunchedQuayside server, Map<String, Double> figures, boolean isRehearsal) {
        void recordCpuCost(String what, long count, Work work) throws Exception {
            double before = server.cpuSeconds();
            work.run();
            figures.put("CPU " + what + ", µs", (server.cpuSeconds() - before) * 1e6 / count);
        }

        void recordMemory() {
            figures.put("Resident, MB", server.residentMegabytes());
        }

        void restart() throws IOException {
            if (isRehearsal) {
                return;
            }
            server.kill();
            long began = System.nanoTime();
            server.start();
            figures.put("Ready after SIGKILL, s", (System.nanoTime() - began) / 1e9);
        }

        LeanAmqpClient connect() throws IOException {
            return new LeanAmqpClient(server.endpoints());
        }
    }

    static void report(List<ScaleBenchmark> chosen) throws Exception {
        MarkdownTable table = new MarkdownTable("Of", "Figure", "A tenth", "In full", "Ratio");
        for (ScaleBenchmark each : chosen) {
            Map<String, Double> tenth = each.measure(each.full / 10);
            each.measure(each.full)
                    .forEach((figure, value) -> table.row(
                            MedianAndRange.format(each.full) + " " + each.title,
                            figure,
                            requireNonNull(tenth.get(figure)),
                            value,
                            value / requireNonNull(tenth.get(figure))));
        }
    }

    /** A rehearsal, whose vhost is then deleted, keeps the JIT's work out of the figures. */
    private Map<String, Double> measure(int size) throws Exception {
        try (LaunchedQuayside server = new LaunchedQuayside("-Xmx" + heap)) {
            runJob(new Run(server, new HashMap<>(), true), full / 5);
            server.call("DELETE", "vhosts/%2F", "");
            server.call("PUT", "vhosts/%2F", "");
            // The guest's access key went with the vhost.
            server.call("POST", "definitions", """
                    {"users": [{"name": "guest", "password": "guest", "tags": "administrator",
                                "access_keys": [{"id": "guest", "secret": "guest"}]}]}""");
            return runJob(new Run(server, new LinkedHashMap<>(), false), size);
        }
    }

    private Map<String, Double> runJob(Run run, int size) throws Exception {
        try (LeanAmqpClient wire = run.connect()) {
            wire.declareQueue(QUEUE, Map.of());
            wire.sync(QUEUE);
        }
        job.run(run, size);
        return run.figures;
    }

    private static void backlog(Run run, int size) throws Exception {
        byte[] message = message("", QUEUE, Map.of());
        try (LeanAmqpClient wire = run.connect()) {
            run.recordCpuCost("to store one", size, () -> publish(wire, size, number -> message));
        }
        run.recordMemory();
        run.restart();
        try (LeanAmqpClient wire = run.connect()) {
            require(wire.sync(QUEUE), size);
            run.recordCpuCost("to deliver one", size, () -> drain(wire, QUEUE, size));
        }
    }

    private static void queues(Run run, int size) throws Exception {
        try (LeanAmqpClient wire = run.connect()) {
            run.recordCpuCost("to declare one", size, () -> {
                for (int i = 0; i < size; i++) {
                    wire.declareQueue("q" + i, Map.of());
                }
                wire.sync(QUEUE);
            });
            run.recordCpuCost(
                    "for a message, each to the next queue",
                    MESSAGES,
                    () -> publish(wire, MESSAGES, number -> message("", "q" + number % size, Map.of())));
            require(wire.sync("q0"), MESSAGES / size);
        }
        run.recordMemory();
        run.restart();
    }

    private static void bindings(Run run, int size) throws Exception {
        try (LeanAmqpClient wire = run.connect()) {
            run.recordCpuCost("to bind one", size, () -> {
                for (int i = 0; i < size; i++) {
                    wire.bind(QUEUE, "amq.topic", "shop." + i + (i % 2 == 0 ? ".*" : ".#"));
                }
                wire.sync(QUEUE);
            });
            run.recordCpuCost(
                    "to route and deliver",
                    MESSAGES,
                    () -> publishAndDrain(
                            wire,
                            MESSAGES,
                            number -> message("amq.topic", "shop." + number * 7919L % size + ".placed", Map.of())));
        }
        run.recordMemory();
        run.restart();
    }

    /** The delays are mixed, so messages do not fall due in the order in which they came. */
    private static void delays(Run run, int size) throws Exception {
        Random random = new Random(1);
        int shortest = size / MESSAGES_A_MILLISECOND_OF_DELAY;
        try (LeanAmqpClient wire = run.connect()) {
            wire.declareExchange("later", "x-delayed-message", Map.of("x-delayed-type", "fanout"));
            wire.bind(QUEUE, "later", "");
            run.recordCpuCost(
                    "to hold one",
                    size,
                    () -> publish(
                            wire,
                            size,
                            number -> message("later", "", Map.of("x-delay", shortest + random.nextInt(shortest)))));
            run.recordMemory();
            run.recordCpuCost("to release and deliver one", size, () -> drain(wire, QUEUE, size));
        }
    }

    /** As with SQS's DelaySeconds, or JMS's delivery delay. */
    private static void queueDelays(Run run, int size) throws Exception {
        byte[] message = message("", "later", Map.of());
        delayInQueue(
                run,
                size,
                "later",
                Map.of("x-delivery-delay", size / MESSAGES_A_MILLISECOND_OF_DELAY),
                number -> message);
    }

    private static void fifoDelays(Run run, int size) throws Exception {
        delayInQueue(
                run,
                size,
                "later.fifo",
                Map.of("x-fifo", true, "x-delivery-delay", size / MESSAGES_A_MILLISECOND_OF_DELAY),
                number -> message("", "later.fifo", Map.of("x-group-id", "g" + number % FIFO_GROUPS)));
    }

    private static void delayInQueue(
            Run run, int size, String queue, Map<String, ?> arguments, IntFunction<byte[]> messages) throws Exception {
        try (LeanAmqpClient wire = run.connect()) {
            wire.declareQueue(queue, arguments);
            run.recordCpuCost("to hold one", size, () -> publish(wire, size, messages));
            require(wire.sync(queue), 0);
            run.recordMemory();
            run.recordCpuCost("to release and deliver one", size, () -> drain(wire, queue, size));
        }
    }

    private static void leases(Run run, int size) throws Exception {
        byte[] message = message("", QUEUE, Map.of());
        try (LeanAmqpClient wire = run.connect()) {
            publish(wire, size, number -> message);
        }
        List<List<String>> batches = new ArrayList<>();
        try (LeanSqsClient sqs = new LeanSqsClient(run.server.endpoints())) {
            run.recordCpuCost("to receive one", size, () -> {
                for (int received = 0;
                        received < size;
                        received += batches.get(batches.size() - 1).size()) {
                    batches.add(sqs.receive());
                }
            });
        }
        run.recordMemory();
        run.restart();
        try (LeanSqsClient sqs = new LeanSqsClient(run.server.endpoints())) {
            run.recordCpuCost("to delete one", size, () -> {
                for (List<String> handles : batches) {
                    sqs.delete(handles);
                }
            });
        }
    }

    /** The queue is drained as it goes, so that only the ids add up. At the end the first ids must still be known. */
    private static void deduplication(Run run, int size) throws Exception {
        String queue = "ids.fifo";
        IntFunction<byte[]> withId = number -> message("", queue, Map.of("x-deduplication-id", "id" + number));
        try (LeanAmqpClient wire = run.connect()) {
            wire.declareQueue(queue, Map.of("x-fifo", true));
            run.recordCpuCost("to store and deliver a message", size, () -> {
                for (int sent = 0; sent < size; sent += IDS_A_ROUND) {
                    int first = sent;
                    publish(wire, IDS_A_ROUND, number -> withId.apply(first + number));
                    drain(wire, queue, IDS_A_ROUND);
                }
            });
        }
        run.recordMemory();
        run.restart();
        try (LeanAmqpClient wire = run.connect()) {
            run.recordCpuCost("to drop a repeat", IDS_A_ROUND, () -> publish(wire, IDS_A_ROUND, withId));
            require(wire.sync(queue), 0);
        }
    }

    private static void groups(Run run, int size) throws Exception {
        try (LeanAmqpClient wire = run.connect()) {
            wire.declareQueue("groups.fifo", Map.of("x-fifo", true));
            run.recordCpuCost(
                    "to store a message, two for each",
                    2L * size,
                    () -> publish(
                            wire,
                            2 * size,
                            number -> message("", "groups.fifo", Map.of("x-group-id", "g" + number % size))));
            run.recordMemory();
            run.recordCpuCost("to deliver one", 2L * size, () -> drain(wire, "groups.fifo", 2 * size));
        }
    }

    /** Each has a consumer of one queue, and they get its messages in turn. */
    private static void connections(Run run, int size) throws Exception {
        int rounds = MESSAGES / 5 / size;
        List<LeanAmqpClient> wires = new ArrayList<>();
        try (LeanAmqpClient producer = run.connect()) {
            run.recordCpuCost("to open one and consume", size, () -> {
                while (wires.size() < size) {
                    wires.add(new LeanAmqpClient(run.server.endpoints(), 4096));
                    wires.get(wires.size() - 1).consume(QUEUE, 1);
                }
            });
            run.recordCpuCost("for a message, each to the next", (long) rounds * size, () -> {
                for (int round = 0; round < rounds; round++) {
                    publish(producer, size, number -> message("", QUEUE, Map.of()));
                    for (LeanAmqpClient wire : wires) {
                        wire.take(1);
                    }
                }
            });
            run.recordMemory();
        } finally {
            for (LeanAmqpClient wire : wires) {
                wire.close();
            }
        }
    }

    /** Each is a connection of Qpid JMS with a consumer of one queue. */
    private static void jmsConnections(Run run, int size) throws Exception {
        try (JmsConsumers consumers = new JmsConsumers(run.server.endpoints());
                LeanAmqpClient producer = run.connect()) {
            run.recordCpuCost("to open one and consume", size, () -> consumers.open(size));
            run.recordCpuCost("for a message, each to the next", size, () -> {
                publish(producer, size, number -> message("", QUEUE, Map.of()));
                consumers.receiveOneEach();
            });
            run.recordMemory();
        }
    }

    private static byte[] message(String exchange, String key, Map<String, ?> headers) {
        return LeanAmqpClient.message(exchange, key, true, headers, BODY);
    }

    private static void publishAndDrain(LeanAmqpClient wire, int count, IntFunction<byte[]> messages)
            throws IOException {
        publish(wire, count, messages);
        drain(wire, QUEUE, count);
    }

    private static void publish(LeanAmqpClient wire, int count, IntFunction<byte[]> messages) throws IOException {
        for (int number = 0; number < count; number++) {
            wire.write(messages.apply(number));
        }
        wire.sync(QUEUE);
    }

    private static void drain(LeanAmqpClient wire, String queue, int count) throws IOException {
        wire.consume(queue, 2000);
        wire.take(count);
        wire.cancel();
        require(wire.sync(queue), 0);
    }

    private static void require(long ready, long expected) {
        if (ready != expected) {
            throw new IllegalStateException(ready + " messages are ready, and not " + expected);
        }
    }
}

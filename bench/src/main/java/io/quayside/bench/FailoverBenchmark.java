package io.quayside.bench;

import static org.awaitility.Awaitility.await;

import io.quayside.bench.brokers.LaunchedQuayside;
import io.quayside.bench.brokers.ThreeNodeCluster;
import io.quayside.bench.load.ConfirmingClient;
import io.quayside.bench.load.LeanAmqpClient;
import io.quayside.bench.load.Traffic;
import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Measures the time from the SIGKILL of a large vhost's leader to the first confirm through another node. */
final class FailoverBenchmark {
    private static final int QUEUES = 10_000;
    private static final int MESSAGES = 2_000_000;
    private static final int MESSAGE_BYTES = 100;

    private FailoverBenchmark() {}

    static void report(Measurement measurement) throws Exception {
        List<LaunchedQuayside> nodes = ThreeNodeCluster.launchQuaysideNodes("");
        try {
            LaunchedQuayside leader = nodes.get(0);
            ManyVhostsBenchmark.awaitSettled(leader);
            fill(leader.endpoints());
            MarkdownTable table = new MarkdownTable(
                    "Failover with " + MedianAndRange.format(MESSAGES) + " messages in " + MedianAndRange.format(QUEUES)
                            + " queues",
                    "Seconds to the first confirm");
            for (int failover = 1; failover <= measurement.repeats(); failover++) {
                if (failover > 1) {
                    leader.start();
                    ManyVhostsBenchmark.awaitSettled(leader);
                    publishOne(leader.endpoints());
                }
                long began = System.nanoTime();
                leader.kill();
                publishOne(nodes.get(1).endpoints());
                table.row(failover, (System.nanoTime() - began) / 1e9);
                requireMessages(nodes.get(1).endpoints());
            }
        } finally {
            nodes.forEach(LaunchedQuayside::close);
        }
    }

    private static void fill(Endpoints at) throws IOException {
        try (LeanAmqpClient wire = new LeanAmqpClient(at)) {
            List<byte[]> messages = new ArrayList<>();
            for (int queue = 0; queue < QUEUES; queue++) {
                wire.declareQueue("q" + queue, Map.of());
                messages.add(LeanAmqpClient.message("", "q" + queue, true, Map.of(), "x".repeat(MESSAGE_BYTES)));
            }
            wire.declareQueue(Traffic.QUEUE, Map.of());
            for (int sent = 0; sent < MESSAGES; sent++) {
                wire.write(messages.get(sent % QUEUES));
            }
            wire.sync(Traffic.QUEUE);
        }
    }

    private static void publishOne(Endpoints at) {
        await().atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> {
                    try (ConfirmingClient client = new ConfirmingClient(at)) {
                        client.publish(Traffic.QUEUE, MESSAGE_BYTES);
                    }
                });
    }

    private static void requireMessages(Endpoints at) throws IOException {
        try (LeanAmqpClient wire = new LeanAmqpClient(at)) {
            long found = wire.sync("q" + (QUEUES - 1));
            if (found != MESSAGES / QUEUES) {
                throw new IOException("the last queue has " + found + " messages after the failover");
            }
        }
    }
}

package io.quayside.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quayside.bench.brokers.BrokerProcess;
import io.quayside.bench.brokers.PeerPrograms;
import io.quayside.examples.Endpoints;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs RabbitMQ's own load generator. A window's latencies are the medians of the figures that it prints each second.
 */
public final class PerfTest implements Load {
    private static final Pattern LINE = Pattern.compile(
            "time ([\\d.]+) s.*received: (\\d+) msg/s.*?consumer latency: \\d+/(\\d+)/\\d+/\\d+/(\\d+)");

    private final Process process;
    private final BufferedReader output;
    private double now;

    public PerfTest(Endpoints at, String options) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(
                List.of("com.rabbitmq.perf.PerfTest", "--uri", "amqp://" + Endpoints.HOST + ":" + at.amqpPort()));
        arguments.addAll(List.of(options.split(" ", -1)));
        process = PeerPrograms.java("perftest", arguments)
                .redirectErrorStream(true)
                .start();
        output = process.inputReader(UTF_8);
    }

    @Override
    public Window watch(int seconds) throws IOException {
        double began = now;
        double messages = 0;
        List<Double> medians = new ArrayList<>();
        List<Double> tails = new ArrayList<>();
        while (medians.size() < seconds) {
            Matcher line = LINE.matcher(requireNonNull(output.readLine(), "PerfTest has ended"));
            if (line.find()) {
                messages += (Double.parseDouble(line.group(1)) - now) * Long.parseLong(line.group(2));
                now = Double.parseDouble(line.group(1));
                medians.add(Long.parseLong(line.group(3)) / 1e3);
                tails.add(Long.parseLong(line.group(4)) / 1e3);
            }
        }
        Collections.sort(medians);
        Collections.sort(tails);
        return new Window(Math.round(messages), now - began, medians.get(seconds / 2), tails.get(seconds / 2));
    }

    @Override
    public double cpuSeconds() {
        return BrokerProcess.cpuSecondsOf(process.toHandle());
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}

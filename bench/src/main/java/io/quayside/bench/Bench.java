package io.quayside.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command {@code bench/run}, which runs the chosen parts of the report. */
@Command(
        name = "bench/run",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        description = "Measures Quayside beside its peers, and prints tables in Markdown.",
        footer =
                "%nRabbitMQ is the installed rabbitmq-server, or the start script in RABBITMQ_SERVER. The other peers are fetched.")
public final class Bench implements Callable<Integer> {
    private static final List<String> OTHERS = List.of(
            "peak",
            "writer",
            "floor",
            "latency",
            "providers",
            "xa",
            "crossings",
            "bridge",
            "flood",
            "startup",
            "vhosts",
            "round-trip",
            "failover",
            "retained",
            "archive",
            "cold-read",
            "replay");

    @Parameters(
            paramLabel = "PART",
            description = {
                "Side by side: transient, persistent, fan-out, sqs, sqs-batch, qpid, cluster, forwarded",
                "Others: peak, writer, floor, latency, providers, xa, crossings, bridge, flood, startup, vhosts",
                "Streams: retained, archive, cold-read, replay",
                "Clusters: round-trip, failover",
                "At scale: backlog, queues, bindings, delays, queue-delays, fifo-delays, leases, deduplication, groups, connections, jms-connections",
                "Under strain: endpoints, damage, stress, cluster-stress",
                "Default: all"
            })
    private List<String> parts = new ArrayList<>();

    @Option(names = "--warm-up", paramLabel = "SECONDS", description = "The shortest warm-up. Default: 40")
    private int warmUp = 40;

    @Option(
            names = "--warm-up-cap",
            paramLabel = "SECONDS",
            description = "The longest warm-up, for a rate that does not become steady. Default: 240")
    private int warmUpCap = 240;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "Of each repeat. Default: 5")
    private int seconds = 5;

    @Option(names = "--repeats", paramLabel = "N", description = "Default: 3")
    private int repeats = 3;

    @Option(names = "--alone", description = "Leave out the peers.")
    private boolean alone;

    @Option(names = "--chart", paramLabel = "FILE", description = "Draw the side-by-side ratios as SVG.")
    private @Nullable Path chart;

    @Option(
            names = "--soak",
            paramLabel = "MINUTES",
            description = "Instead, show what a busy server holds over that long.")
    private int soakMinutes;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (soakMinutes > 0) {
            SoakBenchmark.report(Duration.ofMinutes(soakMinutes));
            return CommandLine.ExitCode.OK;
        }
        List<PeerComparison> pairs =
                PeerComparison.ALL.stream().filter(each -> wants(each.name())).toList();
        List<ScaleBenchmark> scales =
                ScaleBenchmark.ALL.stream().filter(each -> wants(each.name())).toList();
        List<String> others = OTHERS.stream().filter(this::wants).toList();
        List<String> strains =
                StressBenchmark.PARTS.stream().filter(this::wants).toList();
        if (pairs.size() + scales.size() + others.size() + strains.size()
                        < Set.copyOf(parts).size()
                || Math.min(warmUp, Math.min(seconds, repeats)) < 1) {
            System.err.println("A part is unknown, or a number is below 1. Try --help.");
            return CommandLine.ExitCode.USAGE;
        }
        Measurement measurement = new Measurement(new WarmUp(warmUp, Math.max(warmUp, warmUpCap)), seconds, repeats);
        if (!pairs.isEmpty()
                || others.stream()
                        .anyMatch(part -> !List.of("flood", "startup", "vhosts", "failover", "retained")
                                .contains(part))) {
            System.out.println(measurement.warmUp().describe());
        }
        if (!pairs.isEmpty()) {
            List<RatioChart.Bar> bars = PeerComparison.report(pairs, measurement, alone);
            if (chart != null) {
                Files.writeString(chart, RatioChart.svg(bars));
            }
        }
        for (String part : others) {
            switch (part) {
                case "peak" -> ProtocolBenchmarks.peak(measurement);
                case "writer" -> WriterBenchmark.report(measurement);
                case "floor" -> FloorBenchmark.report(measurement);
                case "latency" -> LatencyBenchmark.report(measurement, alone);
                case "providers" -> ProtocolBenchmarks.providers(measurement);
                case "xa" -> TransactionBenchmark.report(measurement, alone);
                case "crossings" -> ProtocolBenchmarks.crossProtocol(measurement);

                case "bridge" -> BridgeBenchmark.report(measurement);
                case "flood" -> FloodBenchmark.report();
                case "vhosts" -> ManyVhostsBenchmark.report();
                case "round-trip" -> RoundTripBenchmark.report(measurement);
                case "failover" -> FailoverBenchmark.report(measurement);
                case "retained" -> StreamBenchmark.retained();
                case "archive" -> StreamBenchmark.archive(measurement);
                case "cold-read" -> StreamBenchmark.coldRead();
                case "replay" -> StreamBenchmark.replay(measurement, alone);
                default -> StartupBenchmark.report();
            }
        }
        if (!scales.isEmpty()) {
            ScaleBenchmark.report(scales);
        }
        if (!strains.isEmpty()) {
            StressBenchmark.report(strains);
        }
        return CommandLine.ExitCode.OK;
    }

    private boolean wants(String part) {
        return parts.isEmpty() || parts.contains(part);
    }
}

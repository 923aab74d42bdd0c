package io.quayside.bench;

import io.quayside.bench.brokers.Artemis;
import io.quayside.bench.brokers.ElasticMq;
import io.quayside.bench.brokers.LaunchedQuayside;
import io.quayside.bench.brokers.LocalRabbitMq;
import io.quayside.bench.brokers.ThreeNodeCluster;
import io.quayside.bench.load.PerfTest;
import io.quayside.examples.Endpoints;
import java.util.ArrayList;
import java.util.List;

/** Measures Quayside and a peer under the same load, one after the other. */
record PeerComparison(
        String name,
        String title,
        Measurement.BrokerStarter ours,
        String peerName,
        Measurement.BrokerStarter peer,
        Measurement.Workload workload) {
    private static final String CONFIRMED = "-f persistent -s 1000 -c 500 -q 500 -A 100 -ad false -qq";
    private static final String THREE = "Three nodes";
    private static final Measurement.BrokerStarter RABBIT = () -> new LocalRabbitMq("");

    static final List<PeerComparison> ALL = List.of(
            new PeerComparison(
                    "transient",
                    "16 B, transient",
                    "RabbitMQ classic",
                    RABBIT,
                    at -> new PerfTest(at, "-s 16 -a -u q")),
            new PeerComparison(
                    "persistent",
                    "1 KB, persistent",
                    "RabbitMQ quorum",
                    RABBIT,
                    at -> new PerfTest(at, CONFIRMED + " -u q")),
            new PeerComparison(
                    "fan-out",
                    "Fan-out to 10 queues",
                    "RabbitMQ quorum",
                    RABBIT,
                    at -> new PerfTest(at, CONFIRMED + " -e orders -t topic -k a.b -qp q%d -qpf 1 -qpt 10 -x 1 -y 10")),
            new PeerComparison("sqs", "SQS, one a call", "ElasticMQ", ElasticMq::new, Workloads.sqs(1)),
            new PeerComparison("sqs-batch", "SQS, ten a call", "ElasticMQ", ElasticMq::new, Workloads.sqs(10)),
            new PeerComparison("qpid", "Qpid JMS", "Artemis", Artemis::new, Workloads.jms(Endpoints::jms)),
            new PeerComparison(
                    "cluster",
                    THREE + ", at the leader",
                    () -> ThreeNodeCluster.ofQuayside(0),
                    "RabbitMQ quorum",
                    () -> ThreeNodeCluster.ofRabbitMq(0),
                    at -> new PerfTest(at, CONFIRMED + " -u q")),
            new PeerComparison(
                    "forwarded",
                    THREE + ", at another",
                    () -> ThreeNodeCluster.ofQuayside(1),
                    "RabbitMQ quorum",
                    () -> ThreeNodeCluster.ofRabbitMq(1),
                    at -> new PerfTest(at, CONFIRMED + " -u q")));

    PeerComparison(
            String name, String title, String peerName, Measurement.BrokerStarter peer, Measurement.Workload workload) {
        this(name, title, LaunchedQuayside::new, peerName, peer, workload);
    }

    static PeerComparison named(String name) {
        return ALL.stream().filter(each -> each.name.equals(name)).findFirst().orElseThrow();
    }

    /** Returns a bar for each workload whose peer was measured too. */
    static List<RatioChart.Bar> report(List<PeerComparison> chosen, Measurement usual, boolean alone) throws Exception {
        MarkdownTable table = new MarkdownTable(
                "Workload",
                "Broker",
                "Messages a second",
                "CPU for each, µs",
                "The load's CPU, µs",
                "p50, ms",
                "p99, ms",
                "Resident, MB",
                "Warm-up");
        List<RatioChart.Bar> bars = new ArrayList<>();
        for (PeerComparison each : chosen) {
            // Three JVMs on the same cores take that much longer to compile.
            Measurement measurement = each.title.startsWith(THREE) ? usual.withWarmUpTimes(4) : usual;
            Measurement.Result ours = measurement.measure(each.ours, each.workload);
            row(table, each.title, "Quayside", ours);
            if (!alone) {
                Measurement.Result theirs = measurement.measure(each.peer, each.workload);
                row(table, "", each.peerName, theirs);
                RatioChart.Bar bar = new RatioChart.Bar(
                        each.title,
                        each.peerName,
                        ours.rate().dividedBy(theirs.rate()),
                        theirs.cpuMicros().dividedBy(ours.cpuMicros()));
                table.row(
                        "",
                        "**Times better**",
                        "**" + bar.rate() + "**",
                        "**" + bar.cpu() + "**",
                        "",
                        theirs.medianMillis().dividedBy(ours.medianMillis()),
                        theirs.p99Millis().dividedBy(ours.p99Millis()),
                        theirs.megabytes().dividedBy(ours.megabytes()),
                        "");
                bars.add(bar);
            }
        }
        return bars;
    }

    private static void row(MarkdownTable table, String title, String broker, Measurement.Result result) {
        table.row(
                title,
                broker,
                result.rate().formatMedian(),
                result.cpuMicros().formatMedian(),
                result.loadCpuMicros().formatMedian(),
                result.medianMillis().formatMedian(),
                result.p99Millis().formatMedian(),
                result.megabytes().formatMedian(),
                result.warmUp());
    }
}

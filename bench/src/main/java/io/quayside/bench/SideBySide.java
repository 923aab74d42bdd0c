package io.quayside.bench;

import io.quayside.bench.load.PerfTest;
import io.quayside.bench.subject.Artemis;
import io.quayside.bench.subject.ElasticMq;
import io.quayside.bench.subject.LaunchedQuayside;
import io.quayside.bench.subject.LocalRabbitMq;
import io.quayside.bench.subject.Trio;
import io.quayside.examples.Endpoints;
import java.util.ArrayList;
import java.util.List;

/** Quayside and a peer under the same load, one after the other. */
record SideBySide(
        String name,
        String title,
        Method.Starter ours,
        String peerName,
        Method.Starter peer,
        Method.Workload workload) {
    private static final String CONFIRMED = "-f persistent -s 1000 -c 500 -q 500 -A 100 -ad false -qq";
    private static final String THREE = "Three nodes";
    private static final Method.Starter RABBIT = () -> new LocalRabbitMq("");

    static final List<SideBySide> ALL = List.of(
            new SideBySide(
                    "transient",
                    "16 B, transient",
                    "RabbitMQ classic",
                    RABBIT,
                    at -> new PerfTest(at, "-s 16 -a -u q")),
            new SideBySide(
                    "persistent",
                    "1 KB, persistent",
                    "RabbitMQ quorum",
                    RABBIT,
                    at -> new PerfTest(at, CONFIRMED + " -u q")),
            new SideBySide(
                    "fan-out",
                    "Fan-out to 10 queues",
                    "RabbitMQ quorum",
                    RABBIT,
                    at -> new PerfTest(at, CONFIRMED + " -e orders -t topic -k a.b -qp q%d -qpf 1 -qpt 10 -x 1 -y 10")),
            new SideBySide("sqs", "SQS, one a call", "ElasticMQ", ElasticMq::new, Workloads.sqs(1)),
            new SideBySide("sqs-batch", "SQS, ten a call", "ElasticMQ", ElasticMq::new, Workloads.sqs(10)),
            new SideBySide("qpid", "Qpid JMS", "Artemis", Artemis::new, Workloads.jms(Endpoints::jms)),
            new SideBySide(
                    "cluster",
                    THREE + ", at the leader",
                    () -> Trio.ofQuayside(0),
                    "RabbitMQ quorum",
                    () -> Trio.ofRabbitMq(0),
                    at -> new PerfTest(at, CONFIRMED + " -u q")),
            new SideBySide(
                    "forwarded",
                    THREE + ", at another",
                    () -> Trio.ofQuayside(1),
                    "RabbitMQ quorum",
                    () -> Trio.ofRabbitMq(1),
                    at -> new PerfTest(at, CONFIRMED + " -u q")));

    SideBySide(String name, String title, String peerName, Method.Starter peer, Method.Workload workload) {
        this(name, title, LaunchedQuayside::new, peerName, peer, workload);
    }

    /** Returns a bar for each that had its peer. */
    static List<Chart.Bar> report(List<SideBySide> chosen, Method usual, boolean alone) throws Exception {
        Table table = new Table(
                "Workload",
                "Broker",
                "Messages a second",
                "CPU for each, µs",
                "p50, ms",
                "p99, ms",
                "Resident, MB",
                "Warm-up");
        List<Chart.Bar> bars = new ArrayList<>();
        for (SideBySide each : chosen) {
            // Three JVMs on the same cores take that much longer to compile.
            Method method = each.title.startsWith(THREE) ? usual.withWarmUpTimes(4) : usual;
            Method.Result ours = method.measure(each.ours, each.workload);
            row(table, each.title, "Quayside", ours);
            if (!alone) {
                Method.Result theirs = method.measure(each.peer, each.workload);
                row(table, "", each.peerName, theirs);
                Chart.Bar bar = new Chart.Bar(
                        each.title,
                        each.peerName,
                        ours.rate().over(theirs.rate()),
                        theirs.cpuMicros().over(ours.cpuMicros()));
                table.row(
                        "",
                        "**Times better**",
                        "**" + bar.rate() + "**",
                        "**" + bar.cpu() + "**",
                        theirs.medianMillis().over(ours.medianMillis()),
                        theirs.p99Millis().over(ours.p99Millis()),
                        theirs.megabytes().over(ours.megabytes()),
                        "");
                bars.add(bar);
            }
        }
        return bars;
    }

    private static void row(Table table, String title, String broker, Method.Result result) {
        table.row(
                title,
                broker,
                result.rate().shortly(),
                result.cpuMicros().shortly(),
                result.medianMillis().shortly(),
                result.p99Millis().shortly(),
                result.megabytes().shortly(),
                result.warmUp());
    }
}

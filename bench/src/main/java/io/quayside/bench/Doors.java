package io.quayside.bench;

import static java.util.Objects.requireNonNull;

import io.quayside.bench.load.AmqpParts;
import io.quayside.bench.load.JmsParts;
import io.quayside.bench.load.SqsCallers;
import io.quayside.bench.load.Traffic;
import io.quayside.bench.subject.LaunchedQuayside;
import io.quayside.examples.Endpoints;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Quayside alone: its highest rate, the two JMS providers, and what it costs to cross between doors. */
final class Doors {
    private record Door(
            String name, Function<Endpoints, Traffic.Part> producer, Function<Endpoints, Traffic.Part> consumer) {}

    private static final List<Door> ALL = List.of(
            new Door(
                    "AMQP 0-9-1",
                    at -> AmqpParts.producer(at, Workloads.KILOBYTE, Workloads.IN_FLIGHT),
                    at -> AmqpParts.consumer(at, Workloads.IN_FLIGHT)),
            new Door(
                    "JMS",
                    at -> JmsParts.producer(at.jms(), Workloads.KILOBYTE, Workloads.IN_FLIGHT),
                    at -> JmsParts.consumer(at.jms())),
            new Door(
                    "SQS",
                    at -> new SqsCallers(at, SqsCallers.Job.SEND, 32, 10, Workloads.KILOBYTE),
                    at -> new SqsCallers(at, SqsCallers.Job.RECEIVE_AND_DELETE, 32, 10, Workloads.KILOBYTE)));

    private Doors() {}

    static void peak(Method method) throws Exception {
        Method.Result result = method.measure(LaunchedQuayside::new, at -> {
            Workloads.declare(at, "classic");
            return new Traffic(20_000, AmqpParts.consumer(at, 0), AmqpParts.producer(at, 16, 0));
        });
        new Table("Lean generator", "Messages a second", "CPU for each, µs", "Warm-up")
                .row("16 B, transient, one queue", result.rate(), result.cpuMicros(), result.warmUp());
    }

    static void providers(Method method) throws Exception {
        Table table = new Table("Provider", "Messages a second", "Broker's CPU for each, µs", "Warm-up");
        Method.Result ours = method.measure(LaunchedQuayside::new, Workloads.jms(Workloads::ourProvider));
        table.row("quayside-jms", ours.rate(), ours.cpuMicros(), ours.warmUp());
        Method.Result qpid = method.measure(LaunchedQuayside::new, Workloads.jms(Endpoints::jms));
        table.row("Qpid JMS", qpid.rate(), qpid.cpuMicros(), qpid.warmUp());
    }

    static void crossings(Method method) throws Exception {
        Table table = new Table(
                "From", "To", "Messages a second", "CPU for each, µs", "Times that of the dearer door", "Warm-up");
        Map<Door, Double> alone = new HashMap<>();
        for (Door door : ALL) {

            Method.Result result = measure(method, door, door);
            alone.put(door, result.cpuMicros().median());
            table.row(door.name, door.name, result.rate().shortly(), result.cpuMicros(), "", result.warmUp());
        }
        for (Door from : ALL) {
            for (Door to : ALL.stream().filter(door -> !door.equals(from)).toList()) {
                Method.Result result = measure(method, from, to);
                table.row(
                        from.name,
                        to.name,
                        result.rate().shortly(),
                        result.cpuMicros(),
                        result.cpuMicros().median()
                                / Math.max(requireNonNull(alone.get(from)), requireNonNull(alone.get(to))),
                        result.warmUp());
            }
        }
    }

    private static Method.Result measure(Method method, Door from, Door to) throws Exception {
        return method.measure(LaunchedQuayside::new, at -> {
            Workloads.declare(at, "quorum");
            return new Traffic(Workloads.UNDER_WAY, to.consumer.apply(at), from.producer.apply(at));
        });
    }
}

package io.quayside.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.quayside.bench.load.AmqpWire;
import io.quayside.bench.load.Traffic;
import io.quayside.bench.subject.LaunchedQuayside;
import io.quayside.bench.subject.LocalRabbitMq;
import io.quayside.bench.subject.Subject;
import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Empties a queue on RabbitMQ with a plain consumer that drops what it gets, and with a bridge into a durable queue, in turn. */
final class BridgeDrain {
    private static final int MESSAGES = 200_000;
    private static final int PREFETCH = 4000;
    private static final String QUEUE = Traffic.QUEUE;

    private BridgeDrain() {}

    private interface Drainer {
        AutoCloseable start() throws Exception;
    }

    static void report(Method method) throws Exception {
        Table table = new Table("From", "Plain consumer, a second", "Bridge, a second", "Ratio");
        for (String type : List.of("classic", "quorum")) {
            try (Subject rabbit = new LocalRabbitMq("");
                    Subject quayside = new LaunchedQuayside()) {
                Workloads.declare(rabbit.endpoints(), type);
                List<double[]> rounds = new ArrayList<>();
                while (rounds.size() <= method.repeats()) {
                    rounds.add(new double[] {
                        rate(rabbit, () -> consumer(rabbit.endpoints())),
                        rate(rabbit, () -> bridge(rabbit.endpoints(), quayside.endpoints()))
                    });
                }
                List<double[]> warm = rounds.subList(1, rounds.size());
                table.row(
                        "A " + type + " queue",
                        Spread.of(warm, round -> round[0]),
                        Spread.of(warm, round -> round[1]),
                        Spread.of(warm, round -> round[1] / round[0]));
            }
        }
    }

    /** As RabbitMQ's own count of ready messages falls to none. */
    private static double rate(Subject rabbit, Drainer drainer) throws Exception {
        try (AmqpWire wire = new AmqpWire(rabbit.endpoints())) {
            byte[] message = AmqpWire.message("", QUEUE, true, Map.of(), "x".repeat(Workloads.KILOBYTE));
            long before = wire.sync(QUEUE);
            for (int i = 0; i < MESSAGES; i++) {
                wire.write(message);
            }
            await().atMost(Duration.ofMinutes(2)).pollInSameThread().until(() -> wire.sync(QUEUE) >= before + MESSAGES);
            TimeUnit.SECONDS.sleep(2);
            long began = System.nanoTime();
            try (AutoCloseable unused = drainer.start()) {
                await().atMost(Duration.ofMinutes(2))
                        .pollInSameThread()
                        .pollInterval(Duration.ofMillis(50))
                        .until(() -> wire.sync(QUEUE) == 0);
                return (before + MESSAGES) * 1e9 / (System.nanoTime() - began);
            }
        }
    }

    private static AutoCloseable consumer(Endpoints rabbit) throws IOException, TimeoutException {
        Connection connection = rabbit.rabbit().newConnection();
        Channel channel = connection.createChannel();
        channel.basicQos(PREFETCH);
        channel.basicConsume(
                QUEUE,
                (consumer, delivery) -> {
                    if (delivery.getEnvelope().getDeliveryTag() % 100 == 0 && channel.isOpen()) {
                        channel.basicAck(delivery.getEnvelope().getDeliveryTag(), true);
                    }
                },
                consumer -> {});
        return () -> {
            TimeUnit.SECONDS.sleep(1);
            connection.abort();
        };
    }

    private static AutoCloseable bridge(Endpoints rabbit, Endpoints quayside) throws IOException, InterruptedException {
        call(quayside, "PUT", "bridges/%2F/in", """
                {"from": {"rabbitmq": "amqp://%s:%d", "queue": "%s"}, "to": {"queue": "in", "declare": true}}
                """.formatted(Endpoints.HOST, rabbit.amqpPort(), QUEUE));
        return () -> {
            call(quayside, "DELETE", "bridges/%2F/in", "");
            call(quayside, "DELETE", "queues/%2F/in", "");
        };
    }

    private static void call(Endpoints at, String verb, String path, String json)
            throws IOException, InterruptedException {
        HttpResponse<String> answer = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(
                                        URI.create("http://" + Endpoints.HOST + ":" + at.adminPort() + "/api/" + path))
                                .header(
                                        "Authorization",
                                        "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)))
                                .method(verb, HttpRequest.BodyPublishers.ofString(json))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        if (answer.statusCode() / 100 != 2) {
            throw new IOException(answer.body());
        }
    }
}

package io.quayside.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;

/** Clients that read the same retained messages again and again. */
public final class StreamClients {
    private static final int PREFETCH = 1000;

    private StreamClients() {}

    /** Sends persistent messages, and returns once the broker has taken them all. */
    public static void fill(Endpoints at, String exchange, String key, long count, int bytes) throws IOException {
        byte[] message = LeanAmqpClient.message(exchange, key, true, Map.of(), Traffic.body(bytes));
        try (LeanAmqpClient wire = new LeanAmqpClient(at)) {
            long[] confirmed = AmqpClients.confirms(wire, true);
            for (long sent = 1; sent <= count; sent++) {
                wire.write(message);
                if (sent % PREFETCH == 0 || sent == count) {
                    wire.flush();
                    while (sent - confirmed[0] > (sent == count ? 0 : 10 * PREFETCH)) {
                        AmqpClients.readConfirms(wire, confirmed);
                    }
                }
            }
        }
    }

    public static void readOnce(Endpoints at, String stream, long count) throws IOException {
        try (LeanAmqpClient wire = new LeanAmqpClient(at)) {
            wire.consume(stream, PREFETCH, Map.of("x-stream-offset", "first"));
            DeliveryCounter deliveries = new DeliveryCounter();
            for (long left = count; left > 0; left -= deliveries.count) {
                deliveries.readFrom(wire, true);
            }
        }
    }

    /** @param count how many messages the stream has */
    public static Traffic.Client reader(Endpoints at, String stream, long count) {
        return traffic -> {
            while (traffic.isRunning()) {
                try (LeanAmqpClient wire = new LeanAmqpClient(at)) {
                    wire.consume(stream, PREFETCH, Map.of("x-stream-offset", "first"));
                    take(wire, count, traffic);
                }
            }
        };
    }

    /** @param startReplay has {@code count} messages copied to the queue */
    public static Traffic.Client replayConsumer(Endpoints at, String queue, long count, Callable<?> startReplay) {
        return traffic -> {
            try (LeanAmqpClient wire = new LeanAmqpClient(at)) {
                wire.consume(queue, PREFETCH);
                while (traffic.isRunning()) {
                    startReplay.call();
                    take(wire, count, traffic);
                }
            }
        };
    }

    private static void take(LeanAmqpClient wire, long count, Traffic traffic) throws IOException {
        DeliveryCounter deliveries = new DeliveryCounter();
        for (long left = count; left > 0 && traffic.isRunning(); left -= deliveries.count) {
            deliveries.readFrom(wire, true);
            if (deliveries.count > 0) {
                traffic.arrived(deliveries.count, new String(deliveries.stamp, UTF_8));
            }
        }
    }
}

package io.quayside.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** A producer and a consumer over AMQP 0-9-1 that cost little more than their sockets. */
public final class AmqpClients {
    private AmqpClients() {}

    /** @param inFlight how many messages may be unconfirmed, or 0 for transient messages without confirms */
    public static Traffic.Client producer(Endpoints at, int bytes, int inFlight) {
        return producer(at, "", bytes, inFlight);
    }

    /** @param exchange must route the queue's name to the queue */
    public static Traffic.Client producer(Endpoints at, String exchange, int bytes, int inFlight) {
        int burst = inFlight == 0 ? 1000 : inFlight / 5;
        return traffic -> {
            try (LeanAmqpClient wire = new LeanAmqpClient(at)) {
                long[] confirmed = confirms(wire, inFlight > 0);
                for (long sent = burst; traffic.isRunning(); sent += burst) {
                    traffic.awaitRoom(burst);
                    byte[] message = LeanAmqpClient.message(
                            exchange, Traffic.QUEUE, inFlight > 0, Map.of(), Traffic.body(bytes));
                    for (int i = 0; i < burst; i++) {
                        wire.write(message);
                    }
                    wire.flush();
                    while (inFlight > 0 && sent + burst - confirmed[0] > inFlight) {
                        readConfirms(wire, confirmed);
                    }
                }
            }
        };
    }

    /**
     * A producer that keeps its rate whatever the broker does, and so hides no stall. Persistent messages ask for
     * confirms.
     */
    public static Traffic.Client pacedProducer(Endpoints at, int bytes, boolean persistent, int perSecond) {
        return traffic -> {
            try (LeanAmqpClient wire = new LeanAmqpClient(at)) {
                long[] confirmed = confirms(wire, persistent);
                long began = System.nanoTime();
                for (long sent = 1; traffic.isRunning(); sent++) {
                    LockSupport.parkNanos(began + sent * 1_000_000_000 / perSecond - System.nanoTime());
                    wire.write(LeanAmqpClient.message("", Traffic.QUEUE, persistent, Map.of(), Traffic.body(bytes)));
                    wire.flush();
                    if (persistent && sent - confirmed[0] > perSecond) {
                        readConfirms(wire, confirmed);
                    }
                }
            }
        };
    }

    /** @param prefetch 0 to acknowledge nothing */
    public static Traffic.Client consumer(Endpoints at, int prefetch) {
        return traffic -> {
            try (LeanAmqpClient wire = new LeanAmqpClient(at)) {
                wire.consume(Traffic.QUEUE, prefetch);
                DeliveryCounter deliveries = new DeliveryCounter();
                while (traffic.isRunning()) {
                    deliveries.readFrom(wire, prefetch > 0);
                    if (deliveries.count > 0) {
                        traffic.arrived(deliveries.count, new String(deliveries.stamp, UTF_8));
                    }
                }
            }
        };
    }

    static long[] confirms(LeanAmqpClient wire, boolean wanted) throws IOException {
        if (wanted) {
            wire.selectConfirms();
        }
        return new long[1];
    }

    static void readConfirms(LeanAmqpClient wire, long[] confirmed) throws IOException {
        wire.read((type, buffer, payload) -> {
            if (type == LeanAmqpClient.METHOD && buffer.getInt(payload) == LeanAmqpClient.CONFIRM) {
                confirmed[0] = buffer.getLong(payload + Integer.BYTES);
            }
        });
    }
}

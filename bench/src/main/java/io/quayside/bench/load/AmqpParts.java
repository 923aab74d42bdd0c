package io.quayside.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** A producer and a consumer over AMQP 0-9-1 that cost little more than their sockets. */
public final class AmqpParts {
    private AmqpParts() {}

    /** @param inFlight how many may be unconfirmed; 0 for transient messages with no confirms */
    public static Traffic.Part producer(Endpoints at, int bytes, int inFlight) {
        int burst = inFlight == 0 ? 1000 : inFlight / 5;
        return traffic -> {
            try (AmqpWire wire = new AmqpWire(at)) {
                long[] confirmed = confirms(wire, inFlight > 0);
                for (long sent = burst; traffic.goesOn(); sent += burst) {
                    traffic.awaitRoom(burst);
                    byte[] message = AmqpWire.message("", Traffic.QUEUE, inFlight > 0, Map.of(), Traffic.body(bytes));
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

    /** It keeps to its timetable whatever the broker does, and so hides no stall. Persistent messages ask for confirms. */
    public static Traffic.Part pacedProducer(Endpoints at, int bytes, boolean persistent, int perSecond) {
        return traffic -> {
            try (AmqpWire wire = new AmqpWire(at)) {
                long[] confirmed = confirms(wire, persistent);
                long began = System.nanoTime();
                for (long sent = 1; traffic.goesOn(); sent++) {
                    LockSupport.parkNanos(began + sent * 1_000_000_000 / perSecond - System.nanoTime());
                    wire.write(AmqpWire.message("", Traffic.QUEUE, persistent, Map.of(), Traffic.body(bytes)));
                    wire.flush();
                    if (persistent && sent - confirmed[0] > perSecond) {
                        readConfirms(wire, confirmed);
                    }
                }
            }
        };
    }

    /** @param prefetch 0 to acknowledge nothing */
    public static Traffic.Part consumer(Endpoints at, int prefetch) {
        return traffic -> {
            try (AmqpWire wire = new AmqpWire(at)) {
                wire.consume(Traffic.QUEUE, prefetch);
                Arrivals arrivals = new Arrivals();
                while (traffic.goesOn()) {
                    arrivals.readFrom(wire, prefetch > 0);
                    if (arrivals.count > 0) {
                        traffic.arrived(arrivals.count, new String(arrivals.stamp, UTF_8));
                    }
                }
            }
        };
    }

    private static long[] confirms(AmqpWire wire, boolean wanted) throws IOException {
        if (wanted) {
            wire.selectConfirms();
        }
        return new long[1];
    }

    private static void readConfirms(AmqpWire wire, long[] confirmed) throws IOException {
        wire.read((type, buffer, payload) -> {
            if (type == AmqpWire.METHOD && buffer.getInt(payload) == AmqpWire.CONFIRM) {
                confirmed[0] = buffer.getLong(payload + Integer.BYTES);
            }
        });
    }
}

package io.quayside.core.message;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A message, as it arrived. Neither array may be changed: queues and deliveries share them.
 *
 * @param ttlMillis how long the producer lets it wait in a queue, or {@link #NO_TTL}
 * @param deaths its history as a dead letter, latest first
 * @param delayServed whether a delaying exchange has held it, so that none does again
 * @param head the producer's properties and headers, in the encoding of {@code format}
 * @param body the producer's body, in the encoding of {@code format}
 */
@SuppressWarnings("ArrayRecordComponent") // Copying or wrapping every body would cost more than it protects.
public record Message(
        UUID uuid,
        long arrivedAt,
        Format format,
        boolean persistent,
        int priority,
        long ttlMillis,
        Route route,
        List<Death> deaths,
        boolean delayServed,
        byte[] head,
        byte[] body) {

    public static final long NO_TTL = -1;

    private static final int ENVELOPE_BYTES = 48;
    private static final int DEATH_BYTES = 64;

    /** A message that a producer has just sent. */
    public static Message arriving(
            long now,
            Format format,
            boolean persistent,
            int priority,
            long ttlMillis,
            Route route,
            byte[] head,
            byte[] body) {
        return new Message(
                randomUuid(), now, format, persistent, priority, ttlMillis, route, List.of(), false, head, body);
    }

    /** Close to the bytes that it takes on disk; every budget counts in this unit. */
    public int size() {
        int bytes = ENVELOPE_BYTES + route.size() + head.length + body.length;
        for (int i = 0; i < deaths.size(); i++) {
            bytes += DEATH_BYTES + deaths.get(i).route().size();
        }
        return bytes;
    }

    /** This message on its way out of {@code queue} along {@code next}. Its own time to live is spent. */
    public Message deadLettered(String queue, Death.Reason reason, Route next, long now) {
        List<Death> history = new ArrayList<>();
        history.add(new Death(queue, reason, 1, now, now, route, ttlMillis, deaths.isEmpty()));
        for (Death earlier : deaths) {
            if (earlier.queue().equals(queue) && earlier.reason() == reason) {
                history.set(0, earlier.again(now));
            } else {
                history.add(earlier);
            }
        }
        return new Message(
                uuid,
                arrivedAt,
                format,
                persistent,
                priority,
                NO_TTL,
                next,
                List.copyOf(history),
                delayServed,
                head,
                body);
    }

    public Message afterDelay() {
        return new Message(uuid, arrivedAt, format, persistent, priority, ttlMillis, route, deaths, true, head, body);
    }

    /** Version 4. An id is no secret, and {@link UUID#randomUUID} would take a lock for each message. */
    private static UUID randomUuid() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return new UUID((random.nextLong() & ~0xF000L) | 0x4000L, (random.nextLong() >>> 2) | Long.MIN_VALUE);
    }
}

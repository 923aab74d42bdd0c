package io.quayside.core.message;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A message, as it arrived. Neither array may be changed, because queues and deliveries share them.
 *
 * @param ttlMillis how long the producer lets the message wait in a queue, or {@link #NO_TTL}
 * @param deaths its history as a dead letter, latest first
 * @param annotations the values that consumers have added when they gave the message back
 * @param delayServed a delaying exchange has already held it, so no exchange delays it again
 * @param senderId its producer's client id, for no-local, if a delaying exchange has yet to route it. Otherwise empty
 * @param head the producer's properties and headers, in the encoding of {@code format}
 * @param body the producer's body, in the encoding of {@code format}
 */
@SuppressWarnings("ArrayRecordComponent") // Copying or wrapping every body would cost more than it protects.
public record Message(
        UUID uuid,
        long arrivedAt,
        MessageFormat format,
        boolean persistent,
        int priority,
        long ttlMillis,
        Route route,
        List<Death> deaths,
        Map<String, Value> annotations,
        boolean delayServed,
        String senderId,
        @Nullable NotificationEnvelope envelope,
        byte[] head,
        byte[] body) {
    public static final long NO_TTL = -1;

    private static final int ENVELOPE_BYTES = 48;
    private static final int DEATH_BYTES = 64;

    /** A message that a producer has just sent. */
    public static Message arriving(
            long now,
            MessageFormat format,
            boolean persistent,
            int priority,
            long ttlMillis,
            Route route,
            byte[] head,
            byte[] body) {
        UUID uuid = randomUuid(ThreadLocalRandom.current());
        return new Message(
                uuid,
                now,
                format,
                persistent,
                priority,
                ttlMillis,
                route,
                List.of(),
                Map.of(),
                false,
                "",
                null,
                head,
                body);
    }

    /**
     * A version 4 UUID. A message's id is no secret, and {@link UUID#randomUUID} would take a lock for each message.
     */
    public static UUID randomUuid(RandomGenerator random) {
        return new UUID((random.nextLong() & ~0xF000L) | 0x4000L, (random.nextLong() >>> 2) | Long.MIN_VALUE);
    }

    /** 16 bits of a UUID: enough for a search to skip nearly every other message without reading it. */
    public static int fingerprint(UUID uuid) {
        return (int) (uuid.getLeastSignificantBits() & 0xFFFF);
    }

    /** Approximately the bytes that the message takes on disk. Every budget counts messages in this unit. */
    public int size() {
        int bytes = ENVELOPE_BYTES
                + route.size()
                + senderId.length()
                + head.length
                + body.length
                + ReturnHistory.bytes(annotations)
                + (envelope == null ? 0 : envelope.size());
        for (int i = 0; i < deaths.size(); i++) {
            bytes += DEATH_BYTES + deaths.get(i).route().size();
        }
        return bytes;
    }

    /** The route that the producer gave the message. */
    public Route firstRoute() {
        return deaths.stream()
                .filter(Death::isFirst)
                .map(Death::route)
                .findFirst()
                .orElse(route);
    }

    /** The message's group in a FIFO queue, if its producer stated none. */
    public String impliedGroup() {
        String key = firstRoute().key();
        return key.isEmpty() ? "default" : key;
    }

    /** How often the message was delivered by the queues that it has been redriven from. */
    public int earlierDeliveries() {
        return deaths.isEmpty() || !deaths.get(0).countContinues()
                ? 0
                : deaths.get(0).deliveries();
    }

    /**
     * This message as a dead letter of {@code queue}, on the route {@code next}. Its own time to live is removed.
     *
     * @param deliveries how often {@code queue} delivered the message
     * @param countContinues the next queue goes on counting the deliveries
     */
    public Message deadLettered(
            String queue, Death.Reason reason, int deliveries, boolean countContinues, Route next, long now) {
        int total = deliveries + (countContinues ? earlierDeliveries() : 0);
        List<Death> history = new ArrayList<>();
        history.add(new Death(queue, reason, 1, now, now, route, ttlMillis, deaths.isEmpty(), total, countContinues));
        for (Death earlier : deaths) {
            if (earlier.queue().equals(queue) && earlier.reason() == reason) {
                history.set(0, earlier.again(now, total, countContinues));
            } else {
                history.add(earlier);
            }
        }
        return copy(draft -> {
            draft.ttlMillis = NO_TTL;
            draft.route = next;
            draft.deaths = List.copyOf(history);
        });
    }

    /** A dead letter as a new message, with its history and its time to live removed. */
    public Message redriven(UUID newUuid, long now) {
        return copy(draft -> {
            draft.uuid = newUuid;
            draft.arrivedAt = now;
            draft.ttlMillis = NO_TTL;
            draft.route = firstRoute();
            draft.deaths = List.of();
            draft.annotations = Map.of();
        });
    }

    /** @param history what happened to the message on another broker, latest first */
    public Message withDeaths(List<Death> history) {
        return copy(draft -> draft.deaths = history);
    }

    /** The annotations from earlier queues give way if all together would exceed {@link ReturnHistory#MAX_BYTES}. */
    public Message annotated(Map<String, Value> added) {
        if (added.isEmpty()) {
            return this;
        } else if (annotations.isEmpty()) {
            return copy(draft -> draft.annotations = added);
        }
        Map<String, Value> all = ReturnHistory.merged(annotations, added);
        return copy(draft -> draft.annotations = ReturnHistory.bytes(all) > ReturnHistory.MAX_BYTES ? added : all);
    }

    public Message withoutAnnotations() {
        return copy(draft -> draft.annotations = Map.of());
    }

    public Message withoutAnnotation(String name) {
        if (!annotations.containsKey(name)) {
            return this;
        }
        Map<String, Value> others = new LinkedHashMap<>(annotations);
        others.remove(name);
        return copy(draft -> draft.annotations = others);
    }

    public Message withUuid(UUID newUuid) {
        return copy(draft -> draft.uuid = newUuid);
    }

    public Message persistentWithoutTtl() {
        return copy(draft -> {
            draft.persistent = true;
            draft.ttlMillis = NO_TTL;
        });
    }

    /** True if the message has died in this queue with no consumer involved since, and so would circle for ever. */
    public boolean wouldCircleIn(String queue) {
        return !deaths().isEmpty()
                && deaths().stream()
                        .takeWhile(death -> !death.involvedAConsumer())
                        .anyMatch(death -> death.queue().equals(queue));
    }

    public Message withTtl(long millis) {
        return copy(draft -> draft.ttlMillis = millis);
    }

    public Message afterDelay() {
        return copy(draft -> draft.delayServed = true);
    }

    public Message withSenderId(String clientId) {
        return clientId.equals(senderId) ? this : copy(draft -> draft.senderId = clientId);
    }

    public Message withEnvelope(@Nullable NotificationEnvelope newEnvelope) {
        return copy(draft -> draft.envelope = newEnvelope);
    }

    /**
     * The message as {@code queue} delivers it. An envelope that many subscribers share gets that queue as its
     * subscriber. Some formats also get the queue's present name as their routing key, because their consumers send
     * retries to that key.
     */
    public Message deliveredFrom(String queue) {
        if (envelope != null && envelope.subscriber().isEmpty()) {
            return withEnvelope(envelope.forSubscriber(queue));
        }
        boolean isRenamed = format.has(MessageFormat.Option.KEY_FOLLOWS_QUEUE)
                && route.exchange().isEmpty()
                && !route.key().equals(queue);
        return isRenamed ? withRoute(Route.toQueue(queue)) : this;
    }

    public Message withRoute(Route newRoute) {
        return copy(draft -> draft.route = newRoute);
    }

    /** The same message in another encoding. The new bytes are final, so the copy has no envelope. */
    public Message rewritten(MessageFormat newFormat, byte[] newHead, byte[] newBody) {
        return copy(draft -> {
            draft.format = newFormat;
            draft.envelope = null;
            draft.head = newHead;
            draft.body = newBody;
        });
    }

    private Message copy(Consumer<MessageDraft> change) {
        MessageDraft draft = new MessageDraft(this);
        change.accept(draft);
        return draft.toMessage();
    }
}

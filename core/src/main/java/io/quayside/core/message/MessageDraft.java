package io.quayside.core.message;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A mutable copy of a message, so that each of {@link Message}'s copy methods names only the fields that it changes. */
final class MessageDraft {
    UUID uuid;
    long arrivedAt;
    MessageFormat format;
    boolean persistent;
    int priority;
    long ttlMillis;
    Route route;
    List<Death> deaths;
    Map<String, Value> annotations;
    boolean delayServed;
    String senderId;

    @Nullable
    NotificationEnvelope envelope;

    byte[] head;
    byte[] body;

    MessageDraft(Message original) {
        uuid = original.uuid();
        arrivedAt = original.arrivedAt();
        format = original.format();
        persistent = original.persistent();
        priority = original.priority();
        ttlMillis = original.ttlMillis();
        route = original.route();
        deaths = original.deaths();
        annotations = original.annotations();
        delayServed = original.delayServed();
        senderId = original.senderId();
        envelope = original.envelope();
        head = original.head();
        body = original.body();
    }

    Message toMessage() {
        return new Message(
                uuid,
                arrivedAt,
                format,
                persistent,
                priority,
                ttlMillis,
                route,
                deaths,
                annotations,
                delayServed,
                senderId,
                envelope,
                head,
                body);
    }
}

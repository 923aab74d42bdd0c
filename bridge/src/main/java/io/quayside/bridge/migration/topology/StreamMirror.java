package io.quayside.bridge.migration.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.DocumentStore;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.QueueStatus;
import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.core.report.QueueReport;
import io.quayside.core.report.StreamReport;
import io.quayside.core.topology.PeerQueues;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.StreamOffset;
import io.quayside.mapping.json.Json;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * A stream here that mirrors RabbitMQ's: its outbox, and how the offsets of the two correspond. While the outbox exists, only
 * copies are appended, so the stream's own end says exactly where the copying goes on.
 */
public record StreamMirror(DocumentStore documents, String vhost, String stream, BlockingSession session) {
    private static final String DOCUMENT = "migration-streams";
    private static final long NOT_MIRRORING = -1;
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(30);

    /**
     * Outlives the migration, so that a later step neither repeats nor skips a message.
     *
     * @param createdAt tells the stream here from a later one of its name
     * @param there the offset on RabbitMQ at which the mirroring began, or will begin again
     * @param here the offset here at which it began
     * @param unsentFrom from this offset up to {@code here}, the stream may have messages that RabbitMQ lacks
     */
    public record Anchor(long createdAt, long there, long here, long unsentFrom) {
        public long offsetHere(long offsetThere) {
            return offsetThere - there + here;
        }

        public long offsetThere(long offsetHere) {
            return offsetHere - here + there;
        }

        public boolean hasUnsent() {
            return unsentFrom < here;
        }
    }

    public static StreamMirror of(MigrationContext migration, String stream, BlockingSession session) {
        return new StreamMirror(migration.broker().documents(), migration.id().vhost(), stream, session);
    }

    void openOutbox() throws IOException {
        CopyQueues.create(session, PeerQueues.outboxOf(stream), Map.of());
    }

    /** How many messages have yet to reach RabbitMQ from the outbox. Empty if the stream has none. */
    public Optional<Long> outboxDepth() throws IOException {
        return report(PeerQueues.outboxOf(stream)).map(QueueReport::total);
    }

    public long nextOffset() throws IOException {
        return report(stream)
                .map(QueueReport::stream)
                .map(StreamReport::nextOffset)
                .orElseThrow(() -> new IOException("it has been deleted on Quayside"));
    }

    /** Begins the mirroring, unless it has begun. */
    public Anchor anchor() throws IOException {
        if (outboxDepth().isEmpty()) {
            throw new IOException("it is no longer on both brokers");
        }
        Anchor stored = read();
        return stored.here() == NOT_MIRRORING
                ? write(new Anchor(stored.createdAt(), stored.there(), nextOffset(), stored.unsentFrom()))
                : stored;
    }

    /** Empty if the message was not copied under this anchor, or retention has removed its copy. */
    public Optional<Message> copyOf(long offsetThere, Anchor anchor) throws IOException {
        long offset = anchor.offsetHere(offsetThere);
        if (offset < anchor.here()) {
            return Optional.empty();
        }
        return session
                .ask(new Request.Browse(stream, null, BrowsePosition.START.after(0, offset), 1))
                .deliveries()
                .stream()
                .map(Delivery::message)
                .filter(copy -> Value.of(offset).equals(copy.annotations().get(StreamOffset.KEY)))
                .findFirst();
    }

    /** For when RabbitMQ's stream has been made anew, and so has none of the messages that are here. */
    public void startOver() throws IOException {
        write(new Anchor(read().createdAt(), 0, nextOffset(), 0));
    }

    /** Declares the position from which the unsent messages are read, and returns how many it has left. */
    public long openUnsent(Anchor anchor) throws IOException {
        CopyQueues.create(
                session,
                PeerQueues.unsentOf(stream),
                Map.of(
                        QueueSetting.STREAM_SOURCE.key(), Value.of(stream),
                        QueueSetting.STREAM_OFFSET.key(), Value.of(anchor.unsentFrom())));
        QueueStatus position = session.ask(new Request.InspectQueue(PeerQueues.unsentOf(stream)));
        return position.ready() + position.leased();
    }

    public void markAllSent(Anchor anchor) throws IOException {
        write(new Anchor(anchor.createdAt(), anchor.there(), anchor.here(), anchor.here()));
        deleteUnsent();
    }

    /**
     * Lets the stream take its own messages again, first those in its outbox.
     *
     * @param isOnRabbit false if RabbitMQ's stream has been deleted
     */
    public void release(boolean isOnRabbit) throws IOException {
        if (outboxDepth().isEmpty()) {
            return;
        }
        Anchor anchor = anchor();
        long next = nextOffset();
        write(new Anchor(
                anchor.createdAt(),
                isOnRabbit ? anchor.offsetThere(next) : 0,
                NOT_MIRRORING,
                !isOnRabbit ? 0 : anchor.hasUnsent() ? anchor.unsentFrom() : next));
        deleteUnsent();
        long until = System.nanoTime() + CLOSE_TIMEOUT.toNanos();
        while (!session.ask(new Request.CloseOutbox(stream))) {
            if (System.nanoTime() - until > 0) {
                throw new IOException("stream '" + stream + "' has yet to take all that was waiting for RabbitMQ");
            }
        }
    }

    private void deleteUnsent() throws IOException {
        session.ask(new Request.DeleteQueue(PeerQueues.unsentOf(stream), false, false));
    }

    private Optional<QueueReport> report(String queue) throws IOException {
        return session.ask(new Request.ReportQueues(queue, false)).stream().findFirst();
    }

    private Anchor read() throws IOException {
        long createdAt = session.ask(new Request.InspectQueue(stream)).createdAt();
        JsonNode json = parse(documents.read(DOCUMENT)).path(vhost).path(stream);
        return json.path("created_at").asLong(-1) == createdAt
                ? new Anchor(
                        createdAt,
                        json.path("there").asLong(),
                        json.path("here").asLong(),
                        json.path("unsent_from").asLong())
                : new Anchor(createdAt, 0, NOT_MIRRORING, 0);
    }

    private Anchor write(Anchor anchor) throws IOException {
        documents.update(DOCUMENT, stored -> {
            ObjectNode all = parse(stored);
            all.withObjectProperty(vhost)
                    .putObject(stream)
                    .put("created_at", anchor.createdAt())
                    .put("there", anchor.there())
                    .put("here", anchor.here())
                    .put("unsent_from", anchor.unsentFrom());
            return all.toString().getBytes(UTF_8);
        });
        return anchor;
    }

    private static ObjectNode parse(Optional<byte[]> document) {
        return document.map(bytes -> JsonFields.parse(bytes).copy()).orElseGet(Json.MAPPER::createObjectNode);
    }
}

package io.quayside.bridge.migration.steps;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.bridge.management.ManagementException;
import io.quayside.bridge.management.ManagementException.Reason;
import io.quayside.core.topology.Resource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The checks that {@code finish} and {@code abort} make unless they are forced. */
record MigrationEndChecks(BrokerPair brokers, MigrationDirection direction, List<String> vhosts) {
    /** RabbitMQ's API is up to five seconds behind. */
    static final Duration API_LAG = Duration.ofSeconds(6);

    /** Describes the delayed messages on the broker that is being emptied, which cannot be moved. */
    List<String> delayedMessages() {
        if (direction.inwards()) {
            return vhosts.stream().flatMap(this::delayedOnRabbit).toList();
        }
        return brokers.quayside
                .get("vhosts")
                .valueStream()
                .filter(vhost -> vhosts.contains(vhost.path("name").asText())
                        && vhost.path("messages_delayed").asLong() > 0)
                .map(vhost -> "vhost '%s' on Quayside has %s whose delay has not ended"
                        .formatted(
                                vhost.path("name").asText(),
                                Phrases.messages(vhost.path("messages_delayed").asLong())))
                .toList();
    }

    /**
     * RabbitMQ's delay plugin keeps each message on the node that it was published to, and counts only the node that is
     * asked.
     */
    private Stream<String> delayedOnRabbit(String vhost) {
        return brokers.exchangesOnRabbit(vhost).stream()
                .filter(exchange -> exchange.path("type").asText().equals("x-delayed-message"))
                .flatMap(exchange -> {
                    String described =
                            Resource.exchange(exchange.path("name").asText()).describeIn(vhost) + " on RabbitMQ";
                    JsonNode delayed = exchange.path("messages_delayed");
                    if (delayed.asLong() > 0) {
                        return Stream.of(described + " has " + Phrases.messages(delayed.asLong())
                                + " whose delay has not ended");
                    }
                    return delayed.isNumber()
                                    && brokers.rabbit
                                                    .get("nodes?disable_stats=true")
                                                    .size()
                                            == 1
                            ? Stream.of()
                            : Stream.of(described
                                    + " may hold delayed messages that RabbitMQ does not count here, such as those"
                                    + " on its other nodes; delete it there once its longest delay has passed");
                });
    }

    void requireNothingDelayed() {
        List<String> delayed = delayedMessages();
        if (!delayed.isEmpty()) {
            throw new ManagementException(
                    Reason.REFUSED, String.join("\n", delayed) + ". Wait for that, or leave them there with --force");
        }
    }

    /** A queue that is within its length limit on each broker may exceed it once all its messages are on one. */
    void requireRoom(String vhost) {
        Map<String, QueueSnapshot> leaving = direction.sourceQueues(vhost);
        direction.targetQueues(vhost).forEach((name, queue) -> {
            QueueSnapshot other = leaving.get(name);
            if (other != null && !other.isStream() && other.mayHave(QueueSnapshot.READY)) {
                requireRoom(queue, other, "max-length", QueueSnapshot.READY);
                requireRoom(queue, other, "max-length-bytes", QueueSnapshot.READY_BYTES);
            }
        });
    }

    private static void requireRoom(QueueSnapshot receiving, QueueSnapshot leaving, String limit, String field) {
        boolean isKnown =
                receiving.count(field).isPresent() && leaving.count(field).isPresent();
        long together = receiving.count(field).orElse(0) + leaving.count(field).orElse(0);
        if (receiving.setting(limit).anyMatch(most -> together > most.asLong())) {
            throw new ManagementException(
                    Reason.REFUSED,
                    "the two halves of %s come to %d, which is over its %s. Consume some, raise the limit, or let it overflow with --force"
                            .formatted(receiving, together, limit));
        }
        // Messages that move into an empty queue fit, if they were under the same limit on the other broker.
        boolean fitsAlone = !receiving.mayHave(QueueSnapshot.READY) && leaving.has(limit);
        if (!isKnown && receiving.has(limit) && !fitsAlone) {
            throw new ManagementException(
                    Reason.REFUSED,
                    "RabbitMQ does not report the size of %s, whose two halves may be over its %s. Consume one of them, lift the limit, or risk that with --force"
                            .formatted(receiving, limit));
        }
    }

    void awaitConsumersGone() throws InterruptedException {
        for (long until = System.nanoTime() + API_LAG.toNanos(); ; Thread.sleep(BrokerPair.POLL_MILLIS)) {
            List<String> consumed =
                    vhosts.stream().flatMap(this::consumedQueues).toList();
            if (consumed.isEmpty()) {
                return;
            } else if (System.nanoTime() - until > 0) {
                throw new ManagementException(
                        Reason.REFUSED,
                        direction.sourceName()
                                + " still has consumers, which would get nothing more. Move them, or use --force:\n  "
                                + String.join("\n  ", consumed));
            }
        }
    }

    private Stream<String> consumedQueues(String vhost) {
        Set<String> consumed =
                direction.inwards() ? brokers.consumersOnRabbit(vhost).keySet() : brokers.consumedOnQuayside(vhost);
        return consumed.isEmpty()
                ? Stream.of()
                : brokers.queuesOnRabbit(vhost).values().stream()
                        .filter(queue -> consumed.contains(queue.name()))
                        .map(QueueSnapshot::toString);
    }
}

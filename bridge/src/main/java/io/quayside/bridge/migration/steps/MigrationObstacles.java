package io.quayside.bridge.migration.steps;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.bridge.management.ManagementException;
import io.quayside.bridge.management.ManagementException.Reason;
import java.util.List;
import java.util.stream.Stream;

/** Finds conditions on RabbitMQ that would make a migration fail or lose messages. No option overrides these. */
record MigrationObstacles(BrokerPair brokers) {
    private static final int SAFE_DELIVERY_LIMIT = 3;

    /** Every obstacle to the steps that take messages from RabbitMQ. */
    List<String> all() {
        List<QueueSnapshot> queues = queues(brokers.vhosts());
        return Stream.of(lackingPermissions(), unavailable(queues), withLowDeliveryLimit(queues))
                .flatMap(obstacles -> obstacles)
                .toList();
    }

    void requireNone() {
        refuseIfAny(all());
    }

    void requireQueuesAvailable(List<String> vhosts) {
        refuseIfAny(unavailable(queues(vhosts)).toList());
    }

    private static void refuseIfAny(List<String> obstacles) {
        if (!obstacles.isEmpty()) {
            throw new ManagementException(Reason.REFUSED, String.join("\n", obstacles));
        }
    }

    private List<QueueSnapshot> queues(List<String> vhosts) {
        return vhosts.stream()
                .flatMap(vhost -> brokers.queuesOnRabbit(vhost).values().stream())
                .toList();
    }

    /** An unavailable queue's messages cannot be counted, and RabbitMQ's export may lack its bindings. */
    private static Stream<String> unavailable(List<QueueSnapshot> queues) {
        return queues.stream()
                .filter(queue -> !queue.isExclusive())
                .flatMap(queue -> queue.whyUnavailable().stream()
                        .map(why -> "%s cannot be counted on RabbitMQ, as %s; bring its nodes back, or delete it there"
                                .formatted(queue, why)));
    }

    /**
     * Messages in transit during a fault are delivered again, and RabbitMQ counts that towards their delivery limit.
     */
    private static Stream<String> withLowDeliveryLimit(List<QueueSnapshot> queues) {
        return queues.stream()
                .filter(queue -> queue.type().equals("quorum")
                        && !queue.has("dead-letter-exchange")
                        && queue.setting("delivery-limit")
                                .anyMatch(limit -> limit.asLong() >= 0 && limit.asLong() < SAFE_DELIVERY_LIMIT))
                .map(queue ->
                        "%s would drop messages if the link failed, as its delivery limit is below %d; give it a dead-letter-exchange by a policy on RabbitMQ"
                                .formatted(queue, SAFE_DELIVERY_LIMIT));
    }

    private Stream<String> lackingPermissions() {
        return brokers.vhosts().stream()
                .filter(vhost ->
                        brokers.rabbitPermissions().valueStream().noneMatch(permission -> grantsAll(permission, vhost)))
                .map(vhost ->
                        "user '%s' needs the permissions '.*' '.*' '.*' in RabbitMQ's vhost '%s'; grant them, or choose others with --vhost"
                                .formatted(brokers.rabbitUser(), vhost));
    }

    private boolean grantsAll(JsonNode permission, String vhost) {
        return permission.path("user").asText().equals(brokers.rabbitUser())
                && permission.path("vhost").asText().equals(vhost)
                && Stream.of("configure", "write", "read")
                        .allMatch(kind -> permission.path(kind).asText().matches("\\^?\\.[*+]\\$?"));
    }
}

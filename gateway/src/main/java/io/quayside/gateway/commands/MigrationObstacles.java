package io.quayside.gateway.commands;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;

/** What on RabbitMQ would make a migration fail or lose messages. No option overrides these. */
record MigrationObstacles(Brokers brokers) {
    private static final int SAFE_DELIVERY_LIMIT = 3;

    /** For the steps that take messages from RabbitMQ. */
    List<String> all() {
        List<QueueSnapshot> queues = queues(brokers.vhosts());
        return Stream.of(lackingPermissions(), unavailable(queues), fragile(queues))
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
            throw new Failure(Failure.Kind.REFUSED, String.join("\n", obstacles));
        }
    }

    private List<QueueSnapshot> queues(List<String> vhosts) {
        return vhosts.stream()
                .flatMap(vhost -> brokers.queuesOnRabbit(vhost).values().stream())
                .toList();
    }

    /** Such a queue's messages cannot be counted, and RabbitMQ's export may lack its bindings. */
    private static Stream<String> unavailable(List<QueueSnapshot> queues) {
        return queues.stream()
                .filter(queue -> !queue.isStream() && !queue.isExclusive())
                .flatMap(queue -> queue.whyUnavailable().stream()
                        .map(why -> "%s cannot be counted on RabbitMQ, as %s; bring its nodes back, or delete it there"
                                .formatted(queue, why)));
    }

    /** What was crossing at a fault is delivered again, and RabbitMQ counts that against the message. */
    private static Stream<String> fragile(List<QueueSnapshot> queues) {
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

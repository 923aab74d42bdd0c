package io.quayside.gateway.commands;

import java.util.Map;

/**
 * Which broker the last step of a migration empties.
 *
 * @param inwards true for {@code finish}, which leaves RabbitMQ, and false for {@code abort}
 */
record MigrationDirection(Brokers brokers, boolean inwards) {
    String leftName() {
        return inwards ? "RabbitMQ" : "Quayside";
    }

    /** On the side that is being left. */
    Map<String, QueueSnapshot> leftQueues(String vhost) {
        return inwards ? brokers.queuesOnRabbit(vhost) : brokers.queuesOnQuayside(vhost);
    }

    Map<String, QueueSnapshot> receivingQueues(String vhost) {
        return inwards ? brokers.queuesOnQuayside(vhost) : brokers.queuesOnRabbit(vhost);
    }
}

package io.quayside.core.api;

import java.util.UUID;

/**
 * A task that moves the messages of a dead-letter queue to other queues.
 *
 * @param destination empty to send each message back to the queue that it died in
 * @param perSecond the most messages to move in a second, or 0 for no limit
 * @param toMove how many messages were ready at the start. The task moves no more than that
 * @param fullQueue the queue in which the task is waiting for room, or empty. It is not stored, since the task finds it
 *     again after a restart
 */
public record RedriveTask(
        UUID id,
        String destination,
        int perSecond,
        long startedAt,
        long toMove,
        long moved,
        Status status,
        String fullQueue) {
    public enum Status {
        RUNNING,
        COMPLETED,
        CANCELLED,
        /** The destination has gone, or messages were left whose queues of origin have. */
        NO_DESTINATION,
        /** Messages were left that are not dead letters, and so have no queue to go back to. */
        NO_ORIGIN,
        /** Stopped at a message that is larger than its destination may hold. */
        TOO_LARGE,
        /** Stopped because the source queue is out of service. */
        DAMAGED
    }

    public RedriveTask after(long moreMoved, Status newStatus) {
        return new RedriveTask(id, destination, perSecond, startedAt, toMove, moved + moreMoved, newStatus, "");
    }

    public RedriveTask waitingFor(String queue) {
        return new RedriveTask(id, destination, perSecond, startedAt, toMove, moved, status, queue);
    }
}

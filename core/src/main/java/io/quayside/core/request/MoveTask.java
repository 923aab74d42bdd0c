package io.quayside.core.request;

import java.util.UUID;

/**
 * A job that moves the messages of a dead-letter queue to other queues.
 *
 * @param destination empty to send each message back to the queue that it died in
 * @param perSecond the most that it moves in a second, or 0 for no limit
 * @param toMove how many were ready at the start, which is the most that it moves
 */
public record MoveTask(
        UUID id, String destination, int perSecond, long startedAt, long toMove, long moved, Status status) {
    public enum Status {
        RUNNING,
        COMPLETED,
        CANCELLED,
        /** It stopped at a message whose destination does not exist. */
        NO_DESTINATION,
        /** It stopped at a message that is no dead letter, and so has no queue to go back to. */
        NO_ORIGIN
    }

    public MoveTask after(long moreMoved, Status newStatus) {
        return new MoveTask(id, destination, perSecond, startedAt, toMove, moved + moreMoved, newStatus);
    }
}

package io.quayside.core.api;

import java.util.UUID;

/**
 * A task that copies retained messages to a queue.
 *
 * @param endOffset the offset after the source's last message at the start. A subscription's replay goes on past it. If that
 *     replaces another, it is the first offset that the other withheld
 */
public record ReplayTask(
        UUID id,
        ReplayOrder order,
        long sourceId,
        long destinationId,
        long startedAt,
        long endOffset,
        Progress progress,
        Status status) {
    /**
     * @param reachedAt the time of the last message that has been looked at, or 0
     * @param missed the messages that retention removed before the replay reached them, or that cannot be read
     */
    public record Progress(long nextOffset, long reachedAt, long replayed, long missed) {}

    public enum Status {
        RUNNING,
        COMPLETED,
        CANCELLED,
        /** The archive or the stream has been deleted. */
        NO_SOURCE,
        NO_DESTINATION,
        /** A message is larger than the destination's limit on bytes. */
        TOO_LARGE,
        DAMAGED
    }

    public ReplayTask after(Progress newProgress, Status newStatus) {
        return new ReplayTask(id, order, sourceId, destinationId, startedAt, endOffset, newProgress, newStatus);
    }

    public boolean isRunning() {
        return status == Status.RUNNING;
    }

    public boolean isOfSubscription() {
        return order.scope() == ReplayOrder.Scope.SUBSCRIPTION;
    }

    /** True if the subscription's new messages wait in the archive, so that only this task can bring them. */
    public boolean withholdsNewMessages() {
        return isOfSubscription() && isRunning() && order.until() == ReplayOrder.NO_END;
    }

    /** The task as it goes on after a cancellation: it skips the old messages, and still brings those that it withheld. */
    public ReplayTask skippingToWithheld() {
        Progress skipped = new Progress(
                Math.max(progress.nextOffset(), endOffset),
                progress.reachedAt(),
                progress.replayed(),
                progress.missed());
        return new ReplayTask(id, order.withoutNote(), sourceId, destinationId, startedAt, endOffset, skipped, status);
    }
}

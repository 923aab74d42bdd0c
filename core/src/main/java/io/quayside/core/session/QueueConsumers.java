package io.quayside.core.session;

import io.quayside.core.queue.Queue;
import io.quayside.core.time.Timers;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The consumers of one queue, in all protocols. They are served by priority, and then in turn. */
public final class QueueConsumers {
    private static final Comparator<QueueConsumer> SERVING_ORDER = Comparator.<QueueConsumer>comparingLong(
                    QueueConsumer::priority)
            .reversed()
            .thenComparingLong(consumer -> consumer.turn);

    public final Queue queue;
    public final Set<PushConsumer> pushConsumers = new LinkedHashSet<>();
    public final Set<PendingReceive> receives = new LinkedHashSet<>();

    /** Gets, short polls and drains, which are answered as soon as the queue has nothing to deliver. */
    public final Set<QueueConsumer> answerWhenEmpty = new LinkedHashSet<>();

    /** The consumers that may have capacity, in serving order. A consumer leaves while it has no capacity. */
    private final NavigableSet<QueueConsumer> waiting = new TreeSet<>(SERVING_ORDER);

    /** The consumers whose cursors have nothing to offer until the queue changes, or a read from disk ends. */
    private final Set<QueueConsumer> idle = new LinkedHashSet<>();

    private @Nullable SelectorCursors cursors;
    private @Nullable GroupAffinity affinity;
    private long lastTurn;

    /** The only push consumer that is served, if the queue has a single active consumer. */
    private @Nullable PushConsumer active;

    /** True if another consumer takes over as soon as {@link #active} has settled all its messages. */
    private boolean handingOver;

    /** The connection that an exclusive queue belongs to. */
    @Nullable
    public ConnectionState owner;

    /**
     * What every delivery of a stored message waits for: the fact that allows deliveries without a fact for each, or a
     * later decision of an operator on an XA branch.
     */
    public long deliveryPosition;

    public long usedAt;

    /** The expiry that {@link #idleTimer} was set for. */
    public long idleMillis;

    public Timers.@Nullable Timer idleTimer;
    /** The last message whose body was read from disk for delivery. */
    public long lastReadId;

    public boolean reading;
    public boolean sorting;
    public boolean scheduled;

    QueueConsumers(Queue queue) {
        this.queue = queue;
    }

    boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    /** If every ready message is in a group that a consumer holds, those consumers go ahead of the others. */
    @Nullable
    public QueueConsumer next() {
        if (waiting.isEmpty()) {
            return null;
        }
        Set<Object> claimants = queue.ready().groupOwnersWithMessages();
        if (claimants.isEmpty() || !queue.ready().hasNothingForNewConsumers()) {
            return waiting.first();
        }
        return claimants.stream()
                .map(QueueConsumer.class::cast)
                .filter(consumer -> consumer.turn != 0)
                .min(SERVING_ORDER)
                .orElse(waiting.first());
    }

    void addWaiting(QueueConsumer consumer) {
        if (consumer.turn == 0) {
            consumer.turn = ++lastTurn;
            waiting.add(consumer);
        }
    }

    public void removeWaiting(QueueConsumer consumer) {
        waiting.remove(consumer);
        consumer.turn = 0;
    }

    public void markIdle(QueueConsumer consumer) {
        removeWaiting(consumer);
        idle.add(consumer);
    }

    /** True if the consumer's cursor has passed every ready message. */
    public boolean hasPassedAll(QueueConsumer consumer) {
        return idle.contains(consumer) && !reading;
    }

    /** True if a consumer has room, and can take none of the ready messages. */
    public boolean isStarved() {
        return !reading
                && !queue.isPaused()
                && (!idle.isEmpty() || (hasWaiting() && queue.ready().hasNothingForNewConsumers()));
    }

    public void wakeIdle() {
        if (!idle.isEmpty()) {
            idle.forEach(this::addWaiting);
            idle.clear();
        }
    }

    public SelectorCursors cursors() {
        cursors = cursors == null ? new SelectorCursors(queue) : cursors;
        return cursors;
    }

    public GroupAffinity affinity() {
        affinity = affinity == null ? new GroupAffinity() : affinity;
        return affinity;
    }

    /** A consumer's sticky groups are released once it has left and holds no lease. */
    public void releaseGroupsIfGone(QueueConsumer consumer) {
        if (affinity != null
                && consumer instanceof PushConsumer gone
                && gone.leases == 0
                && !pushConsumers.contains(gone)) {
            affinity.releaseGroupsOf(gone).ifPresent(this::offerAgainFrom);
        }
    }

    public void releaseOldIdleGroups() {
        if (affinity != null) {
            affinity.releaseOldIdleGroups().ifPresent(this::offerAgainFrom);
        }
    }

    void offerAgainFrom(long messageId) {
        cursors().rewindOwnCursors(messageId);
        wakeIdle();
    }

    public void moveToBack(QueueConsumer consumer) {
        if (waiting.size() > 1) {
            removeWaiting(consumer);
            addWaiting(consumer);
        }
    }

    public void remove(QueueConsumer consumer) {
        removeWaiting(consumer);
        answerWhenEmpty.remove(consumer);
        idle.remove(consumer);
        if (cursors != null && consumer instanceof PushConsumer pushConsumer) {
            cursors.remove(pushConsumer);
        }
        if (consumer instanceof PushConsumer pushConsumer && pushConsumer.streamProgress != null) {
            pushConsumer.streamProgress.close();
        }
        consumer.connection().blockedConsumers.remove(consumer);
    }

    public boolean isInExclusiveUse() {
        return !pushConsumers.isEmpty() && pushConsumers.iterator().next().exclusive;
    }

    /** True if the queue is paused, or another consumer has it to itself. As in RabbitMQ, the latter does not stop a get. */
    public boolean excludes(QueueConsumer consumer) {
        if (queue.isPaused()) {
            return true;
        } else if (consumer instanceof PushConsumer pushConsumer) {
            return active != null && (pushConsumer != active || handingOver);
        }
        return consumer.leaseType == QueueConsumer.LeaseType.UNTIL_DEADLINE && (active != null || isInExclusiveUse());
    }

    /**
     * Chooses the single active consumer: the earliest consumer, or on a quorum queue the one with the highest
     * priority.
     */
    void chooseActiveConsumer() {
        handingOver = false;
        if (!queue.rules().singleActiveConsumer() || pushConsumers.isEmpty()) {
            active = null;
            return;
        }
        PushConsumer best = queue.definition().isQuorum()
                ? Collections.max(pushConsumers, Comparator.comparingLong(PushConsumer::priority))
                : pushConsumers.iterator().next();
        if (best != active && active != null && active.leases > 0 && pushConsumers.contains(active)) {
            handingOver = true;
        } else {
            active = best;
            addWaiting(best);
        }
        if (queue.definition().isQuorum()) {
            pushConsumers.forEach(consumer -> consumer.reportActivity(consumer == active));
        }
    }

    public boolean isHandingOver() {
        return handingOver;
    }
}

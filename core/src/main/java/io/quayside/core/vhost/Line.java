package io.quayside.core.vhost;

import io.quayside.core.queue.Queue;
import io.quayside.core.time.Timers;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Who takes from one queue. They are served by priority and then in turn, whatever their door. */
final class Line {
    private static final Comparator<Taker> SERVING_ORDER =
            Comparator.<Taker>comparingLong(Taker::priority).reversed().thenComparingLong(taker -> taker.ticket);

    final Queue queue;
    final Set<Subscription> subscriptions = new LinkedHashSet<>();
    final Set<Pull> pulls = new LinkedHashSet<>();

    /** Those who want an answer as soon as the queue is dry. */
    final Set<Taker> impatient = new LinkedHashSet<>();

    /** Those who may have room, the next one first. One without room leaves, and joins again when it has some. */
    private final NavigableSet<Taker> waiting = new TreeSet<>(SERVING_ORDER);

    /** Those whose cursors have nothing to offer until the queue changes, or a read ends. */
    private final Set<Taker> resting = new LinkedHashSet<>();

    private @Nullable Cursors cursors;
    private @Nullable Affinity affinity;
    private long lastTicket;

    /** The one subscription that is served, if the queue wants a single active consumer. */
    private @Nullable Subscription active;

    /** Whether another takes over as soon as {@link #active} has settled all that it holds. */
    private boolean handingOver;

    /** The connection that an exclusive queue belongs to. */
    @Nullable
    Mailbox owner;

    /** The journal position of the fact that lets its messages go out unrecorded. */
    long exposedAt;

    long usedAt;

    /** The limit that {@link #idleTimer} was set for. */
    long idleMillis;

    Timers.@Nullable Timer idleTimer;
    /** The last message whose body was asked for by a cursor. */
    long lastSought;

    boolean reading;
    boolean sorting;
    boolean stirred;

    Line(Queue queue) {
        this.queue = queue;
    }

    boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    /** When all that is ready is in groups that consumers hold, those go ahead of the rest. */
    @Nullable
    Taker next() {
        if (waiting.isEmpty()) {
            return null;
        }
        Set<Object> claimants = queue.claimantsWithOffers();
        if (claimants.isEmpty() || !queue.hasNothingForNewcomers()) {
            return waiting.first();
        }
        return claimants.stream()
                .map(Taker.class::cast)
                .filter(taker -> taker.ticket != 0)
                .min(SERVING_ORDER)
                .orElse(waiting.first());
    }

    void stepIn(Taker taker) {
        if (taker.ticket == 0) {
            taker.ticket = ++lastTicket;
            waiting.add(taker);
        }
    }

    void stepOut(Taker taker) {
        waiting.remove(taker);
        taker.ticket = 0;
    }

    void rest(Taker taker) {
        stepOut(taker);
        resting.add(taker);
    }

    void wake() {
        if (!resting.isEmpty()) {
            resting.forEach(this::stepIn);
            resting.clear();
        }
    }

    Cursors cursors() {
        cursors = cursors == null ? new Cursors(queue) : cursors;
        return cursors;
    }

    Affinity affinity() {
        affinity = affinity == null ? new Affinity() : affinity;
        return affinity;
    }

    /** A consumer's JMS groups come free once it has left and holds nothing. */
    void releaseGroupsIfGone(Taker taker) {
        if (affinity != null
                && taker instanceof Subscription gone
                && gone.leases == 0
                && !subscriptions.contains(gone)) {
            affinity.releaseGroupsOf(gone).ifPresent(this::offerAgainFrom);
        }
    }

    void releaseOldIdleGroups() {
        if (affinity != null) {
            affinity.releaseOldIdleGroups().ifPresent(this::offerAgainFrom);
        }
    }

    void offerAgainFrom(long messageId) {
        cursors().rewindThoseApart(messageId);
        wake();
    }

    void sendToBack(Taker taker) {
        if (waiting.size() > 1) {
            stepOut(taker);
            stepIn(taker);
        }
    }

    void leave(Taker taker) {
        stepOut(taker);
        impatient.remove(taker);
        resting.remove(taker);
        if (cursors != null && taker instanceof Subscription subscription) {
            cursors.leave(subscription);
        }
        taker.holder.mailbox.stalled.remove(taker);
    }

    boolean isInExclusiveUse() {
        return !subscriptions.isEmpty() && subscriptions.iterator().next().exclusive;
    }

    /** Whether another consumer has the queue to itself. As in RabbitMQ, that does not stop a get. */
    boolean shutsOut(Taker taker) {
        if (taker instanceof Subscription subscription) {
            return active != null && (subscription != active || handingOver);
        }
        return taker.terms == Taker.Terms.UNTIL_DEADLINE && (active != null || isInExclusiveUse());
    }

    /** Chooses the single active consumer again: the earliest, or on a quorum queue that of the highest priority. */
    void elect() {
        handingOver = false;
        if (!queue.rules().singleActiveConsumer() || subscriptions.isEmpty()) {
            active = null;
            return;
        }
        Subscription best = queue.definition().isQuorum()
                ? Collections.max(subscriptions, Comparator.comparingLong(Subscription::priority))
                : subscriptions.iterator().next();
        if (best != active && active != null && active.leases > 0 && subscriptions.contains(active)) {
            handingOver = true;
        } else {
            active = best;
            stepIn(best);
        }
    }

    boolean isHandingOver() {
        return handingOver;
    }
}

package io.quayside.core.session;

import io.quayside.core.queue.Queue;
import io.quayside.core.time.Timers;
import org.jspecify.annotations.Nullable;

/** A session's hold on a delivered message. It lasts until the message is settled or the session ends. */
public final class Lease {
    public final QueueConsumer consumer;

    /** Null unless the message is in a sticky group. */
    public final GroupAffinity.@Nullable Claim claim;

    /** Null unless the message is a stream's, and its consumer rereads what it returns. */
    public final @Nullable StreamDelivery streamDelivery;

    public final long takenAt;
    private Timers.@Nullable Timer timer;

    public Lease(
            QueueConsumer consumer,
            long takenAt,
            GroupAffinity.@Nullable Claim claim,
            @Nullable StreamDelivery streamDelivery) {
        this.streamDelivery = streamDelivery;
        this.consumer = consumer;
        this.takenAt = takenAt;
        this.claim = claim;
    }

    public Queue queue() {
        return consumer.queue;
    }

    /** A lease counts against the prefetch of the consumer that took it, even after a transfer to another session. */
    void count(int change) {
        if (consumer instanceof PushConsumer pushConsumer) {
            pushConsumer.leases += change;
            pushConsumer.session.pushLeaseCount += change;
        }
        if (queue().isStream()) {
            queue().log().countLeases(change);
        }
        if (claim != null) {
            claim.leases += change;
        }
    }

    /** Sets a timer that tells the session when it has held the message for longer than the consumer timeout. */
    public void watch(SessionState session, Timers timers) {
        stopWatching();
        long allowedMillis = consumer.timeoutMillis();
        if (allowedMillis < Timers.NEVER - takenAt) {

            timer = timers.at(
                    takenAt + allowedMillis + 1,
                    () -> session.replies.add(0, 0, () -> session.onOverdue.accept(allowedMillis)));
        }
    }

    void stopWatching() {
        if (timer != null) {
            timer.cancel();
        }
    }
}

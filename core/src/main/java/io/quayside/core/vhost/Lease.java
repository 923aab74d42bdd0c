package io.quayside.core.vhost;

import io.quayside.core.time.Timers;
import org.jspecify.annotations.Nullable;

/** A message that a session holds. */
final class Lease {
    final Taker taker;

    /** Null unless the message is in a JMS group. */
    final Affinity.@Nullable Claim claim;

    private final long takenAt;
    private Timers.@Nullable Timer timer;

    Lease(Taker taker, long takenAt, Affinity.@Nullable Claim claim) {
        this.taker = taker;
        this.takenAt = takenAt;
        this.claim = claim;
    }

    /** It counts against whoever took it, whichever session holds it now. */
    void count(int change) {
        if (taker instanceof Subscription subscription) {
            subscription.leases += change;
            subscription.holder.subscriptionLeases += change;
        }
        if (claim != null) {
            claim.leases += change;
        }
    }

    /** Has the session told when it has held the message for longer than the rules now allow. */
    void watch(Holder holder, Timers timers) {
        stopWatching();
        long allowedMillis = taker.timeoutMillis();
        if (allowedMillis < Timers.NEVER - takenAt) {

            timer = timers.at(
                    takenAt + allowedMillis + 1,
                    () -> holder.outbox.add(0, 0, () -> holder.onOverdue.accept(allowedMillis)));
        }
    }

    void stopWatching() {
        if (timer != null) {
            timer.cancel();
        }
    }
}

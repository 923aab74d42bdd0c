package io.quayside.core.vhost;

import io.quayside.core.time.Timers;
import org.jspecify.annotations.Nullable;

/** A message that a session holds. */
final class Lease {
    final Taker taker;
    private final long takenAt;
    private Timers.@Nullable Timer timer;

    Lease(Taker taker, long takenAt) {
        this.taker = taker;
        this.takenAt = takenAt;
    }

    /** Has the session told when it has held the message for longer than the rules now allow. */
    void watch(Timers timers) {
        stopWatching();
        long allowedMillis = taker.timeoutMillis();
        if (allowedMillis < Timers.NEVER - takenAt) {
            Holder holder = taker.holder;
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

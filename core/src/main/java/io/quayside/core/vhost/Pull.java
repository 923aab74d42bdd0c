package io.quayside.core.vhost;

import io.quayside.core.request.Request;
import io.quayside.core.time.Timers;
import org.jspecify.annotations.Nullable;

/** A request for some messages, which is answered once. */
final class Pull extends Taker {
    final Call<Request.Fetched> call;
    final int maxMessages;
    final int maxBytes;
    final long leaseMillis;

    /** Empty unless its client may repeat it. */
    final String attemptId;

    /** Ends its wait. */
    Timers.@Nullable Timer timer;

    Pull(
            Call<Request.Fetched> call,
            Line line,
            Terms terms,
            int maxMessages,
            int maxBytes,
            long leaseMillis,
            String attemptId) {
        super(call.holder(), line, terms);
        this.call = call;
        this.maxMessages = maxMessages;
        this.maxBytes = maxBytes;
        this.leaseMillis = leaseMillis;
        this.attemptId = attemptId;
    }

    void withdraw() {
        if (timer != null) {
            timer.cancel();
        }
        holder.pulls.remove(this);
        line.pulls.remove(this);
        line.leave(this);
    }
}

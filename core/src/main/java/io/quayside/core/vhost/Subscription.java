package io.quayside.core.vhost;

import io.quayside.core.request.Request;
import org.jspecify.annotations.Nullable;

/** A consumer that messages are pushed to. */
final class Subscription extends Taker {
    final Request.Consume request;

    /** How many deliveries it may get in all. */
    long credit;

    long delivered;
    int leases;

    /** The request to answer once the credit is used up or the queue is dry. */
    @Nullable
    Call<Request.Done> drain;

    Subscription(Holder holder, Line line, Request.Consume request) {
        super(holder, line, request.autoSettle() ? Terms.SETTLED : Terms.UNTIL_SESSION_ENDS);
        this.request = request;
        this.credit = request.credit();
    }

    boolean hasRoom() {
        boolean belowOwn = request.prefetch() == 0 || leases < request.prefetch();
        boolean belowShared = holder.sharedPrefetch == 0 || holder.subscriptionLeases < holder.sharedPrefetch;
        return delivered < credit && (terms == Terms.SETTLED || (belowOwn && belowShared));
    }

    void finishDrain() {
        if (drain != null) {
            credit = delivered;
            drain.answer(Request.Done.DONE, 0);
            drain = null;
            line.impatient.remove(this);
        }
    }
}

package io.quayside.core.vhost;

import io.quayside.core.request.ConsumerTerms;
import io.quayside.core.request.Request;
import io.quayside.core.request.Subscriber;
import org.jspecify.annotations.Nullable;

/** A consumer that messages are pushed to. */
final class Subscription extends Taker {
    final String tag;
    final ConsumerTerms consumer;
    final Subscriber subscriber;

    /** How many deliveries it may get in all. */
    long credit;

    long delivered;
    int leases;

    /** The request to answer once the credit is used up or the queue is dry. */
    @Nullable
    Call<Request.Done> drain;

    Subscription(Holder holder, Line line, Request.Consume request) {
        super(holder, line, request.terms().autoSettle() ? Terms.SETTLED : Terms.UNTIL_SESSION_ENDS);
        this.tag = request.tag();
        this.consumer = request.terms();
        this.subscriber = request.subscriber();
        this.credit = consumer.credit();
    }

    @Override
    long priority() {
        return consumer.priority();
    }

    @Override
    long timeoutMillis() {
        return Math.min(super.timeoutMillis(), consumer.timeoutMillis());
    }

    boolean hasRoom() {
        boolean belowOwn = consumer.prefetch() == 0 || leases < consumer.prefetch();
        boolean belowShared = holder.sharedPrefetch == 0 || holder.subscriptionLeases < holder.sharedPrefetch;
        return delivered < credit && belowOwn && belowShared;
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

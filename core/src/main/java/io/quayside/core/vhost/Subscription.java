package io.quayside.core.vhost;

import io.quayside.core.queue.Cursor;
import io.quayside.core.request.ConsumerTerms;
import io.quayside.core.request.Request;
import io.quayside.core.request.Subscriber;
import org.jspecify.annotations.Nullable;

/** A consumer that messages are pushed to. */
final class Subscription extends Taker {
    final String tag;
    final ConsumerTerms consumer;
    final Subscriber subscriber;

    /** As in RabbitMQ, a quorum queue has no exclusive consumers, and takes them as ordinary ones. */
    final boolean exclusive;

    /** How many deliveries it may get in all. */
    long credit;

    long delivered;
    int leases;

    /** Stands for it in the entries that it has declined, which may outlast it. */
    final Object identity = new Object();

    /** Null while it takes whatever is next. */
    @Nullable
    Cursor cursor;

    /** The request to answer once the credit is used up or the queue is dry. */
    @Nullable
    Call<Request.Done> drain;

    Subscription(Holder holder, Line line, Request.Consume request) {
        super(holder, line, request.terms().autoSettle() ? Terms.SETTLED : Terms.UNTIL_SESSION_ENDS);
        this.tag = request.tag();
        this.consumer = request.terms();
        this.subscriber = request.subscriber();
        this.exclusive = consumer.exclusive() && !line.queue.definition().isQuorum();
        this.credit = consumer.credit();
    }

    @Override
    @Nullable
    Cursor cursor() {
        return cursor;
    }

    @Override
    long priority() {
        return consumer.priority();
    }

    @Override
    long timeoutMillis() {
        return Math.min(super.timeoutMillis(), consumer.timeoutMillis());
    }

    /** How many more deliveries it can take now. */
    long room() {
        long own = consumer.prefetch() == 0 ? Long.MAX_VALUE : consumer.prefetch() - leases;
        // A worker may well wait for a direct reply before it acknowledges what it holds.
        boolean shares = holder.sharedPrefetch > 0 && !line.queue.definition().takesReplies();
        long shared = shares ? holder.sharedPrefetch - holder.subscriptionLeases : Long.MAX_VALUE;
        return Math.max(0, Math.min(credit - delivered, Math.min(own, shared)));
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

package io.quayside.core.session;

import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.DeliveryListener;
import io.quayside.core.api.Request;
import io.quayside.core.queue.QueueCursor;
import io.quayside.core.session.QueueConsumer.LeaseType;
import org.jspecify.annotations.Nullable;

/** A consumer that messages are pushed to. */
public final class PushConsumer extends QueueConsumer {
    public final String tag;
    public final ConsumerOptions options;
    public final DeliveryListener listener;

    /** As in RabbitMQ, a quorum queue or a stream has no exclusive consumers, and takes them as ordinary ones. */
    public final boolean exclusive;

    /** How many deliveries the consumer may get in total. */
    public long credit;

    public long delivered;
    public int leases;

    /**
     * Represents the consumer in the entries that it has declined. Those may outlast it, and must not keep it in
     * memory.
     */
    public final Object identity = new Object();

    /** Null unless the consumer skips messages, for a selector, a sticky group or a message that it has declined. */
    @Nullable
    public QueueCursor cursor;

    /** Null unless the queue is a stream. */
    @Nullable
    public StreamProgress streamProgress;

    /** The request to answer once the credit is used up or the queue has nothing to deliver. */
    @Nullable
    public Call<Request.Done> drain;

    /** What the listener was last told about being the single active consumer, or null. */
    private @Nullable Boolean reportedActive;

    public PushConsumer(SessionState session, QueueConsumers consumers, Request.Consume request) {
        super(session, consumers, request.options().autoSettle() ? LeaseType.SETTLED : LeaseType.UNTIL_SESSION_ENDS);
        this.tag = request.tag();
        this.options = request.options();
        this.listener = request.listener();
        this.exclusive = options.exclusive() && !queue.definition().isQuorum() && !queue.isStream();
        this.credit = options.credit();
    }

    @Override
    @Nullable
    public QueueCursor cursor() {
        return cursor;
    }

    @Override
    long priority() {
        return options.priority();
    }

    @Override
    public long timeoutMillis() {
        return Math.min(super.timeoutMillis(), options.timeoutMillis());
    }

    /** How many more deliveries the consumer can take now. */
    public long capacity() {
        long own = options.prefetch() == 0 ? Long.MAX_VALUE : options.prefetch() - leases;
        // Direct replies ignore the shared prefetch, because a worker may wait for a reply before it acknowledges its
        // jobs.
        boolean shares = session.sharedPrefetch > 0 && !queue.definition().isDirectReplyQueue();
        long shared = shares ? session.sharedPrefetch - session.pushLeaseCount : Long.MAX_VALUE;
        return Math.max(0, Math.min(credit - delivered, Math.min(own, shared)));
    }

    void reportActivity(boolean isActive) {
        if (reportedActive == null || reportedActive != isActive) {
            reportedActive = isActive;
            session.replies.add(0, 0, () -> listener.activityChanged(isActive));
        }
    }

    public void finishDrain() {
        if (drain != null) {
            credit = delivered;
            drain.answer(Request.Done.DONE, 0);
            drain = null;
            consumers.answerWhenEmpty.remove(this);
        }
    }
}

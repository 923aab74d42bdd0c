package io.quayside.core.vhost;

import io.quayside.core.queue.Cursor;
import io.quayside.core.queue.Entry;
import org.jspecify.annotations.Nullable;

/** Someone who stands in a queue's line for messages, from whichever door. */
abstract sealed class Taker permits Subscription, Pull {
    final Holder holder;
    final Line line;
    final Terms terms;

    /** Its place among those of its priority who are waiting, or 0 if it is not waiting. */
    long ticket;

    /** The id of the last message that came before it did. */
    long lastMessageBefore;

    /** What kind of lease a delivery takes. */
    enum Terms {
        /** None: the message is settled as it goes out. */
        SETTLED,
        UNTIL_SESSION_ENDS,
        UNTIL_DEADLINE
    }

    Taker(Holder holder, Line line, Terms terms) {
        this.holder = holder;
        this.line = line;
        this.terms = terms;
    }

    /** As in SQS, one receive takes as much of a group as it can. A consumer takes its groups in turn. */
    @Nullable
    Entry next() {
        Cursor cursor = cursor();
        return cursor == null ? line.queue.nextFor(this, this instanceof Pull) : cursor.next(this);
    }

    @Nullable
    Cursor cursor() {
        return null;
    }

    long priority() {
        return 0;
    }

    /** How long it may hold a lease that has no deadline of its own. */
    long timeoutMillis() {
        return line.queue.rules().consumerTimeoutMillis();
    }
}

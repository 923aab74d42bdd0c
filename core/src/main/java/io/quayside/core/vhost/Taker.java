package io.quayside.core.vhost;

/** Someone who stands in a queue's line for messages, from whichever door. */
abstract sealed class Taker permits Subscription, Pull {
    final Holder holder;
    final Line line;
    final Terms terms;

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
}

package io.quayside.core.vhost;

import io.quayside.core.request.Receipt;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The writer's side of a session. */
final class Holder {
    final Mailbox mailbox;
    final Session.AfterRefusal afterRefusal;
    final Outbox outbox;
    final Map<String, Subscription> subscriptions = new LinkedHashMap<>();
    final Set<Pull> pulls = new LinkedHashSet<>();

    /** The leases that end with the session, and who took each. */
    final Map<Receipt, Taker> leases = new LinkedHashMap<>();

    /** The most leases for all its subscriptions together, or 0. */
    int sharedPrefetch;

    int subscriptionLeases;
    boolean closed;

    Holder(Mailbox mailbox, Session.AfterRefusal afterRefusal) {
        this.mailbox = mailbox;
        this.afterRefusal = afterRefusal;
        this.outbox = new Outbox(mailbox);
    }

    void hold(Receipt receipt, Taker taker) {
        leases.put(receipt, taker);
        count(taker, 1);
    }

    /** Returns who took the lease, or null if the session does not hold it. */
    @Nullable
    Taker letGo(Receipt receipt) {
        Taker taker = leases.remove(receipt);
        count(taker, -1);
        return taker;
    }

    private void count(@Nullable Taker taker, int change) {
        if (taker instanceof Subscription subscription) {
            subscription.leases += change;
            subscriptionLeases += change;
        }
    }
}

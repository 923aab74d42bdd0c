package io.quayside.core.vhost;

import io.quayside.core.request.Receipt;
import io.quayside.core.time.Timers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The writer's side of a session. */
final class Holder {
    final Mailbox mailbox;
    final Session.AfterRefusal afterRefusal;
    final LongConsumer onOverdue;
    final Outbox outbox;

    /** While they share a prefetch, the one that has waited longest comes first. */
    final Map<String, Subscription> subscriptions = new LinkedHashMap<>();

    final Set<Pull> pulls = new LinkedHashSet<>();

    /** The leases that end with the session. */
    final Map<Receipt, Lease> leases = new LinkedHashMap<>();

    /** The messages of its open transaction. */
    List<Transactions.Staged> staged = new ArrayList<>();

    /** The most leases for all its subscriptions together, or 0. */
    int sharedPrefetch;

    int subscriptionLeases;
    boolean closed;

    Holder(Mailbox mailbox, Session.AfterRefusal afterRefusal, LongConsumer onOverdue) {
        this.onOverdue = onOverdue;
        this.mailbox = mailbox;
        this.afterRefusal = afterRefusal;
        this.outbox = new Outbox(mailbox);
    }

    void served(Subscription subscription) {
        if (sharedPrefetch > 0) {
            subscriptions.remove(subscription.tag);
            subscriptions.put(subscription.tag, subscription);
        }
    }

    void hold(Receipt receipt, Taker taker, Timers timers) {
        Lease lease = new Lease(taker, timers.now());
        lease.watch(timers);
        leases.put(receipt, lease);
        count(taker, 1);
    }

    /** Returns who took the lease, or null if the session does not hold it. */
    @Nullable
    Taker letGo(Receipt receipt) {
        Lease lease = leases.remove(receipt);
        if (lease == null) {
            return null;
        }
        lease.stopWatching();
        count(lease.taker, -1);
        return lease.taker;
    }

    private void count(Taker taker, int change) {
        if (taker instanceof Subscription subscription) {
            subscription.leases += change;
            subscriptionLeases += change;
        }
    }
}

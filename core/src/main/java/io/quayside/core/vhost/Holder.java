package io.quayside.core.vhost;

import io.quayside.core.report.ChannelMode;
import io.quayside.core.report.Tally;
import io.quayside.core.request.Receipt;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.Resource;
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
    final long id;
    final Mailbox mailbox;
    final Session.AfterRefusal afterRefusal;
    final LongConsumer onOverdue;
    final Outbox outbox;

    /** While they share a prefetch, the one that has waited longest comes first. */
    final Map<String, Subscription> subscriptions = new LinkedHashMap<>();

    final Set<Pull> pulls = new LinkedHashSet<>();

    /** The leases that end with the session. */
    final Map<Receipt, Lease> leases = new LinkedHashMap<>();

    /** The queues and exchanges that end with the session. */
    final List<Resource> temporaries = new ArrayList<>();

    /** The messages of its open transaction. */
    List<Transactions.Staged> staged = new ArrayList<>();

    /** The most leases for all its subscriptions together, or 0. */
    int sharedPrefetch;

    /** Both are null unless it is a channel. */
    @Nullable
    ChannelMode mode;

    @Nullable
    Tally tally;

    int subscriptionLeases;
    boolean spoiled;
    boolean closed;

    Holder(long id, Mailbox mailbox, Session.AfterRefusal afterRefusal, LongConsumer onOverdue) {
        this.id = id;
        this.onOverdue = onOverdue;
        this.mailbox = mailbox;
        this.afterRefusal = afterRefusal;
        this.outbox = new Outbox(mailbox);
    }

    void describe(ChannelMode newMode) {
        mode = newMode;
        tally = tally == null ? new Tally() : tally;
    }

    int channelNumber() {
        return mode == null ? 0 : mode.number();
    }

    void served(Subscription subscription) {
        if (sharedPrefetch > 0) {
            subscriptions.remove(subscription.tag);
            subscriptions.put(subscription.tag, subscription);
        }
    }

    void hold(Receipt receipt, Lease lease, Timers timers) {
        leases.put(receipt, lease);
        lease.watch(this, timers);
        lease.count(1);
    }

    /** Null if the session does not hold it. */
    @Nullable
    Lease letGo(Receipt receipt) {
        Lease lease = leases.remove(receipt);
        if (lease != null) {
            lease.stopWatching();
            lease.count(-1);
        }
        return lease;
    }
}

package io.quayside.core.session;

import io.quayside.core.api.Receipt;
import io.quayside.core.api.Session;
import io.quayside.core.report.ChannelMode;
import io.quayside.core.report.EventCounter;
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
public final class SessionState {
    public final long id;
    public final ConnectionState connection;
    public final Session.AfterRefusal afterRefusal;
    final LongConsumer onOverdue;
    public final ReplyQueue replies;

    /** By tag. While they share a prefetch, the consumer that has waited longest comes first. */
    public final Map<String, PushConsumer> pushConsumers = new LinkedHashMap<>(2);

    public final Set<PendingReceive> receives = new LinkedHashSet<>();

    /** The leases that end with the session. */
    public final Map<Receipt, Lease> leases = new LinkedHashMap<>();

    /** The queues and exchanges that end with the session. */
    public final List<Resource> temporaries = new ArrayList<>();

    /** The most leases for all the session's push consumers together, or 0 for no limit. */
    public int sharedPrefetch;

    /** This and {@link #counter} are null unless the session is a channel. */
    @Nullable
    public ChannelMode mode;

    @Nullable
    public EventCounter counter;

    int pushLeaseCount;
    public boolean hasPublished;
    public boolean transactionAborted;
    public boolean closed;

    public SessionState(
            long id, ConnectionState connection, Session.AfterRefusal afterRefusal, LongConsumer onOverdue) {
        this.id = id;
        this.onOverdue = onOverdue;
        this.connection = connection;
        this.afterRefusal = afterRefusal;
        this.replies = new ReplyQueue(connection);
    }

    public void setChannelMode(ChannelMode newMode) {
        mode = newMode;
        counter = counter == null ? new EventCounter() : counter;
    }

    /** Makes the session known to its connection, which then closes it when it ends, and lists it in reports. */
    public void register() {
        connection.sessions.put(id, this);
    }

    public int channelNumber() {
        return mode == null ? 0 : mode.number();
    }

    public void moveToBack(PushConsumer consumer) {
        if (sharedPrefetch > 0) {
            pushConsumers.remove(consumer.tag);
            pushConsumers.put(consumer.tag, consumer);
        }
    }

    public void addLease(Receipt receipt, Lease lease, Timers timers) {
        leases.put(receipt, lease);
        lease.watch(this, timers);
        lease.count(1);
    }

    /** Null if the session does not hold the lease. */
    @Nullable
    public Lease removeLease(Receipt receipt) {
        Lease lease = leases.remove(receipt);
        if (lease != null) {
            lease.stopWatching();
            lease.count(-1);
        }
        return lease;
    }
}

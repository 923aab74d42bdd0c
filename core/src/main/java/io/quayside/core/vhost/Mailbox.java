package io.quayside.core.vhost;

import io.quayside.core.access.Principal;
import io.quayside.core.queue.Queue;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The writer's side of a client. */
final class Mailbox {
    final Client client;
    final Principal principal;
    final Courier courier;

    /** Deliveries that the connection has not written yet. */
    final Window unwritten;

    /** For results that belong to no session. */
    final Outbox outbox = new Outbox(this);

    final Set<Holder> sessions = new LinkedHashSet<>();
    final Set<Queue> exclusiveQueues = new LinkedHashSet<>();

    /** Those who left their lines because the window was full. */
    final Set<Taker> stalled = new LinkedHashSet<>();

    /** What its open transactions hold. */
    long stagedBytes;

    private List<Runnable> ready = new ArrayList<>();
    private long readyBytes;

    Mailbox(Client client, Principal principal, Courier courier, Window unwritten) {
        this.client = client;
        this.principal = principal;
        this.courier = courier;
        this.unwritten = unwritten;
    }

    void add(Runnable result, long deliveredBytes) {
        if (ready.isEmpty()) {
            courier.collect(this);
        }
        ready.add(result);
        readyBytes += deliveredBytes;
    }

    void handOver() {
        client.receive(ready, readyBytes);
        ready = new ArrayList<>();
        readyBytes = 0;
    }
}

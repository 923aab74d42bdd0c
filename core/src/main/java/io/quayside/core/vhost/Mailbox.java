package io.quayside.core.vhost;

import io.quayside.core.access.Principal;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.Visitor;
import io.quayside.core.request.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The writer's side of a client. */
final class Mailbox {
    final Client client;
    final Principal principal;

    /** Null for the server's own. */
    final @Nullable Visitor visitor;

    final Courier courier;

    /** Deliveries that the connection has not written yet. */
    final Window unwritten;

    /** For results that belong to no session. */
    final Outbox outbox = new Outbox(this);

    final Map<Long, Holder> sessions = new LinkedHashMap<>();
    final Set<Queue> exclusiveQueues = new LinkedHashSet<>();

    /** Those who left their lines because the window was full. */
    final Set<Taker> stalled = new LinkedHashSet<>();

    Request.@Nullable Identify identity;

    /** Whether its client has connected again. What still comes from the old connection is stale, and is ignored. */
    boolean isReplaced;

    /** See {@link Client#setFailing}. The client's thread sets it. */
    volatile boolean isFailing;

    /** What its open transactions hold. */
    long stagedBytes;

    private final MemoryAccount deliveries;
    private List<Runnable> ready = new ArrayList<>();
    private long readyBytes;

    Mailbox(Client client, Principal principal, @Nullable Visitor visitor, Courier courier, MemoryAccount deliveries) {
        this.visitor = visitor;
        this.client = client;
        this.principal = principal;
        this.courier = courier;
        this.deliveries = deliveries;
        this.unwritten = new Window(deliveries);
    }

    /** A small message always fits. A large one has to wait while slow clients hold the vhost's allowance. */
    boolean hasRoomFor(long messageBytes) {
        if (messageBytes <= Window.NARROW_BYTES) {
            return true;
        }
        return deliveries.hasRoomFor(isFailing ? messageBytes + deliveries.allowance() / 2 : messageBytes);
    }

    Protocol protocol() {
        if (visitor != null) {
            return visitor.protocol();
        }
        return principal == Principal.BRIDGE ? Protocol.BRIDGE : Protocol.MANAGEMENT;
    }

    /** Empty if it has none. */
    String clientId() {
        return identity == null ? "" : identity.clientId();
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

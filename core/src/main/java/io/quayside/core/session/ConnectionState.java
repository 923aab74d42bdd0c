package io.quayside.core.session;

import io.quayside.core.access.Principal;
import io.quayside.core.api.Request;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.audit.Actor;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.ConnectionInfo;
import io.quayside.core.report.Protocol;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The writer's side of a connection. */
public final class ConnectionState {
    /** The connection as the writer can call it. Its methods hand over to the connection's own thread. */
    public interface Client {
        void sendResults(List<Runnable> results, long deliveredBytes);

        /** Tells the client why, and closes the connection. */
        void stop(String reason);
    }

    public final Client client;
    public final Principal principal;

    /** Null for the server's own connections. */
    public final @Nullable ConnectionInfo info;

    /** To whom the audit trail attributes the connection's requests. */
    public Actor actor;

    final ReplyDispatcher dispatcher;

    /** Deliveries that the connection has not written yet. */
    public final FlowWindow unwritten;

    /** For results that belong to no session. */
    public final ReplyQueue replies = new ReplyQueue(this);

    public final Map<Long, SessionState> sessions = new LinkedHashMap<>(2);
    public final Set<Queue> exclusiveQueues = new LinkedHashSet<>();

    /** The consumers that stopped waiting for messages because {@link #unwritten} was full. */
    public final Set<QueueConsumer> blockedConsumers = new LinkedHashSet<>();

    Request.@Nullable SetClientId identity;

    /**
     * True once the client has connected again. Requests that still come from this connection are stale, and are
     * ignored.
     */
    public boolean isReplaced;

    /** See {@link VhostConnection#setFailing}. The client's thread sets it. */
    public volatile boolean isFailing;

    /** The bytes of the messages in the connection's open transactions. */
    public long stagedBytes;

    private final MemoryAccount deliveries;
    private List<Runnable> ready = new ArrayList<>();
    private long readyBytes;

    public ConnectionState(
            Client client,
            Principal principal,
            @Nullable ConnectionInfo info,
            ReplyDispatcher dispatcher,
            MemoryAccount deliveries,
            boolean isReplicated) {
        this.info = info;
        this.client = client;
        this.principal = principal;
        this.dispatcher = dispatcher;
        this.deliveries = deliveries;
        this.unwritten = new FlowWindow(deliveries, isReplicated);
        this.actor = principal == Principal.SERVER
                ? Actor.SERVER
                : new Actor(
                        principal.user(),
                        info == null ? "" : info.peer().host(),
                        protocol().label());
    }

    /** A small message always fits. A large message has to wait while slow clients hold the vhost's allowance. */
    public boolean hasRoomFor(long messageBytes) {
        if (messageBytes <= FlowWindow.NARROW_BYTES) {
            return true;
        }
        return deliveries.hasRoomFor(isFailing ? messageBytes + deliveries.allowance() / 2 : messageBytes);
    }

    public Protocol protocol() {
        if (info != null) {
            return info.protocol();
        }
        return principal == Principal.BRIDGE ? Protocol.BRIDGE : Protocol.MANAGEMENT;
    }

    /** Empty if the connection has no client id. */
    public String clientId() {
        return identity == null ? "" : identity.clientId();
    }

    public void addResult(Runnable result, long deliveredBytes) {
        if (ready.isEmpty()) {
            dispatcher.addConnectionWithResults(this);
        }
        ready.add(result);
        readyBytes += deliveredBytes;
    }

    void flushResults() {
        client.sendResults(ready, readyBytes);
        ready = new ArrayList<>();
        readyBytes = 0;
    }
}

package io.quayside.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.audit.FloodLimiter;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.tenant.Headroom;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Limits a server's connections by the memory and the sockets that they take. Unauthenticated connections have a budget
 * of their own, so they take no room from authenticated ones. Thread-safe.
 */
public final class ConnectionLimiter {
    /**
     * A connection counts as leaking once its channels, consumers, sessions and links take this fraction of the limit.
     */
    private static final int LEAK_DIVISOR = 64;

    private static final String CLOSING = "the connection is closing";
    private static final String CONNECTION_MEMORY = "memory for connections";
    private static final String SHORT_OF_MEMORY =
            "connections, channels and consumers fill their share of the server's heap";

    private static final Logger LOG = LoggerFactory.getLogger(ConnectionLimiter.class);
    private static final int LOG_LINES_PER_HOST = 60;
    private static final int LOG_LINES_IN_ALL = 200;

    final FloodLimiter logLines = new FloodLimiter(
            LOG_LINES_PER_HOST,
            LOG_LINES_IN_ALL,
            InstantSource.system(),
            (host, count) ->
                    LOG.info("{} more connections from {} were closed, too many to log each one", count, host));

    private final MemoryAccount loginMemory;
    private final MemoryAccount connectionMemory;
    private final StalledConnections stalled;
    private final long maxUnauthenticated;
    private final long maxAuthenticated;

    /** Ordered from oldest to newest. */
    private final Map<ConnectionPermit, Charge> unauthenticated = new LinkedHashMap<>();

    private final Map<ConnectionPermit, Charge> authenticated = new HashMap<>();

    /** Only of the users and vhosts that have a connection. */
    private final Map<TenantShare.Tenant, TenantShare> shares = new HashMap<>();

    private static final class Charge {
        long ownBytes;

        /** The cost of the connection's channels, consumers, sessions and links. */
        long partBytes;

        /** Once the connection has logged in, its user's share and then its vhost's, if it has a vhost. */
        List<TenantShare> payers = List.of();
    }

    public ConnectionLimiter(MemoryTree memory, long sockets) {
        this.loginMemory = memory.open(Budget.LOGINS);
        this.connectionMemory = memory.open(Budget.CONNECTIONS);
        this.stalled = new StalledConnections(memory.open(Budget.SOCKET_BUFFERS));
        this.maxUnauthenticated = sockets / 8;
        this.maxAuthenticated = sockets - maxUnauthenticated;
    }

    /** Gives each connection its {@link ConnectionPermit}, and then hands it to {@code protocol}. */
    public ChannelHandler limiting(ChannelHandler protocol) {
        return new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel channel) {
                BufferMeter meter = new BufferMeter(channel, stalled);
                ConnectionPermit permit = new ConnectionPermit(channel, ConnectionLimiter.this, meter);
                add(permit);
                channel.closeFuture().addListener(closed -> remove(permit));
                // A client that another node forwards arrives over TLS.
                if (ClientOrigin.isForwarded(channel)) {
                    charge(permit, MemoryCost.TLS);
                }
                channel.pipeline().addLast(meter, protocol);
            }
        };
    }

    public synchronized int openSockets() {
        return authenticated.size() + unauthenticated.size();
    }

    /** With this many connections logged in, the next is refused. */
    public long maxSockets() {
        return maxAuthenticated;
    }

    /** False if even a user who has no connection yet would be refused. */
    public synchronized boolean hasRoom() {
        return authenticated.size() < maxAuthenticated && hasMemoryForNewTenant(MemoryCost.CONNECTION.bytes);
    }

    /** The traffic of the authenticated connections, by their names. */
    public Map<String, SocketTraffic> traffic(long now) {
        List<ConnectionPermit> permits;
        synchronized (this) {
            permits = List.copyOf(authenticated.keySet());
        }
        Map<String, SocketTraffic> byName = new HashMap<>();
        permits.forEach(permit -> permit.addTrafficTo(byName, now));
        return byName;
    }

    private synchronized void add(ConnectionPermit permit) {
        unauthenticated.put(permit, new Charge());
        charge(permit, MemoryCost.CONNECTION);
    }

    synchronized void charge(ConnectionPermit permit, MemoryCost cost) {
        Charge charge = unauthenticated.get(permit);
        if (charge != null) {
            charge.ownBytes += cost.bytes;
            loginMemory.add(cost.bytes);
        }
        while (unauthenticated.size() > maxUnauthenticated || loginMemory.isOverAllowance()) {
            ConnectionPermit oldest = unauthenticated.keySet().iterator().next();
            remove(oldest);
            oldest.evictSoon("too many connections have not logged in, and this was the oldest");
        }
    }

    /**
     * Leaves {@link Headroom} for other users and vhosts.
     *
     * @param vhost null for a connection that belongs to no vhost
     */
    synchronized Optional<String> admit(ConnectionPermit permit, String user, @Nullable String vhost) {
        Charge charge = unauthenticated.get(permit);
        if (charge == null) {
            return Optional.of(CLOSING);
        } else if (authenticated.size() >= maxAuthenticated) {
            return connectionLimit(maxAuthenticated, "the server may open no more files");
        } else if (!hasMemoryForNewTenant(charge.ownBytes)) {
            return connectionLimit(authenticated.size(), SHORT_OF_MEMORY);
        }
        TenantShare ofUser = shareOf(TenantLimit.Scope.USER, user);
        List<TenantShare> payers =
                vhost == null ? List.of(ofUser) : List.of(ofUser, shareOf(TenantLimit.Scope.VHOST, vhost));
        for (TenantShare share : payers) {
            if (!share.mayTakeSocket(authenticated.size(), maxAuthenticated)) {
                return connectionLimit(share.sockets, share.hasUsedUp("open files"));
            } else if (!share.mayTakeConnection(connectionMemory, charge.ownBytes)) {
                return connectionLimit(share.sockets, share.hasUsedUp(CONNECTION_MEMORY));
            }
        }
        remove(permit);
        authenticated.put(permit, charge);
        charge.payers = payers;
        for (TenantShare share : payers) {
            share.sockets++;
            shares.put(share.tenant, share);
        }
        addMemory(charge, charge.ownBytes);
        return Optional.empty();
    }

    private static Optional<String> connectionLimit(long count, String why) {
        return Optional.of("connection limit (" + count + ") is reached: " + why);
    }

    private boolean hasMemoryForNewTenant(long bytes) {
        return Headroom.allowsMemory(connectionMemory, 0, bytes, 1);
    }

    private TenantShare shareOf(TenantLimit.Scope scope, String name) {
        TenantShare.Tenant tenant = new TenantShare.Tenant(scope, name);
        return shares.getOrDefault(tenant, new TenantShare(tenant));
    }

    /** Denies a leaking connection the last quarter of the limit, so that it cannot starve its own user's others. */
    synchronized Optional<String> acquire(ConnectionPermit permit, MemoryCost cost, int count) {
        Charge charge = authenticated.get(permit);
        if (charge == null) {
            return Optional.of(CLOSING);
        }
        long bytes = cost.bytes * count;
        long limit = connectionMemory.limit();
        if (charge.partBytes >= limit / LEAK_DIVISOR && connectionMemory.bytes() + bytes > limit / 4 * 3) {
            return noRoomFor(cost, SHORT_OF_MEMORY);
        }
        for (TenantShare share : charge.payers) {
            if (!share.mayTakePart(connectionMemory, bytes)) {
                return noRoomFor(cost, share.hasUsedUp(CONNECTION_MEMORY));
            }
        }
        charge.partBytes += bytes;
        addMemory(charge, bytes);
        return Optional.empty();
    }

    private static Optional<String> noRoomFor(MemoryCost cost, String why) {
        return Optional.of("there is no room for another " + cost.noun() + ": " + why);
    }

    synchronized void release(ConnectionPermit permit, long bytes) {
        Charge charge = authenticated.get(permit);
        if (charge != null) {
            charge.partBytes -= bytes;
            addMemory(charge, -bytes);
        }
    }

    private void addMemory(Charge charge, long bytes) {
        connectionMemory.add(bytes);
        charge.payers.forEach(share -> share.bytes += bytes);
        if (charge.payers.size() > 1) {
            charge.payers.get(1).noteUser(charge.payers.get(0));
        }
    }

    private synchronized void remove(ConnectionPermit permit) {
        Charge login = unauthenticated.remove(permit);
        if (login != null) {
            loginMemory.add(-login.ownBytes);
        }
        Charge charge = authenticated.remove(permit);
        if (charge != null) {
            addMemory(charge, -charge.ownBytes - charge.partBytes);
            for (TenantShare share : charge.payers) {
                if (--share.sockets == 0) {
                    shares.remove(share.tenant);
                }
            }
        }
    }
}

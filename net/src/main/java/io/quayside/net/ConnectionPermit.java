package io.quayside.net;

import io.netty.channel.Channel;
import io.netty.util.AttributeKey;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One connection's account with the {@link ConnectionLimiter}. Use it only on the connection's event loop. */
public final class ConnectionPermit {
    private static final AttributeKey<ConnectionPermit> KEY = AttributeKey.valueOf(ConnectionPermit.class, "permit");

    private final Channel channel;
    private final ConnectionLimiter limiter;
    private final BufferMeter meter;

    private boolean admitted;

    /**
     * The event that lets a protocol tell its client why it is being closed. The socket closes right after the event.
     */
    public record Eviction(String reason) {}

    ConnectionPermit(Channel channel, ConnectionLimiter limiter, BufferMeter meter) {
        this.channel = channel;
        this.limiter = limiter;
        this.meter = meter;
        channel.attr(KEY).set(this);
    }

    public static ConnectionPermit of(Channel channel) {
        return find(channel).orElseThrow();
    }

    static Optional<ConnectionPermit> find(Channel channel) {
        return Optional.ofNullable(channel.attr(KEY).get());
    }

    /** Charges memory that the connection takes before its client has logged in. */
    public void charge(MemoryCost cost) {
        limiter.charge(this, cost);
    }

    /**
     * Call this once the client has logged in. Returns an error message if the server has no room for the connection.
     *
     * @param vhost null for a connection that belongs to no vhost
     */
    public Optional<String> admit(String user, @Nullable String vhost) {
        Optional<String> objection = admitted ? Optional.empty() : limiter.admit(this, user, vhost);
        admitted = objection.isEmpty();
        return objection;
    }

    /** Charges {@code count} channels, consumers or the like. Returns an error message if there is no room for them. */
    public Optional<String> acquire(MemoryCost part, int count) {
        return limiter.acquire(this, part, count);
    }

    public void release(MemoryCost part, int count) {
        limiter.release(this, part.bytes * count);
    }

    /**
     * Reports that the protocol has consumed input, and how much it still buffers. Until then, every byte read counts.
     */
    public void setBufferedInput(long bytes) {
        meter.setBufferedInput(bytes);
    }

    /** Ask before logging why the connection is closed. False in a flood, whose lines could fill the disk. */
    public boolean mayLog() {
        return limiter.logLines.admits(
                channel.remoteAddress() instanceof InetSocketAddress peer ? peer.getHostString() : "");
    }

    /** Thread-safe. */
    void evictSoon(String reason) {
        channel.eventLoop().execute(() -> meter.evict(reason));
    }

    /** Thread-safe. Adds nothing if the connection has just closed. */
    void addTrafficTo(Map<String, SocketTraffic> byName, long now) {
        ClientOrigin.nameOf(channel).ifPresent(name -> byName.put(name, meter.traffic(now)));
    }
}

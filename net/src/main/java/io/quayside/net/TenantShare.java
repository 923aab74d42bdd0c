package io.quayside.net;

import io.quayside.core.access.TenantLimit;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.tenant.Headroom;
import org.jspecify.annotations.Nullable;

/** The sockets and the memory that the connections of one user, or of one vhost, hold. The limiter's lock guards it. */
final class TenantShare {
    private static final int SOCKET_RESERVE_DIVISOR = 16;

    /** Twice the reserve for parts, so that a user who leaks connections can still open channels on the earlier ones. */
    private static final int CONNECTION_RESERVE_DIVISOR = 8;

    private static final int PART_RESERVE_DIVISOR = 16;

    /** A vhost leaves less than a user does, so that a user who has taken all it can leaves room in its own vhost too. */
    private static final int VHOST_RESERVE_DIVISOR = 4;

    final Tenant tenant;
    int sockets;
    long bytes;

    /**
     * Of a vhost, the user who has been seen to hold the most. That user does not count against the vhost, or a fall in the
     * memory's allowance would let one user shut the others out of their common vhost.
     */
    private @Nullable TenantShare largestUser;

    record Tenant(TenantLimit.Scope scope, String name) {}

    TenantShare(Tenant tenant) {
        this.tenant = tenant;
    }

    void noteUser(TenantShare user) {
        if (largestUser == null || user.bytes > largestUser.bytes) {
            largestUser = user;
        }
    }

    private long countedBytes() {
        return largestUser == null ? bytes : Math.max(0, bytes - largestUser.bytes);
    }

    boolean mayTakeSocket(long open, long max) {
        int divisor = scaled(SOCKET_RESERVE_DIVISOR);
        return Headroom.allows(sockets, max - open - 1, (max + divisor - 1) / divisor);
    }

    boolean mayTakeConnection(MemoryAccount memory, long moreBytes) {
        return Headroom.allowsMemory(memory, countedBytes(), moreBytes, scaled(CONNECTION_RESERVE_DIVISOR));
    }

    /** For a channel, a consumer, a session or a link. */
    boolean mayTakePart(MemoryAccount memory, long moreBytes) {
        return Headroom.allowsMemory(memory, countedBytes(), moreBytes, scaled(PART_RESERVE_DIVISOR));
    }

    private int scaled(int divisor) {
        return tenant.scope() == TenantLimit.Scope.VHOST ? divisor * VHOST_RESERVE_DIVISOR : divisor;
    }

    String hasUsedUp(String resource) {
        return tenant.scope().label() + " '" + tenant.name() + "' has its share of the server's " + resource
                + ", and the rest is kept for others";
    }
}

package io.quayside.core.memory;

import org.jspecify.annotations.Nullable;

/** The memory of one {@link Budget} that one vhost, one bridge or the server itself holds. Thread-safe. */
public final class MemoryAccount implements AutoCloseable {
    private final BudgetNode budget;
    private final @Nullable String vhost;
    private volatile long bytes;
    private volatile long baseBytes;
    private boolean closed;

    MemoryAccount(BudgetNode budget, @Nullable String vhost) {
        this.budget = budget;
        this.vhost = vhost;
    }

    public long bytes() {
        return bytes;
    }

    /**
     * How much this account may hold in all, at this moment. It falls as other accounts take memory, even below the
     * balance.
     */
    public long allowance() {
        return budget.allowance(bytes, baseBytes);
    }

    /** The most that the allowance can be, even when no other account needs memory. */
    public long limit() {
        return budget.limitBytes();
    }

    /** What the account can add, whatever its allowance, for a holder that must not be shut out by larger holders. */
    public long emergencyBytes() {
        return Math.min(limit() - bytes, budget.emergencyBytes());
    }

    public boolean isOverAllowance() {
        return !budget.isWithinReservation() && bytes > allowance();
    }

    /**
     * A budget that is within its reservation grants one request of any size. Otherwise the largest messages could
     * neither arrive nor leave while long-lived things, such as queues and connections, hold the common pool.
     */
    public boolean hasRoomFor(long moreBytes) {
        return budget.isWithinReservation() || bytes + moreBytes <= allowance();
    }

    /** Adds the bytes only if there is room for them, and returns whether there was. */
    public synchronized boolean tryAdd(long moreBytes) {
        boolean hasRoom = moreBytes <= 0 || hasRoomFor(moreBytes);
        if (hasRoom) {
            add(moreBytes);
        }
        return hasRoom;
    }

    /** Counts memory that is already taken, whatever the allowance. A negative number gives memory back. */
    public synchronized void add(long moreBytes) {
        set(bytes + moreBytes);
    }

    public synchronized void set(long newBytes) {
        if (!closed) {
            long newBaseBytes = budget.baseOf(newBytes);
            long baseChange = newBaseBytes - baseBytes;
            budget.recordChange(baseChange, newBytes - bytes - baseChange, Long.signum(newBytes) - Long.signum(bytes));
            baseBytes = newBaseBytes;
            bytes = newBytes;
        }
    }

    /** Gives everything back. Later changes are ignored, so that holders may finish in any order. */
    @Override
    public synchronized void close() {
        set(0);
        closed = true;
        budget.remove(this);
    }

    synchronized void recountBase() {
        set(bytes);
    }

    @Nullable
    String vhost() {
        return vhost;
    }
}

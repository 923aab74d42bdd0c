package io.quayside.core.memory;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One budget of a running server, and the rules that divide it among its accounts. The first bytes of each account, its
 * base, come from the budget's reservation while that lasts. Everything else is borrowed from the common pool.
 * Thread-safe.
 */
final class BudgetNode {
    /**
     * A reservation is divided among at most this many accounts. An even share would be too small among hundreds of
     * idle vhosts.
     */
    private static final int MAX_BASE_SHARES = 16;

    private final Budget budget;
    private final long reservedBytes;
    private final long limitBytes;
    private final CommonPool common;
    private final Set<MemoryAccount> accounts = new HashSet<>();
    private final AtomicLong bytesInBases = new AtomicLong();
    private final AtomicLong bytesAboveBases = new AtomicLong();
    private final AtomicInteger accountsInUse = new AtomicInteger();
    private volatile long maxBaseBytes;

    BudgetNode(Budget budget, MemoryPlan plan, CommonPool common) {
        this.budget = budget;
        this.reservedBytes = plan.reservedBytes(budget);
        this.limitBytes = plan.limitBytes(budget);
        this.common = common;
    }

    void add(MemoryAccount account) {
        // Recounts outside this object's lock, because an account takes its own lock before this one.
        register(account).forEach(MemoryAccount::recountBase);
    }

    /** Returns the accounts whose bases have just become smaller. */
    private synchronized List<MemoryAccount> register(MemoryAccount account) {
        accounts.add(account);
        resizeBases();
        return accounts.size() <= MAX_BASE_SHARES ? accounts() : List.of();
    }

    synchronized void remove(MemoryAccount account) {
        accounts.remove(account);
        resizeBases();
    }

    private void resizeBases() {
        maxBaseBytes = reservedBytes / Math.max(1, Math.min(MAX_BASE_SHARES, accounts.size()));
    }

    synchronized List<MemoryAccount> accounts() {
        return List.copyOf(accounts);
    }

    long limitBytes() {
        return limitBytes;
    }

    long usedBytes() {
        return bytesInBases.get() + bytesAboveBases.get();
    }

    /** Only a quarter of what is free, since the same bytes are all that other budgets have left. */
    long emergencyBytes() {
        return common.freeBytes() / 4;
    }

    boolean isWithinReservation() {
        return usedBytes() < reservedBytes;
    }

    /** How much of a balance is its base. */
    long baseOf(long bytes) {
        return Math.min(bytes, maxBaseBytes);
    }

    void recordChange(long baseChange, long aboveBaseChange, int accountsInUseChange) {
        long borrowedChange = aboveBaseChange;
        if (baseChange != 0) {
            long pastReservation = bytesInBases.addAndGet(baseChange) - reservedBytes;
            borrowedChange += Math.max(0, pastReservation) - Math.max(0, pastReservation - baseChange);
        }
        if (aboveBaseChange != 0) {
            bytesAboveBases.addAndGet(aboveBaseChange);
        }
        if (borrowedChange != 0) {
            common.lend(budget, borrowedChange);
        }
        if (accountsInUseChange != 0) {
            accountsInUse.addAndGet(accountsInUseChange);
        }
    }

    /** How much an account may hold in all, given its balance and the base of that balance. */
    long allowance(long bytes, long baseBytes) {
        // An account that has filled the limit must not shut out other accounts, so each may always have an even share.
        long leftByOthers = limitBytes - (usedBytes() - bytes);
        long evenPart = limitBytes / Math.max(1, accountsInUse.get() + (bytes > 0 ? 0 : 1));
        return Math.min(Math.max(leftByOthers, evenPart), availableBytes(bytes, baseBytes));
    }

    private long availableBytes(long bytes, long baseBytes) {
        long free = common.freeBytesFor(budget);
        long unusedReservation = Math.max(0, reservedBytes - bytesInBases.get());
        long room = unusedReservation > 0 ? unusedReservation + Math.max(0, free) : free;
        long base = Math.max(0, Math.min(maxBaseBytes, baseBytes + room));

        // An account may take seven eighths of what it could borrow, so that some is left for the next account.
        long borrowedForBase = Math.max(0, base - baseBytes - unusedReservation);
        long borrowable = bytes - baseBytes + free - borrowedForBase - common.bytesKeptForBases();
        return base + Math.max(0, borrowable) / 8 * 7;
    }
}

package io.quayside.core.memory;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** One budget of a running server: its accounts, their total, and the rule that divides it among them. Thread-safe. */
final class BudgetNode {
    private final Budget budget;
    private final long reservedBytes;
    private final long limitBytes;
    private final CommonPool common;
    private final Set<MemoryAccount> accounts = new HashSet<>();
    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicInteger accountsInUse = new AtomicInteger();
    private volatile long reservedBytesEach;

    BudgetNode(Budget budget, MemoryPlan plan, CommonPool common) {
        this.budget = budget;
        this.reservedBytes = plan.reservedBytes(budget);
        this.limitBytes = plan.limitBytes(budget);
        this.common = common;
    }

    synchronized void add(MemoryAccount account) {
        accounts.add(account);
        reservedBytesEach = reservedBytes / accounts.size();
    }

    synchronized void remove(MemoryAccount account) {
        accounts.remove(account);
        reservedBytesEach = reservedBytes / Math.max(1, accounts.size());
    }

    synchronized List<MemoryAccount> accounts() {
        return List.copyOf(accounts);
    }

    long limitBytes() {
        return limitBytes;
    }

    long usedBytes() {
        return usedBytes.get();
    }

    boolean isWithinReservation() {
        return usedBytes.get() < reservedBytes;
    }

    /**
     * Records that an account's balance has changed.
     *
     * @return how much of the new balance is borrowed from the common pool
     */
    long record(long oldBytes, long newBytes, long oldBorrowedBytes) {
        if (newBytes != oldBytes) {
            usedBytes.addAndGet(newBytes - oldBytes);
        }
        if ((newBytes > 0) != (oldBytes > 0)) {
            accountsInUse.addAndGet(newBytes > 0 ? 1 : -1);
        }
        long borrowedBytes = Math.max(0, newBytes - reservedBytesEach);
        if (borrowedBytes != oldBorrowedBytes) {
            common.lend(budget, borrowedBytes - oldBorrowedBytes);
        }
        return borrowedBytes;
    }

    /** How much an account with this balance may hold in all. */
    long allowance(long bytes, long borrowedBytes) {
        // An account that has filled the limit must not shut out the next one, so each may always have an even part.
        long leftByOthers = limitBytes - (usedBytes.get() - bytes);
        long evenPart = limitBytes / Math.max(1, accountsInUse.get() + (bytes > 0 ? 0 : 1));

        // Nor may it empty the common pool: an eighth of what it could borrow stays free for whoever comes next.
        long borrowable = Math.max(0, borrowedBytes + common.freeBytesFor(budget));
        return Math.min(Math.max(leftByOthers, evenPart), reservedBytesEach + borrowable / 8 * 7);
    }
}

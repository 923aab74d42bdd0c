package io.quayside.core.memory;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The owner of all of a server's memory. It divides into {@link Budget}s, and each of those into accounts. Thread-safe. */
public final class MemoryTree {
    private final MemoryPlan plan;
    private final CommonPool common;

    /** By the budget's ordinal. */
    private final List<BudgetNode> budgets;

    public MemoryTree(MemoryPlan plan) {
        this.plan = plan;
        this.common = new CommonPool(plan.commonBytes());
        this.budgets = Stream.of(Budget.values())
                .map(budget -> new BudgetNode(budget, plan, common))
                .toList();
    }

    public MemoryPlan plan() {
        return plan;
    }

    /** Opens an account that belongs to no vhost. */
    public MemoryAccount open(Budget budget) {
        return open(budget, null);
    }

    public MemoryAccount open(Budget budget, @Nullable String vhost) {
        BudgetNode node = budgets.get(budget.ordinal());
        MemoryAccount account = new MemoryAccount(node, vhost);
        node.add(account);
        return account;
    }

    public long usedBytes(Budget budget) {
        return budgets.get(budget.ordinal()).usedBytes();
    }

    /** What is left of the common pool, with the caches counted as free. */
    public long freeCommonBytes() {
        return Math.max(0, common.freeBytes());
    }

    /** What each vhost holds of all budgets together. */
    public SortedMap<String, Long> usedBytesByVhost() {
        SortedMap<String, Long> used = new TreeMap<>();
        for (BudgetNode budget : budgets) {
            for (MemoryAccount account : budget.accounts()) {
                String vhost = account.vhost();
                if (vhost != null) {
                    used.merge(vhost, account.bytes(), Long::sum);
                }
            }
        }
        return used;
    }
}

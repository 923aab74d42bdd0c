package io.quayside.core.memory;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One vhost's account in each {@link Budget} that is divided by vhost. */
public final class VhostMemory implements AutoCloseable {
    /** The memory of a vhost with no queues and no clients, as measured and rounded up. */
    public static final long EMPTY_VHOST_BYTES = 64 << 10;

    public final MemoryAccount publishes;
    public final MemoryAccount deliveries;
    public final MemoryAccount bridgeDeliveries;
    public final MemoryAccount transactions;
    public final MemoryAccount topology;
    public final MemoryAccount queueState;
    public final MemoryAccount leases;
    public final MemoryAccount producerHistories;
    public final MemoryAccount streamReads;
    public final MemoryAccount bodyCache;
    public final MemoryAccount transientCache;
    public final MemoryAccount pageCache;
    public final MemoryAccount entryCache;

    private final List<MemoryAccount> all = new ArrayList<>();

    public VhostMemory(MemoryTree tree, String vhost) {
        Function<Budget, MemoryAccount> open = budget -> {
            MemoryAccount account = tree.open(budget, vhost);
            all.add(account);
            return account;
        };
        publishes = open.apply(Budget.PUBLISHES);
        deliveries = open.apply(Budget.DELIVERIES);
        bridgeDeliveries = open.apply(Budget.BRIDGE_DELIVERIES);
        transactions = open.apply(Budget.TRANSACTIONS);
        topology = open.apply(Budget.TOPOLOGY);
        queueState = open.apply(Budget.QUEUE_STATE);
        leases = open.apply(Budget.LEASES);
        producerHistories = open.apply(Budget.PRODUCER_HISTORIES);
        streamReads = open.apply(Budget.STREAM_READS);
        bodyCache = open.apply(Budget.BODY_CACHE);
        transientCache = open.apply(Budget.TRANSIENT_CACHE);
        pageCache = open.apply(Budget.PAGE_CACHE);
        entryCache = open.apply(Budget.ENTRY_CACHE);
        open.apply(Budget.VHOSTS).set(EMPTY_VHOST_BYTES);
    }

    @Override
    public void close() {
        all.forEach(MemoryAccount::close);
    }
}

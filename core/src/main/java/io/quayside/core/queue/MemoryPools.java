package io.quayside.core.queue;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** One {@link MemoryBudget} for all of a server's vhosts: a busy one may use what the others leave. Thread-safe. */
public final class MemoryPools {
    final MemoryBudget budget;
    final AtomicInteger vhosts = new AtomicInteger();
    final AtomicLong cachedBodies = new AtomicLong();
    final AtomicLong transientBodies = new AtomicLong();
    final AtomicLong pages = new AtomicLong();
    final AtomicLong heldEntries = new AtomicLong();
    final AtomicLong leases = new AtomicLong();
    final AtomicLong transactions = new AtomicLong();
    final AtomicLong producerHistories = new AtomicLong();
    final AtomicLong topology = new AtomicLong();
    final AtomicLong total = new AtomicLong();

    public MemoryPools(MemoryBudget budget) {
        this.budget = budget;
    }

    public MemoryBudget budget() {
        return budget;
    }

    /** One vhost's part of one pool. For its writer only. */
    final class Share {
        private final AtomicLong pool;
        private final long limit;
        private long reported;

        Share(AtomicLong pool, long limit) {
            this.pool = pool;
            this.limit = limit;
        }

        void report(long bytes) {
            if (bytes != reported) {
                pool.addAndGet(bytes - reported);
                reported = bytes;
            }
        }

        /** What the others leave, or an even part if that is more. */
        long allowance() {
            return Math.max(limit - (pool.get() - reported), limit / vhosts.get());
        }
    }
}

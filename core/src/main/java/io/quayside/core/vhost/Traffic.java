package io.quayside.core.vhost;

import io.quayside.core.queue.MemoryBudget;
import java.util.concurrent.atomic.AtomicLong;

/** The bytes that all of a server's clients together have on their way, which any thread may change. */
public record Traffic(MemoryBudget budget, AtomicLong arriving, AtomicLong submitted, AtomicLong unwritten) {
    public Traffic(MemoryBudget budget) {
        this(budget, new AtomicLong(), new AtomicLong(), new AtomicLong());
    }

    /** Claims room for messages that are still arriving. */
    boolean tryReserve(long bytes) {
        if (arriving.addAndGet(bytes) + submitted.get() <= budget.largeMessageBytes()) {
            return true;
        }
        arriving.addAndGet(-bytes);
        return false;
    }

    /** Whether connections that are slow to read hold all that large deliveries may take. */
    boolean isBackedUp() {
        return unwritten.get() >= budget.largeMessageBytes();
    }
}

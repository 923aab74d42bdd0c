package io.quayside.core.vhost;

import io.quayside.core.queue.MemoryBudget;
import java.util.concurrent.atomic.AtomicLong;

/** Bounds the bytes in flight between one client and the writer, in one direction. For one thread. */
final class Window {
    private static final long WIDE_BYTES = 1 << 20;
    static final long NARROW_BYTES = 16 << 10;

    private final AtomicLong allClients;
    private final MemoryBudget budget;
    private long bytes;

    Window(AtomicLong allClients, MemoryBudget budget) {
        this.allClients = allClients;
        this.budget = budget;
    }

    void add(long more) {
        bytes += more;
        allClients.addAndGet(more);
    }

    void clear() {
        add(-bytes);
    }

    /** The window narrows while all clients together are over budget, but never shuts: no client can stop another. */
    boolean isFull() {
        return bytes >= WIDE_BYTES || (bytes >= NARROW_BYTES && allClients.get() >= budget.inFlightBytes());
    }
}

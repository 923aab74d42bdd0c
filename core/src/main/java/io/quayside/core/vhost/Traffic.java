package io.quayside.core.vhost;

import io.quayside.core.access.Principal;
import io.quayside.core.queue.MemoryBudget;
import java.util.concurrent.atomic.AtomicLong;

/** The bytes that all of a server's clients together have on their way. Thread-safe. */
public final class Traffic {
    private final AtomicLong arriving = new AtomicLong();
    private final Pool submitted;
    private final Pool unwritten;
    private final Pool heldByBridges;

    /**
     * @param narrowsAt from here on, each client's {@link Window} is narrow
     * @param limit from here on, large messages wait
     */
    record Pool(AtomicLong bytes, long narrowsAt, long limit) {
        Pool(long narrowsAt, long limit) {
            this(new AtomicLong(), narrowsAt, limit);
        }
    }

    public Traffic(MemoryBudget budget) {
        this.submitted = new Pool(budget.inFlightBytes(), budget.largeMessageBytes());
        this.unwritten = new Pool(budget.inFlightBytes(), budget.largeMessageBytes());
        this.heldByBridges = new Pool(budget.inFlightBytes() / 2, budget.inFlightBytes());
    }

    Pool submitted() {
        return submitted;
    }

    /** Bridges have a smaller pool of their own: they copy what they hold, and must not hold up other consumers. */
    Pool deliveriesTo(Principal principal) {
        return principal == Principal.BRIDGE ? heldByBridges : unwritten;
    }

    /** Claims room for messages that are still arriving. */
    boolean tryReserve(long bytes) {
        if (arriving.addAndGet(bytes) + submitted.bytes().get() <= submitted.limit()) {
            return true;
        }
        release(bytes);
        return false;
    }

    void release(long reservedBytes) {
        arriving.addAndGet(-reservedBytes);
    }
}

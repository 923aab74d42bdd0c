package io.quayside.bridge.pump;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The memory for the messages that all of a server's pumps hold. A busy pump may use what the others leave. Thread-safe. */
public final class PumpMemory {
    /** More would make no pump faster. */
    private static final long MAX_BYTES_A_PUMP = 16 << 20;

    private final long limit;
    private final AtomicLong used = new AtomicLong();
    private final AtomicInteger pumps = new AtomicInteger();

    /** A message that is being sent is in memory several times over, so the pumps get only a small part of the heap. */
    public PumpMemory(long heapBytes) {
        this.limit = heapBytes / 32;
    }

    void addPump() {
        pumps.incrementAndGet();
    }

    void removePump() {
        pumps.decrementAndGet();
    }

    void add(long bytes) {
        used.addAndGet(bytes);
    }

    /** Whether a pump that holds this much must take no more. One that holds nothing may always take a message. */
    boolean isFull(long heldBytes) {
        return heldBytes > Math.min(MAX_BYTES_A_PUMP, limit / 2) || isOverShare(heldBytes);
    }

    /** Whether memory is short, and a pump that holds this much has more than an even part of it. */
    boolean isOverShare(long heldBytes) {
        return used.get() > limit && heldBytes * pumps.get() > limit;
    }
}

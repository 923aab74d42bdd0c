package io.quayside.admin.http;

import java.util.concurrent.atomic.AtomicLong;

/** One request's share of the memory that all may hold in bodies and messages together. Thread-safe. */
public final class Room {
    /** So much is free to each, and so ordinary calls never lack room. */
    static final int FREE_BYTES = 128 << 10;

    private final AtomicLong takenByAll;
    private final long limit;
    private long held;

    Room(AtomicLong takenByAll, long limit) {
        this.takenByAll = takenByAll;
        this.limit = limit;
    }

    /** A request that is alone may pass the limit once, or the largest messages could never be shown. */
    public synchronized boolean tryTake(long bytes) {
        long more = charged(held + bytes) - charged(held);
        long before = takenByAll.getAndAdd(more);
        if (more > 0 && before > 0 && before + more > limit) {
            takenByAll.addAndGet(-more);
            return false;
        }
        held += bytes;
        return true;
    }

    synchronized void release() {
        takenByAll.addAndGet(-charged(held));
        held = 0;
    }

    public static Fault lacking() {
        return Fault.unavailable("other calls hold too much memory; try again");
    }

    private static long charged(long bytes) {
        return Math.max(0, bytes - FREE_BYTES);
    }
}

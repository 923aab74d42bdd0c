package io.quayside.core.time;

import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * The system's time, except that a jump is followed only once it has lasted five minutes. A clock that is wrong for a
 * moment therefore ends no lease and expires no message. Thread-safe.
 */
public final class SteadyClock implements InstantSource {
    private static final long ROUNDING_MILLIS = 1;
    private static final long JUMP_MILLIS = 1000;
    private static final long JUMP_CONFIRMATION_MILLIS = 5 * 60_000;

    private final InstantSource system;
    private final LongSupplier nanos;

    /** Added to the elapsed time to give this clock's time. */
    private volatile long offset;

    private volatile boolean jumpPending;
    private long jumpSeenAt;

    /** @param nanos counts elapsed time, and never jumps */
    public SteadyClock(InstantSource system, LongSupplier nanos) {
        this.system = system;
        this.nanos = nanos;
        this.offset = system.millis() - TimeUnit.NANOSECONDS.toMillis(nanos.getAsLong());
    }

    /** Takes no lock while the two clocks agree, since every thread of the server calls it. */
    @Override
    public long millis() {
        long stated = system.millis();
        long expected = TimeUnit.NANOSECONDS.toMillis(nanos.getAsLong()) + offset;
        return !jumpPending && Math.abs(stated - expected) <= ROUNDING_MILLIS ? stated : reconcile();
    }

    private synchronized long reconcile() {
        long elapsed = TimeUnit.NANOSECONDS.toMillis(nanos.getAsLong());
        long stated = system.millis();
        boolean agrees = Math.abs(stated - (elapsed + offset)) < JUMP_MILLIS;
        if (agrees || (jumpPending && elapsed - jumpSeenAt >= JUMP_CONFIRMATION_MILLIS)) {
            offset = stated - elapsed;
            jumpPending = false;
        } else if (!jumpPending) {
            jumpPending = true;
            jumpSeenAt = elapsed;
        }
        return elapsed + offset;
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(millis());
    }
}

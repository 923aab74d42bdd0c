package io.quayside.bridge.migration;

import java.io.IOException;
import java.util.OptionalLong;

/**
 * Recovers the times of a stream's messages, which AMQP does not show, from the offsets at which consumers start. A time is
 * rounded up, so that reading from a time skips no message, and retention removes none early.
 */
final class StreamTimes {
    /** The precision is this fraction of a message's age, which bounds a year's messages to about 11,000 steps. */
    private static final long STEPS_PER_AGE = 1000;

    interface Probe {
        /** The offset of the first message from this second on, if there is one yet. */
        OptionalLong firstSince(long epochSecond) throws IOException;
    }

    private final Probe probe;

    /** No message that is still to come is from before this second. */
    private long earliest;

    /** The messages before this offset have {@link #millis} as their time. */
    private long endOffset;

    private long millis;

    StreamTimes(Probe probe) {
        this.probe = probe;
    }

    /**
     * @param offset higher with each call
     * @param lastRead the highest offset that is known to exist
     */
    long millisOf(long offset, long lastRead, long nowMillis) throws IOException {
        if (offset >= endOffset) {
            findStep(offset, lastRead, nowMillis);
        }
        return millis;
    }

    /** Doubles its stride until it has passed the message, and then halves the interval. */
    private void findStep(long offset, long lastRead, long nowMillis) throws IOException {
        long now = nowMillis / 1000;
        long after = now + 1;
        OptionalLong firstAfter = OptionalLong.empty();
        // The messages of a live stream are as good as new, and need no probe.
        boolean isLive = now - earliest <= 1;
        for (long stride = step(now); !isLive && after - earliest > step(now); stride *= 2) {
            long tried = earliest + Math.min(stride, (after - earliest) / 2);
            OptionalLong first = probe.firstSince(tried);
            if (first.isPresent() && first.getAsLong() <= offset) {
                earliest = tried;
            } else {
                after = tried;
                firstAfter = first;
            }
        }
        millis = Math.min(nowMillis, after * 1000 - 1);
        endOffset = firstAfter.orElse(lastRead + 1);
        earliest = firstAfter.isPresent() ? after : earliest;
    }

    private long step(long now) {
        return Math.max(1, (now - earliest) / STEPS_PER_AGE);
    }
}

package io.quayside.core.tenant;

import io.quayside.core.access.TenantLimits;
import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * Measures one user's publishing, and paces it. The backlog is the messages that have been let through ahead of the rate,
 * and it drains at that rate. Thread-safe.
 */
final class PublishRateMeter {
    private final InstantSource clock;
    private final LongSupplier maxPerSecond;

    private long perSecond = TenantLimits.UNLIMITED;
    private double backlog;
    private long updatedAt;
    private long limitedMessages;
    private long inThisSecond;
    private long inLastSecond;

    PublishRateMeter(InstantSource clock, LongSupplier maxPerSecond) {
        this.clock = clock;
        this.maxPerSecond = maxPerSecond;
    }

    /**
     * Counts one message of a publisher that can wait, and returns how many milliseconds the message must wait.
     *
     * @param arrivedAt spares a call of the clock for each message
     */
    synchronized long reserve(long arrivedAt) {
        // A time before the last update means a race with another connection, or a clock that was set back.
        update(arrivedAt >= updatedAt ? arrivedAt : clock.millis());
        long millis = millisAheadOfRate();
        count(1);
        return millis;
    }

    synchronized long waitMillis() {
        update();
        return millisAheadOfRate();
    }

    /**
     * Publishers that wait get only half a second's burst, which keeps the other half for the same user's publishers that
     * would be refused.
     */
    private long millisAheadOfRate() {
        return (long) Math.max(0, (backlog / perSecond - 0.5) * 1000);
    }

    /** For a publisher that cannot wait. A batch passes whole, or a batch larger than the rate could never pass. */
    synchronized boolean tryCount(int messages) {
        update();
        boolean hasRoom = backlog + 1 <= perSecond;
        if (hasRoom) {
            count(messages);
        }
        return hasRoom;
    }

    synchronized void addFromOtherNode(long messages) {
        update();
        backlog += messages;
    }

    synchronized long limitedMessages() {
        return limitedMessages;
    }

    /** This node's messages in the last whole second. */
    synchronized long lastSecond() {
        update();
        return inLastSecond;
    }

    private void count(int messages) {
        inThisSecond += messages;
        if (perSecond != TenantLimits.UNLIMITED) {
            backlog += messages;
            limitedMessages += messages;
        }
    }

    private void update() {
        update(clock.millis());
    }

    /** A change of the limit forgives the backlog, which at a lower rate could take hours to drain. */
    private void update(long now) {
        long limit = maxPerSecond.getAsLong();
        backlog = limit == perSecond ? Math.max(0, backlog - Math.max(0, now - updatedAt) / 1000.0 * limit) : 0;
        perSecond = limit;
        long seconds = now / 1000 - updatedAt / 1000;
        if (seconds != 0) {
            inLastSecond = seconds == 1 ? inThisSecond : 0;
            inThisSecond = 0;
        }
        updatedAt = now;
    }
}

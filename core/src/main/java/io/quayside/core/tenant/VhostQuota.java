package io.quayside.core.tenant;

import io.quayside.core.access.TenantLimit;
import java.util.function.LongSupplier;

/**
 * Answers a vhost's writer on what the vhost may still store. The writer has the counts.
 *
 * @param spareDiskBytes how much more all publishers together may write to the disk. It must not block
 */
public record VhostQuota(String vhost, TenantLedger ledger, LongSupplier spareDiskBytes) {
    private static final int DISK_RESERVE_DIVISOR = 16;

    /** Stored bytes count a message once for each of its queues, so a share of them could be far too much of the disk. */
    private static final long MAX_DISK_RESERVE_BYTES = 1L << 30;

    /** @throws Refusal in RabbitMQ's words */
    public void requireRoomForQueue(String name, int queues) {
        long max = ledger.max(TenantLimit.VHOST_QUEUES, vhost);
        if (queues >= max) {
            throw ledger.refusal(
                    TenantLimit.VHOST_QUEUES,
                    vhost,
                    "cannot declare queue '" + name + "': queue limit in vhost '" + vhost + "' (" + max
                            + ") is reached");
        }
    }

    /** @throws Refusal if the vhost would store more than it may */
    public void requireRoomForBytes(long storedBytes, long moreBytes) {
        long max = ledger.max(TenantLimit.VHOST_STORED_BYTES, vhost);
        if (moreBytes > 0 && storedBytes + moreBytes > max) {
            throw ledger.refusal(
                    TenantLimit.VHOST_STORED_BYTES,
                    vhost,
                    "vhost '" + vhost + "' stores " + storedBytes + " bytes, and " + moreBytes
                            + " more would exceed its limit of " + max);
        }
    }

    /** True if the vhost's publishers must wait, so that the rest of the disk stays free for other vhosts. */
    public boolean mustLeaveDisk(long storedBytes) {
        if (storedBytes == 0 || !ledger.hasSeveralVhosts()) {
            return false;
        }
        long spareBytes = spareDiskBytes.getAsLong();
        long reserveBytes = storedBytes / DISK_RESERVE_DIVISOR + spareBytes / DISK_RESERVE_DIVISOR;
        return !Headroom.allows(storedBytes, spareBytes, Math.min(reserveBytes, MAX_DISK_RESERVE_BYTES));
    }
}

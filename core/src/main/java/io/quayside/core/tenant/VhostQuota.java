package io.quayside.core.tenant;

import io.quayside.core.access.TenantLimit;
import java.util.function.Supplier;

/**
 * Answers a vhost's writer on what the vhost may still store. The writer has the counts.
 *
 * @param disk must not block
 */
public record VhostQuota(String vhost, TenantLedger ledger, Supplier<DiskUsage> disk) {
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

    public boolean hasRoomForBytes(long storedBytes, long moreBytes) {
        return moreBytes == 0 || storedBytes + moreBytes <= ledger.max(TenantLimit.VHOST_STORED_BYTES, vhost);
    }

    /** @throws Refusal if the vhost would store more than it may */
    public void requireRoomForBytes(long storedBytes, long moreBytes) {
        if (!hasRoomForBytes(storedBytes, moreBytes)) {
            throw ledger.refusal(
                    TenantLimit.VHOST_STORED_BYTES,
                    vhost,
                    "vhost '" + vhost + "' stores " + storedBytes + " bytes, and " + moreBytes
                            + " more would exceed its limit of " + ledger.max(TenantLimit.VHOST_STORED_BYTES, vhost));
        }
    }

    /** True if the vhost's publishers must wait, so that the rest of the disk stays free for other vhosts. */
    public boolean mustLeaveDisk(long storedBytes) {
        return storedBytes > 0 && ledger.hasSeveralVhosts() && !disk.get().hasRoomForVhostWith(storedBytes);
    }
}

package io.quayside.core.tenant;

/**
 * How full a node's disk is.
 *
 * @param storedBytes what all the node's vhosts store, as their limits count it
 * @param spareBytes how much more publishers may write before the disk alarm
 */
public record DiskUsage(long storedBytes, long spareBytes) {
    public static final DiskUsage ENDLESS = new DiskUsage(0, Long.MAX_VALUE);

    private static final int RESERVE_DIVISOR = 16;

    /** Stored bytes count a message once for each of its queues, so a share of them could be far too much of the disk. */
    private static final long MAX_RESERVE_BYTES = 1L << 30;

    boolean hasRoomForVhostWith(long heldBytes) {
        long reserveBytes = storedBytes / RESERVE_DIVISOR + spareBytes / RESERVE_DIVISOR;
        return Headroom.allows(heldBytes, spareBytes, Math.min(reserveBytes, MAX_RESERVE_BYTES));
    }
}

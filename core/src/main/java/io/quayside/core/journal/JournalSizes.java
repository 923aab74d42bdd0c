package io.quayside.core.journal;

/**
 * @param segmentBytes where one file of a log ends and the next begins
 * @param checkpointBytes how much is written, or released, between two checkpoints
 * @param reserveBytes the free space that is kept from publishers, for settling and reclaiming
 */
public record JournalSizes(long segmentBytes, long checkpointBytes, long reserveBytes) {
    public static final JournalSizes DEFAULT = new JournalSizes(32L << 20, 64L << 20, 192L << 20);
}

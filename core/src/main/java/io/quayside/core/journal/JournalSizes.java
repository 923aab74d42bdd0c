package io.quayside.core.journal;

/**
 * @param segmentBytes where one file of a log ends and the next begins
 * @param checkpointBytes how much is written, or released, between two checkpoints
 * @param reserveBytes the free space that is kept from publishers, for settling and reclaiming
 */
public record JournalSizes(long segmentBytes, long checkpointBytes, long reserveBytes) {
    /** A checkpoint comes just short of two segments, so that their files fit the next two. */
    public static final JournalSizes DEFAULT = new JournalSizes(32L << 20, 60L << 20, 192L << 20);
}

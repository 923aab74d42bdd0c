package io.quayside.core.history;

/**
 * The history from one second to at most the end of its minute. A series that did not change has no record.
 *
 * @param minutes has each vhost's coverage, and one sample of each series for the whole block
 * @param seconds has each series' samples by second, for as many series as memory allowed
 */
record HistoryBlock(long firstSecond, HistoryTable minutes, HistoryTable seconds) {
    long bytes() {
        return minutes.bytes() + seconds.bytes();
    }
}

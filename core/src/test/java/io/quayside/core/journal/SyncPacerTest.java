package io.quayside.core.journal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SyncPacerTest {
    private static final long SYNC_NANOS = 200_000;
    private static final int SYNCS = 10_000;

    private long now = 1_000_000_000;
    private final SyncPacer pacer = new SyncPacer(() -> now, nanos -> now += nanos);

    @Test
    void aLoneClientNeverWaits() {
        assertThat(delayedSyncs(1, Integer.MAX_VALUE)).isZero();
    }

    @Test
    void aClientThatStreamsHasNearlyEverySyncSpacedOut() {
        assertThat(delayedSyncs(10_000, 10_000)).isGreaterThan(SYNCS - 10);
    }

    @Test
    void clientsThatRunOutOfUnconfirmedMessagesAreRarelyDelayed() {
        assertThat(delayedSyncs(100, 10_000)).isBetween(1, SYNCS / 100);
    }

    @Test
    void aSlowStreamIsRarelyDelayed() {
        assertThat(delayedSyncs(10_000, 150_000)).isBetween(1, SYNCS / 100);
    }

    @Test
    void spacingResumesWhenClientsBeginToStream() {
        delayedSyncs(100, 10_000);

        assertThat(delayedSyncs(10_000, 10_000)).isGreaterThan(SYNCS * 8 / 10);
    }

    /** Plays a client that sends at a steady pace, but no more than its window between two syncs. */
    private int delayedSyncs(int window, long nanosPerMessage) {
        int delayed = 0;
        for (int sync = 0; sync < SYNCS; sync++) {
            long start = now;
            pacer.beforeWriting();
            delayed += now > start ? 1 : 0;
            long end = now + SYNC_NANOS;
            long messages = Math.min(window, (end - start) / nanosPerMessage);
            now = start + messages * nanosPerMessage;
            pacer.noteArrival();
            now = end;
            pacer.afterSync(messages);
        }
        return delayed;
    }
}

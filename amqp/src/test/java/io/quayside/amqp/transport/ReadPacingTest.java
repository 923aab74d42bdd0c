package io.quayside.amqp.transport;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReadPacingTest {
    private static final long MICROSECOND = 1000;
    private static final long MINUTE = 60_000_000 * MICROSECOND;

    private final ReadPacing pacing = new ReadPacing();

    /** Returns the share of a minute that the pauses took from a client that sends this many writes, and then waits for an answer. */
    private double timeLostByBatchesOf(int writes) {
        long lost = 0;
        for (long now = 0; now < MINUTE; now += 200 * MICROSECOND) {
            for (int i = 0; i < writes; i++) {
                long pause = pacing.pauseAfterRead(100, now);
                lost += pause;
                now += 30 * MICROSECOND + pause;
            }
            pacing.noteWrite();
        }
        return (double) lost / MINUTE;
    }

    @Test
    void aClientThatWaitsForEachAnswerIsNeverDelayed() {
        assertThat(timeLostByBatchesOf(1)).isZero();
    }

    @Test
    void aClientThatPausesWouldSlowIsRarelyTried() {
        assertThat(timeLostByBatchesOf(5)).isBetween(0.001, 0.01);
    }

    @Test
    void aClientThatStreamsIsReadInLargerParts() {
        long gap = 40 * MICROSECOND;
        long reads = 0;
        for (long now = 0, waited = gap; now < MINUTE; now += waited, reads++) {
            waited = Math.max(gap, pacing.pauseAfterRead(100 * waited / gap, now));
            if (reads % 4 == 0) {
                pacing.noteWrite();
            }
        }

        assertThat(MINUTE / gap / reads).as("writes for each read").isGreaterThan(10);
    }

    @Test
    void aClientThatOftenLosesItsProcessorIsStillReadInLargerParts() {
        long gap = 5 * MICROSECOND;
        long writes = 0;
        long reads = 0;
        for (long now = 0, waited = gap; now < MINUTE; reads++) {
            writes += waited / gap;
            waited = Math.max(gap, pacing.pauseAfterRead(100 * waited / gap, now));
            // Once in 50 ms, the client does not run for 10 ms.
            now += waited + (now % (50_000 * MICROSECOND) > 40_000 * MICROSECOND ? 10_000 * MICROSECOND : 0);
        }

        assertThat(writes / reads).as("writes for each read").isBetween(20L, 40L);
    }
}

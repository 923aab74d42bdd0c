package io.quayside.cluster.vhost;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RoundPacerTest {
    private static final long MILLISECOND = 1_000_000;

    private final RoundPacer pacer = new RoundPacer();

    @Test
    void onAFastNetworkARoundWaitsForTheRoundBeforeItEvenIfMostAreSlow() {
        pacer.finished(MILLISECOND);
        pacer.finished(30 * MILLISECOND);

        assertThat(pacer.nanosUntilNext(0, 0)).isZero();
        assertThat(pacer.nanosUntilNext(1, 100 * MILLISECOND)).isEqualTo(RoundPacer.NEVER);
    }

    @Test
    void onASlowNetworkRoundsAreSpreadOverTheRoundTrip() {
        pacer.finished(10 * MILLISECOND);
        pacer.began(0);

        assertThat(pacer.nanosUntilNext(5, MILLISECOND)).isEqualTo(MILLISECOND);
        assertThat(pacer.nanosUntilNext(5, 2 * MILLISECOND)).isZero();
        assertThat(pacer.nanosUntilNext(6, 2 * MILLISECOND)).isEqualTo(RoundPacer.NEVER);
    }

    @Test
    void aNetworkThatHasBecomeSlowIsNoticed() {
        pacer.finished(MILLISECOND);
        for (int round = 0; round < 300; round++) {
            pacer.finished(10 * MILLISECOND);
        }

        assertThat(pacer.nanosUntilNext(1, 100 * MILLISECOND)).isZero();
    }
}

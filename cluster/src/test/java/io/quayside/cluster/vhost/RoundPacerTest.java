package io.quayside.cluster.vhost;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RoundPacerTest {
    private static final long MILLISECOND = 1_000_000;

    private final RoundPacer pacer = new RoundPacer(0);

    @Test
    void onAFastNetworkARoundWaitsForTheRoundBeforeItEvenIfMostAreSlow() {
        pacer.finished(0, MILLISECOND);
        pacer.finished(0, 30 * MILLISECOND);

        assertThat(pacer.nanosUntilNext(0, 0)).isZero();
        assertThat(pacer.nanosUntilNext(1, 100 * MILLISECOND)).isEqualTo(RoundPacer.NEVER);
    }

    @Test
    void onASlowNetworkRoundsAreSpreadOverTheRoundTrip() {
        pacer.finished(0, 10 * MILLISECOND);
        pacer.began(0, 100, false);

        assertThat(pacer.nanosUntilNext(5, MILLISECOND)).isEqualTo(MILLISECOND);
        assertThat(pacer.nanosUntilNext(5, 2 * MILLISECOND)).isZero();
        assertThat(pacer.nanosUntilNext(6, 2 * MILLISECOND)).isEqualTo(RoundPacer.NEVER);
    }

    @Test
    void largeRoundsAreFurtherApartUnlessTheyAreFull() {
        pacer.finished(0, 10 * MILLISECOND);

        pacer.began(0, 100_000, false);
        assertThat(pacer.nanosUntilNext(1, 0)).isEqualTo(5 * MILLISECOND);
        pacer.began(0, 1 << 20, true);
        assertThat(pacer.nanosUntilNext(1, 0)).isEqualTo(2 * MILLISECOND);
    }

    @Test
    void aNetworkThatHasBecomeSlowIsNoticed() {
        pacer.finished(0, MILLISECOND);
        for (long began = 0; began < 1000 * MILLISECOND; began += 10 * MILLISECOND) {
            pacer.finished(began, began + 10 * MILLISECOND);
        }

        assertThat(pacer.nanosUntilNext(1, 1000 * MILLISECOND)).isZero();
    }
}

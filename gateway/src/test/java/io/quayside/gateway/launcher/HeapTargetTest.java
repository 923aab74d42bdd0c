package io.quayside.gateway.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapTargetTest {
    private static final long MIB = 1 << 20;

    /** The JVM's own choices on a machine of 24 GiB. */
    private final HeapTarget bareJar = new HeapTarget(8 * MIB, 384 * MIB, 6144 * MIB, 12);

    private final HeapTarget launcher = new HeapTarget(120 * MIB, 120 * MIB, 6144 * MIB, 1);

    @Test
    void anIdleHeapShrinksToJustAboveTheSizeFromWhichG1WouldLeap() {
        assertThat(bareJar.shrunkBytes(384 * MIB, 28 * MIB, 0)).hasValue(100 * MIB);
    }

    @Test
    void aBusyHeapKeepsTheRoomThatHoldsItsPausesUnderG1sGoal() {
        assertThat(bareJar.shrunkBytes(400 * MIB, 28 * MIB, 0.00395)).hasValue(200 * MIB);
        assertThat(bareJar.shrunkBytes(400 * MIB, 28 * MIB, 0.01)).isEmpty();
        assertThat(launcher.shrunkBytes(400 * MIB, 28 * MIB, 0.01)).hasValue(176 * MIB);
    }

    @Test
    void aHeapAtItsMinimumIsNotCollectedInVain() {
        assertThat(launcher.shrunkBytes(128 * MIB, 28 * MIB, 0)).isEmpty();
    }

    @Test
    void aHeapWithMuchInUseIsSparedAFullCollection() {
        assertThat(launcher.shrunkBytes(2000 * MIB, 300 * MIB, 0)).isEmpty();
    }
}

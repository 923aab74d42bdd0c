package io.quayside.core.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClockJumpTest {
    private static final long HOUR = 3_600_000;

    private long elapsed;
    private long wrongBy;

    private final InstantSource system = () -> Instant.ofEpochMilli(100 * HOUR + elapsed + wrongBy);
    private final SteadyClock steady = new SteadyClock(system, () -> elapsed * 1_000_000);

    @ParameterizedTest
    @ValueSource(longs = {HOUR, -HOUR})
    void aJumpIsFollowedOnlyOnceItHasLasted(long jump) {
        elapsed += HOUR;
        wrongBy = jump;
        assertThat(steady.millis()).isEqualTo(system.millis() - jump);
        elapsed += 299_000;
        assertThat(steady.millis()).isEqualTo(system.millis() - jump);
        elapsed += 1000;
        assertThat(steady.millis()).isEqualTo(system.millis());
    }

    @Test
    void driftIsFollowedAtOnce() {
        for (wrongBy = 0; wrongBy < 5000; wrongBy += 500) {
            assertThat(steady.millis()).isEqualTo(system.millis());
        }
    }

    @Test
    void aTimerWaitsNoLongerForTheClockBeingSetBack() {
        Timers timers = new Timers(system);
        timers.at(timers.now() + 10, () -> {});
        wrongBy = -HOUR;
        timers.readClock();

        assertThat(timers.nextDeadline() - timers.now()).isEqualTo(10);
    }
}

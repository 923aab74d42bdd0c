package io.quayside.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReplayLimiterTest {
    private final ReplayLimiter limiter = new ReplayLimiter();
    private final List<Log> first =
            Stream.generate(Log::new).limit(ReplayLimiter.AT_ONCE).toList();

    private static final class Log implements ReplayLimiter.Replay {
        boolean isLong = true;
        volatile boolean isStalled;
        long applied;

        @Override
        public boolean hasLongReplay() {
            return isLong;
        }

        @Override
        public long appliedIndex() {
            return isStalled ? applied : ++applied;
        }
    }

    @BeforeEach
    void fill() {
        assertThat(first).allMatch(limiter::admits);
    }

    @Test
    void aLongReplayWaitsUntilAnotherEnds() {
        Log next = new Log();
        assertThat(limiter.admits(next)).isFalse();

        first.get(0).isLong = false;

        assertThat(limiter.admits(next)).isTrue();
    }

    @Test
    void aShortReplayNeverWaits() {
        Log next = new Log();
        next.isLong = false;

        assertThat(limiter.admits(next)).isTrue();
    }

    @Test
    void aStalledReplayLosesItsPlace() {
        Log next = new Log();
        first.get(0).isStalled = true;

        await().until(() -> limiter.admits(next));

        assertThat(limiter.admits(first.get(0))).isFalse();
    }
}

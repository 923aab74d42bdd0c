package io.quayside.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class SilentLeaderWatchTest {
    private static long patience(int group, String self, String... successors) {
        return SilentLeaderWatch.patienceMillis(1000, new UUID(0, group), List.of(successors), self);
    }

    @Test
    void successorsStandOneAfterTheOtherInAnOrderThatDependsOnTheGroup() {
        assertThat(List.of(patience(0, "b", "b", "c"), patience(0, "c", "c", "b")))
                .containsExactly(1300L, 1550L);
        assertThat(List.of(patience(1, "b", "b", "c"), patience(1, "c", "c", "b")))
                .containsExactly(1550L, 1300L);
    }

    @Test
    void aNodeWithoutAVoteNeverStands() {
        assertThat(patience(0, "d", "b", "c")).isEqualTo(Long.MAX_VALUE);
    }
}

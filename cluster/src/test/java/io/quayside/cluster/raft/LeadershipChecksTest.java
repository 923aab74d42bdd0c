package io.quayside.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LeadershipChecksTest {
    private final List<String> confirmed = new ArrayList<>();
    private long term = 3;
    private int followersNeeded = 1;
    private final LeadershipChecks checks =
            new LeadershipChecks(() -> term, followers -> followers.size() >= followersNeeded);

    private long begin(String name) {
        checks.begin(term, () -> confirmed.add(name));
        return checks.latest();
    }

    @Test
    void aRequestThatWasMadeBeforeACheckDoesNotConfirmIt() {
        long first = begin("first");
        long second = begin("second");

        checks.acknowledge("b", term, first);
        checks.acknowledge("c", term, first);
        assertThat(confirmed).containsExactly("first");

        checks.acknowledge("c", term, second);
        begin("third");
        assertThat(confirmed).containsExactly("first", "second");
    }

    @Test
    void aFollowerCountsOnceTowardsTheQuorum() {
        followersNeeded = 2;
        long check = begin("read");

        checks.acknowledge("b", term, check);
        checks.acknowledge("b", term, check);
        assertThat(confirmed).isEmpty();

        checks.acknowledge("c", term, check);
        assertThat(confirmed).containsExactly("read");
    }

    @Test
    void neitherACheckNorARequestCountsInALaterTerm() {
        begin("old");
        term = 5;
        long check = begin("new");

        checks.acknowledge("b", 3, check);
        assertThat(confirmed).isEmpty();

        checks.acknowledge("b", 5, check);
        assertThat(confirmed).containsExactly("new");
    }

    @Test
    void aCheckIsConfirmedWhenTheLeaderBecomesTheOnlyVoter() {
        begin("read");
        followersNeeded = 0;
        checks.review();

        assertThat(confirmed).containsExactly("read");
    }
}

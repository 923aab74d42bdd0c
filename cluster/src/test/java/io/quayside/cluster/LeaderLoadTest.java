package io.quayside.cluster;

import static io.quayside.cluster.ThreeNodes.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeaderLoadTest {
    private static final List<String> BUSY = List.of("v0", "v3");

    @Test
    void twoBusyVhostsOfOneNodeEndUpOnTwoNodes(@TempDir Path root) throws Exception {
        try (ThreeNodes nodes = ThreeNodes.withLeadersSpread(root, "v0", "v1", "v2", "v3")) {
            assertThat(BUSY).allMatch(vhost -> nodes.group("a", vhost).leader().equals("a"));

            // Twenty messages in what counts as a millisecond make a busy vhost.
            await().ignoreExceptions().until(() -> {
                for (String vhost : BUSY) {
                    nodes.publish("a", vhost, Collections.nCopies(20, "work"));
                }
                List.of("a", "b", "c")
                        .forEach(node -> nodes.node(node).leaderLoads.sample(Duration.ofMillis(1)));
                return !plannedLeader(nodes, "v0").equals(plannedLeader(nodes, "v3"));
            });

            nodes.awaitSettled();
            assertThat(BUSY)
                    .extracting(vhost -> nodes.group("a", vhost).leader())
                    .doesNotHaveDuplicates()
                    .contains("a");
        }
    }

    private static String plannedLeader(ThreeNodes nodes, String vhost) {
        return nodes.node("a")
                .metadataStore
                .get()
                .placementOf(vhost)
                .orElseThrow()
                .leader();
    }
}

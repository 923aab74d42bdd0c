package io.quayside.interop.console;

import static io.quayside.interop.console.BrowserTab.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.interop.fixtures.TestCluster;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("heavy")
class ConsoleClusterTest extends ConsoleCase {
    @Test
    void aNodeThatDoesNotLeadServesEveryPageAndReportsALostNodeAndALostQuorum() throws Exception {
        try (TestCluster cluster = new TestCluster("a", "b", "c")) {
            cluster.start();
            TestCluster.Node leader = cluster.leaderOf("/");
            TestCluster.Node asked = cluster.others(leader).get(0);
            TestCluster.Node third = cluster.others(leader).get(1);
            logIn(asked.api.url() + "/#/queues", "guest", "guest");

            tab.press("New queue");
            tab.fill("name", "orders\n");
            tab.press("orders");
            tab.press("Publish");
            tab.fill("body", "through another node");
            confirm("Publish");
            tab.shows(".diagnosis", "No consumer");
            tab.hasCount(".chart[aria-label='Depth, with a peak of 1']", 1);
            tab.fill("text", "another\n");
            tab.press("Choose all that match");
            tab.press("Delete chosen");
            confirm("Delete", "1 message");
            assertThat(leader.api.json("queues/%2F/orders").path("messages").asInt(-1))
                    .isZero();
            for (String section : tab.texts("nav a")) {
                tab.press(section);
                tab.shows("h1", section);
                tab.hasCount("main [aria-busy]", 0);
                assertThat(tab.texts("main .stale")).as(section).isEmpty();
            }

            tab.press("Overview");
            third.kill();
            tab.shows("main", "Node " + third.name + " is unreachable");
            leader.kill();
            tab.shows(".banner", "cut off from its cluster");
            tab.press("Log in");
            tab.fill("password", "guest\n");
            tab.shows("main", "No leader, and so no service", "no quorum");
            savePicture("overview without a quorum");

            tab.press("Cluster");
            soon(() -> assertThat(tab.texts("tbody tr td.number:nth-child(5)")).containsExactly("1", "1", "1"));
        }
    }
}

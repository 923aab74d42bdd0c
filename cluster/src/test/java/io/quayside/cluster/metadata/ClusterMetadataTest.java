package io.quayside.cluster.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.cluster.link.NodeAddress;
import io.quayside.core.ServerData;
import io.quayside.core.VhostLimit;
import io.quayside.core.access.Catalog;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClusterMetadataTest {
    private static ClusterMetadata withVhosts(int count, String... nodes) {
        Map<String, NodeAddress> members =
                Stream.of(nodes).collect(Collectors.toMap(node -> node, node -> new NodeAddress(node, 1)));
        Catalog catalog = Catalog.EMPTY.with(
                Catalog.EMPTY.newAccounts(
                        IntStream.range(0, count).mapToObj(i -> "v" + i).toList()),
                List.of(),
                List.of());
        return ClusterMetadata.initial(ServerData.fresh("").with(catalog), members, nodes[0], "disk");
    }

    private static void assertEven(ClusterMetadata metadata) {
        int copies = Math.min(3, metadata.members().size());
        assertThat(metadata.placements().values())
                .allSatisfy(placement -> assertThat(placement.nodes())
                        .doesNotHaveDuplicates()
                        .hasSize(copies)
                        .isSubsetOf(metadata.members().keySet()));
        LongSummaryStatistics led = metadata.members().keySet().stream()
                .mapToLong(node -> metadata.vhosts().values().stream()
                        .filter(each -> each.leader().equals(node))
                        .count())
                .summaryStatistics();
        assertThat(led.getMax() - led.getMin()).isLessThanOrEqualTo(2);
        assertThat(led.getMin()).isPositive();
    }

    @Test
    void aNodeIsNotRemovedIfTheOthersHaveNoMemoryForItsCopies() {
        ClusterMetadata four = withVhosts(8, "a", "b", "c", "d");
        ClusterMetadata three = four.withoutMember("d");

        assertThatThrownBy(() -> new NodeRemovalCheck(new VhostLimit(7)).check("d", four, three))
                .hasMessageStartingWith("node d cannot be removed: node a would hold 8 vhosts, and has memory for 7");
        new NodeRemovalCheck(new VhostLimit(8)).check("d", four, three);
        // These nodes are over the limit, but are given nothing more.
        new NodeRemovalCheck(new VhostLimit(7)).check("c", three, three.withoutMember("c"));
    }

    @Test
    void vhostsStayEvenlySpreadAsNodesComeAndGo() {
        ClusterMetadata metadata = withVhosts(40, "a");
        for (String node : List.of("b", "c", "d", "e", "f", "g", "h", "i", "j")) {
            metadata = metadata.withMember(node, new NodeAddress(node, 1));
            assertEven(metadata);
        }
        for (String node : List.of("a", "j", "e", "b", "c", "d", "f", "g", "h")) {
            metadata = metadata.withoutMember(node);
            assertEven(metadata);
        }
    }

    @Test
    void aNewNodeTakesOnlyItsShare() {
        ClusterMetadata before = withVhosts(40, "a", "b", "c");
        ClusterMetadata after = before.withMember("d", new NodeAddress("d", 1));

        assertThat(after.vhosts().values().stream().filter(each -> each.nodes().contains("d")))
                .hasSize(30);
    }

    @Test
    void theLastNodeAndOneThatIsNoneCannotBeRemoved() {
        assertThatThrownBy(() -> withVhosts(1, "a").withoutMember("a")).hasMessage("node a is the only one");
        assertThatThrownBy(() -> withVhosts(1, "a").withoutMember("b")).hasMessage("there is no node b");
    }

    @Test
    void itsStoredFormIsWhole() {
        ClusterMetadata metadata = withVhosts(2, "a", "b");
        metadata = metadata.with(metadata.data().withDocument("d", new byte[] {1}));

        assertThat(ClusterMetadataCodec.read(ClusterMetadataCodec.write(metadata)))
                .usingRecursiveComparison()
                .isEqualTo(metadata);
    }

    @Test
    void anOperatorsChoiceOfLeaderIsStoredAndEndsWithThatLeader() {
        ClusterMetadata chosen = ClusterMetadataCodec.read(
                ClusterMetadataCodec.write(withVhosts(2, "a", "b", "c").withLeader("v0", "c")));

        assertThat(chosen.vhosts().values())
                .extracting(GroupPlacement::isPinned)
                .containsExactly(true, false);
        assertThat(chosen.withoutPin("v0").vhosts().values()).noneMatch(GroupPlacement::isPinned);
        assertThat(chosen.withoutMember("c").vhosts().values()).noneMatch(GroupPlacement::isPinned);
    }
}

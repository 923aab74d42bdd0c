package io.quayside.cluster.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.cluster.link.Address;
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

class RegisterTest {
    private static Register withVhosts(int count, String... nodes) {
        Map<String, Address> members =
                Stream.of(nodes).collect(Collectors.toMap(node -> node, node -> new Address(node, 1)));
        Catalog catalog = Catalog.EMPTY.with(
                Catalog.EMPTY.newAccounts(
                        IntStream.range(0, count).mapToObj(i -> "v" + i).toList()),
                List.of(),
                List.of());
        return Register.first(ServerData.fresh("").with(catalog), members, nodes[0], "disk");
    }

    private static void assertEven(Register register) {
        int copies = Math.min(3, register.members().size());
        assertThat(register.placements().values())
                .allSatisfy(placement -> assertThat(placement.nodes())
                        .doesNotHaveDuplicates()
                        .hasSize(copies)
                        .isSubsetOf(register.members().keySet()));
        LongSummaryStatistics led = register.members().keySet().stream()
                .mapToLong(node -> register.vhosts().values().stream()
                        .filter(each -> each.leader().equals(node))
                        .count())
                .summaryStatistics();
        assertThat(led.getMax() - led.getMin()).isLessThanOrEqualTo(2);
        assertThat(led.getMin()).isPositive();
    }

    @Test
    void aNodeIsNotRemovedIfTheOthersHaveNoMemoryForItsCopies() {
        Register four = withVhosts(8, "a", "b", "c", "d");
        Register three = four.withoutMember("d");

        assertThatThrownBy(() -> new RemovalCheck(new VhostLimit(7)).check("d", four, three))
                .hasMessageStartingWith("node d cannot be removed: node a would hold 8 vhosts, and has memory for 7");
        new RemovalCheck(new VhostLimit(8)).check("d", four, three);
        // These nodes are over the limit, but are given nothing more.
        new RemovalCheck(new VhostLimit(7)).check("c", three, three.withoutMember("c"));
    }

    @Test
    void vhostsStayEvenlySpreadAsNodesComeAndGo() {
        Register register = withVhosts(40, "a");
        for (String node : List.of("b", "c", "d", "e", "f", "g", "h", "i", "j")) {
            register = register.withMember(node, new Address(node, 1));
            assertEven(register);
        }
        for (String node : List.of("a", "j", "e", "b", "c", "d", "f", "g", "h")) {
            register = register.withoutMember(node);
            assertEven(register);
        }
    }

    @Test
    void aNewNodeTakesOnlyItsShare() {
        Register before = withVhosts(40, "a", "b", "c");
        Register after = before.withMember("d", new Address("d", 1));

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
        Register register = withVhosts(2, "a", "b");
        register = register.with(register.data().withDocument("d", new byte[] {1}));

        assertThat(RegisterCodec.read(RegisterCodec.write(register)))
                .usingRecursiveComparison()
                .isEqualTo(register);
    }
}

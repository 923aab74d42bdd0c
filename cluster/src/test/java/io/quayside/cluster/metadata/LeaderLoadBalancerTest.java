package io.quayside.cluster.metadata;

import static io.quayside.cluster.metadata.LeaderLoadBalancer.SAMPLES_BEFORE_MOVE;
import static io.quayside.cluster.metadata.LeaderLoadBalancer.SAMPLES_OF_REST;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.cluster.metadata.LeaderLoadBalancer.Move;
import io.quayside.cluster.metadata.LeaderLoadBalancer.VhostLoad;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LeaderLoadBalancerTest {
    private static final List<String> NODES = List.of("a", "b", "c");

    private final LeaderLoadBalancer balancer = new LeaderLoadBalancer();
    private final Map<UUID, GroupPlacement> placements = new LinkedHashMap<>();
    private final Map<UUID, Long> loads = new HashMap<>();

    private UUID vhost(String leader, long load) {
        UUID group = new UUID(0, placements.size());
        placements.put(group, new GroupPlacement(group, NODES, "").withLeader(leader));
        loads.put(group, load);
        return group;
    }

    /** Makes the moves that the balancer chooses, and returns them. */
    private List<Move> run(int samples, LongUnaryOperator noise) {
        List<Move> moves = new ArrayList<>();
        for (int sample = 0; sample < samples; sample++) {
            List<VhostLoad> observed = placements.values().stream()
                    .map(each -> new VhostLoad(
                            each,
                            noise.applyAsLong(loads.get(each.group())),
                            new TreeSet<>(each.nodes().subList(1, 3))))
                    .toList();
            balancer.observe(observed).ifPresent(move -> {
                placements.put(move.group(), placements.get(move.group()).withLeader(move.to()));
                moves.add(move);
            });
        }
        return moves;
    }

    private List<Move> run(int samples) {
        return run(samples, load -> load);
    }

    private long loadOn(String node) {
        return placements.values().stream()
                .filter(each -> each.leader().equals(node))
                .mapToLong(each -> loads.get(each.group()))
                .sum();
    }

    @Test
    void aBusyVhostGoesToTheQuietestNodeThoughThatLeadsTheMostVhosts() {
        UUID first = vhost("a", 50_000);
        vhost("a", 50_000);
        vhost("b", 20_000);
        IntStream.range(0, 5).forEach(idle -> vhost("c", 10));

        assertThat(run(SAMPLES_BEFORE_MOVE - 1)).isEmpty();
        assertThat(run(1000)).containsExactly(new Move(first, "a", "c"));
    }

    @Test
    void theOnlyBusyVhostStaysWhereItIs() {
        vhost("a", 100_000);
        vhost("a", 100);

        assertThat(run(1000)).isEmpty();
    }

    @Test
    void aNodeWithLittleToDoKeepsItsVhosts() {
        vhost("a", 2000);
        vhost("a", 2000);

        assertThat(run(1000)).isEmpty();
    }

    @Test
    void burstsMoveNothing() {
        vhost("a", 50_000);
        vhost("a", 50_000);

        for (int burst = 0; burst < 20; burst++) {
            assertThat(run(SAMPLES_BEFORE_MOVE - 1)).isEmpty();
            assertThat(run(1, load -> 0)).isEmpty();
        }
    }

    @Test
    void aPinnedVhostStaysAndItsNeighbourMoves() {
        placements.computeIfPresent(vhost("a", 50_000), (group, placement) -> placement.pinned());
        UUID neighbour = vhost("a", 50_000);

        assertThat(run(1000)).extracting(Move::group).containsExactly(neighbour);
    }

    @Test
    void aVhostThatHasMovedRestsBeforeItMovesAgain() {
        UUID moving = vhost("a", 50_000);
        UUID left = vhost("a", 50_000);
        assertThat(run(SAMPLES_BEFORE_MOVE)).containsExactly(new Move(moving, "a", "b"));

        loads.put(left, 0L);
        placements.computeIfPresent(vhost("b", 50_000), (group, placement) -> placement.pinned());

        assertThat(run(SAMPLES_OF_REST)).isEmpty();
        assertThat(run(SAMPLES_BEFORE_MOVE)).extracting(Move::group).containsExactly(moving);
    }

    @Test
    void manyVhostsWithNoisyLoadsSpreadOutAndNoneMovesBack() {
        Random random = new Random(1);
        IntStream.range(0, 20).forEach(each -> vhost("a", 1000 + random.nextInt(9000)));
        LongUnaryOperator noise = load -> (long) (load * (0.7 + 0.6 * random.nextDouble()));

        List<Move> moves = run(10_000, noise);

        assertThat(moves)
                .hasSizeLessThan(20)
                .noneMatch(move -> moves.contains(new Move(move.group(), move.to(), move.from())));
        LongSummaryStatistics perNode = NODES.stream().mapToLong(this::loadOn).summaryStatistics();
        assertThat(perNode.getMax()).isLessThan(2 * perNode.getMin());
    }
}

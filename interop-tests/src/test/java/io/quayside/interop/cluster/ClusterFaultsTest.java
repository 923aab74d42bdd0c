package io.quayside.interop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quayside.interop.fixtures.AdjustableClock;
import io.quayside.interop.fixtures.MixedLoad;
import io.quayside.interop.fixtures.Prerequisite;
import io.quayside.interop.fixtures.TestCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Three nodes under load from every protocol, through faults in a seeded order. {@code -Drounds=N -Dseed=N} makes a long run. */
@Tag("heavy")
@Tag("slow")
class ClusterFaultsTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int ROUNDS = Integer.getInteger("rounds", 1);

    private enum Fault {
        KILL,
        WIPE,
        PAUSE,
        ISOLATE,
        SILENCE,
        WALL_OFF,
        JUMP_CLOCKS,
        RESTART
    }

    private final Random random = new Random(SEED);

    private final Map<TestCluster.Node, AdjustableClock> clocks = new HashMap<>();

    private TestCluster cluster;
    private MixedLoad load;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void noPromiseIsBroken() throws Exception {
        Prerequisite.require(AdjustableClock.build(), "Making a node's clock jump needs Linux and a C compiler.");
        try (TestCluster nodes = new TestCluster("a", "b", "c")) {
            cluster = nodes;
            for (TestCluster.Node node : nodes.nodes()) {
                clocks.put(node, AdjustableClock.of(node, nodes.home));
            }
            nodes.start();
            try (MixedLoad clients = new MixedLoad(
                    nodes.nodes().stream().map(node -> node.endpoints).toList())) {
                load = clients;
                clients.awaitProgress();
                for (int round = 0; round < ROUNDS; round++) {
                    List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
                    Collections.shuffle(faults, random);
                    for (Fault fault : faults) {
                        // The first round is all on leaders, where a fault does most.
                        suffer(
                                fault,
                                round == 0 || random.nextBoolean()
                                        ? nodes.leaderOf("/")
                                        : nodes.nodes().get(random.nextInt(3)));
                    }
                }
                nodes.awaitSettled();
                clients.drain();
                System.out.println("Seed " + SEED + ": " + clients.history);
                assertThat(clients.history.violations().stream().limit(20))
                        .as("seed %d, with logs in %s", SEED, nodes.home)
                        .isEmpty();
            }
        }
    }

    private void suffer(Fault fault, TestCluster.Node victim) throws Exception {
        Thread.sleep(random.nextInt(500));
        switch (fault) {
            case KILL -> victim.kill();
            case WIPE -> victim.wipe();
            case PAUSE -> victim.signal("STOP");
            case ISOLATE -> cluster.isolate(victim);
            case SILENCE -> cluster.others(victim).forEach(other -> cluster.silence(other, victim));
            case WALL_OFF -> cluster.others(victim).forEach(other -> cluster.wallOff(victim, other));
            case JUMP_CLOCKS -> jumpClocks(victim);
            case RESTART -> victim.stop();
        }
        System.out.printf(
                "%s %s: the next confirm came after %d ms%n",
                fault, victim, load.awaitProgress().toMillis());

        cluster.mend();
        if (victim.isRunning()) {
            victim.signal("CONT");
        } else {
            victim.start();
        }
        awaitThreeCopies();
    }

    /** Further than leases and the deduplication window last, and less far than a signature may be off. */
    private void jumpClocks(TestCluster.Node victim) throws Exception {
        for (int direction : List.of(1, -1, 0)) {
            for (TestCluster.Node node : cluster.nodes()) {
                int seconds = (node == victim ? 600 : -600) * direction;
                long before = uptimeSeconds(node);
                clocks.get(node).setOffBy(seconds);
                assertThat(Math.abs(uptimeSeconds(node) - before))
                        .as("the jump, as the node sees it")
                        .isGreaterThan(500);
            }
            load.awaitProgress();
        }
    }

    /** One fault at a time is what three nodes bear. It does not wait for the lead to go home, which is one more disturbance. */
    private void awaitThreeCopies() {
        for (TestCluster.Node node : cluster.nodes()) {
            await().atMost(TestCluster.PATIENCE)
                    .untilAsserted(() -> assertThat(node.api.json("cluster").findValues("current"))
                            .as("as %s sees it in %s", node, cluster.home)
                            .allMatch(current -> current.size() == 3));
            await().atMost(TestCluster.PATIENCE)
                    .until(() -> node.api.anonymous("/health/whole").statusCode() == 200);
        }
    }

    private static long uptimeSeconds(TestCluster.Node node) throws Exception {
        return node.api.json("nodes").get(0).path("uptime").asLong() / 1000;
    }
}

package io.quayside.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.disk.Encryption;
import io.quayside.core.testing.TestKeys;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * The writer and the journal under random work from every protocol, with threads interleaved at random, on a disk that fails at any
 * step. The core's invariants are checked after each turn.
 * After each life the queues are checked against what clients were told. {@code -Dsteps=N -Dseed=N} makes a long run.
 */
class SimulationTest {
    private static final int STEPS = Integer.getInteger("steps", 60_000);
    private static final long SEED = Long.getLong("seed", 1);

    private enum Ending {
        NONE,
        CLEAN_STOP,
        KILL,
        POWER_CUT,
        FAILED_SYNC,
        LOW_DISK,
        FULL_DISK
    }

    private final Random random = new Random(SEED);
    private final SimulatedDisk disk = new SimulatedDisk(random);
    private final ClientKnowledge clientKnowledge =
            new ClientKnowledge(RandomClients.QUEUES, new SimulatedTransactionManager(random));
    private final AtomicInteger lastNumber = new AtomicInteger();
    private final Map<Ending, Integer> endings = new EnumMap<>(Ending.class);

    private long now = 1_700_000_000_000L;
    private final InstantSource clock = () -> Instant.ofEpochMilli(now);

    private final SimulatedStreams streams = new SimulatedStreams(random, clock);
    private SimulatedServer server;
    private Encryption encryption = Encryption.NONE;
    private int steps;

    @Test
    void whatClientsWereToldAlwaysHolds() throws IOException {
        server = new SimulatedServer(disk, Encryption.NONE, clock, random);
        clients().declare();
        streams.connect(server);
        streams.declare();
        server.settle();
        // A wait for room is rare, so a short run goes on until it has had one.
        while (steps < STEPS || (disk.waits == 0 && steps < 5 * STEPS)) {
            Ending ending = Ending.values()[random.nextInt(Ending.values().length)];
            try {
                audit(live(ending));
            } catch (AssertionError | RuntimeException | IOException e) {
                throw new AssertionError("seed " + SEED + ", step " + steps + ", " + ending + ": " + e, e);
            }
            endings.merge(ending, 1, Integer::sum);
        }
        System.out.println(
                steps + " steps, " + lastNumber + " messages, " + disk.waits + " waits for room, " + endings);
        assertThat(disk.waits).isPositive();
        assertThat(clientKnowledge.transactionManager.recovered).isPositive();
        assertThat(streams.replaysAcrossRestarts).isPositive();
        assertThat(endings).containsOnlyKeys(Ending.values());
    }

    private RandomClients clients() {
        return new RandomClients(server, clientKnowledge, random, clock, lastNumber);
    }

    /** Returns whether the server has started again. */
    private boolean live(Ending ending) throws IOException {
        RandomClients randomClients = clients();
        RandomClients.QUEUES.stream()
                .filter(queue -> clientKnowledge.in(queue).size() > random.nextInt(100, 3000))
                .forEach(randomClients::purge);
        try {
            work(randomClients, random.nextInt(600));
            switch (ending) {
                case KILL, POWER_CUT -> disk.stopAfter(random.nextInt(60));
                case FAILED_SYNC -> disk.failsNextSync = true;
                case LOW_DISK -> disk.capacity = disk.usedBytes() + SimulatedServer.SIZES.reserveBytes() - 1;
                case FULL_DISK -> disk.capacity = disk.usedBytes() + random.nextInt(2000);
                case NONE, CLEAN_STOP -> {}
            }
            work(randomClients, random.nextInt(600));
            if (ending == Ending.NONE
                    || ending == Ending.LOW_DISK
                    || (ending == Ending.FULL_DISK && random.nextBoolean())) {
                disk.capacity = Long.MAX_VALUE;
                server.settle();
                randomClients.leave();
                return false;
            } else if (ending == Ending.CLEAN_STOP) {
                server.stop();
            }
        } catch (IllegalStateException e) {
            requireSimulated(e, ending);
        }
        server.tellClients();
        restart(ending == Ending.POWER_CUT || random.nextInt(3) == 0);
        return true;
    }

    private void work(RandomClients randomClients, int count) {
        for (int i = 0; i < count; i++, steps++) {
            if (random.nextInt(10) == 0) {
                streams.act();
            } else if (random.nextBoolean()) {
                randomClients.act();
            } else {
                now += random.nextInt(random.nextInt(50) == 0 ? 2000 : 3);
                server.step(random);
            }
        }
    }

    /** Some starts turn encryption on or off. The start itself may be cut short, again and again. */
    private void restart(boolean losesPower) throws IOException {
        disk.capacity = Long.MAX_VALUE;
        if (random.nextInt(8) == 0) {
            encryption = encryption.isOn() ? Encryption.of(null, TestKeys.FIRST) : Encryption.of(TestKeys.FIRST, null);
        }
        for (boolean isUp = false, isDark = losesPower; !isUp; isDark = random.nextBoolean()) {
            if (isDark) {
                disk.losePower();
            }
            disk.resume();
            if (random.nextInt(3) == 0) {
                disk.stopAfter(random.nextInt(40));
            }
            try {
                server = new SimulatedServer(disk, SimulatedServer.convert(disk, encryption), clock, random);
                server.settle();
                disk.change();
                isUp = true;
            } catch (IOException | UncheckedIOException | IllegalStateException e) {
                requireSimulated(e, Ending.KILL);
            }
        }
        disk.resume();
    }

    private static void requireSimulated(Exception failure, Ending ending) {
        if (!String.valueOf(failure.getMessage())
                        .contains(ending == Ending.FULL_DISK ? "the process is dead" : "simulated:")
                || ending == Ending.LOW_DISK) {
            throw new AssertionError(failure);
        }
    }

    private void audit(boolean hasRestarted) {
        server.settle();
        RandomClients auditor = clients();
        RandomClients.QUEUES.forEach(queue -> clientKnowledge.checkHidden(queue, auditor.browse(queue), now));
        auditor.recoverBranches();
        now += RandomClients.LONGEST_HIDING_MILLIS;
        server.settle();
        Map<String, List<Integer>> found = new TreeMap<>();
        RandomClients.QUEUES.forEach(queue -> found.put(queue, auditor.browse(queue)));
        auditor.leave();

        clientKnowledge.audit(found, hasRestarted);
        streams.audit(server, hasRestarted, () -> {
            now += 100;
            server.settle();
        });
        for (String queue : List.of("plain", "sqs", RandomClients.FIFO)) {
            assertThat(found.get(queue).stream()
                            .collect(Collectors.groupingBy(clientKnowledge.senders::get))
                            .values())
                    .allSatisfy(ofOneClient ->
                            assertThat(ofOneClient).as("the order of %s", queue).isSorted());
        }
    }
}

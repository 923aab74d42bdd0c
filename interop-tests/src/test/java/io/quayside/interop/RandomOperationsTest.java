package io.quayside.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded sequences of operations must have the same outcomes on both servers, down to the reply texts. */
class RandomOperationsTest {
    private static final int STEPS = 200;

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("seeds", 12));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void bothServersTellTheSameStory(long seed) throws Exception {
        String prefix = UUID.randomUUID().toString().substring(0, 8) + "-";
        List<String> expected = play(AmqpServer.RABBITMQ, new Operations(seed, prefix));
        List<String> actual = play(AmqpServer.QUAYSIDE, new Operations(seed, prefix));

        for (int step = 0; step < STEPS; step++) {
            assertThat(actual.get(step))
                    .as("after%n%s%n", String.join("\n", expected.subList(0, step)))
                    .isEqualTo(expected.get(step));
        }
    }

    private static List<String> play(AmqpServer server, Operations operations) throws Exception {
        List<String> story = new ArrayList<>();
        try (Player first = new Player(server, false);
                Player second = new Player(server, operations.transactional)) {
            List<Player> players = List.of(first, second);
            for (int step = 0; step < STEPS; step++) {
                Operations.Operation operation = operations.next(step);
                String outcome = players.get(operation.client()).perform(operation.action());
                List<String> counts = countsOnceStill(players, operations.queues);
                story.add("%d client %d %s -> %s; %s %s; %s"
                        .formatted(
                                step,
                                operation.client(),
                                operation.description(),
                                outcome,
                                first.news(),
                                second.news(),
                                counts));
            }
        }
        return story;
    }

    /** RabbitMQ's queues pass messages on in their own time. Each has done so once it has answered a question. */
    private static List<String> countsOnceStill(List<Player> players, List<String> queues) throws IOException {
        List<String> counts = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            counts.clear();
            for (String queue : queues) {
                String count = players.get(0).look(queue);
                counts.add(count.equals("405") ? players.get(1).look(queue) : count);
            }
        }
        for (Player player : players) {
            player.catchUp();
        }
        return counts;
    }
}

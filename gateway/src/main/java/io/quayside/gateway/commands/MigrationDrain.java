package io.quayside.gateway.commands;

import static io.quayside.gateway.commands.ManagementClient.path;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.bridge.migration.Migration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Waits while Quayside empties the side that is being left, until that side's own counts agree. */
record MigrationDrain(Brokers brokers, MigrationDirection direction, List<String> vhosts, boolean force) {
    private static final Duration QUIET = MigrationEndChecks.API_LAG;
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration TIME_TO_RECOVER = Duration.ofMinutes(1);

    /** Returns each vhost's last status, once nothing has moved for a while and the side itself says that it is empty. */
    Map<String, JsonNode> await() throws InterruptedException {
        long movedBefore = -1;
        long movedAt = System.nanoTime();
        long backlogAt = movedAt;
        try (Progress progress = new Progress("messages")) {
            while (true) {
                Map<String, JsonNode> statuses = new TreeMap<>();
                vhosts.forEach(
                        vhost -> statuses.put(vhost, brokers.quayside.get(path("bridges", vhost, Brokers.BRIDGE))));
                long now = System.nanoTime();
                long moved = sum(statuses, "moved_in") + sum(statuses, "moved_out") + sum(statuses, "parked");
                long waiting = sum(statuses, direction.inwards() ? "ready_there" : "ready_here");
                Optional<JsonNode> troubled = statuses.values().stream()
                        .filter(status -> !status.path("state").asText().equals("running"))
                        .findFirst();
                movedAt = moved == movedBefore ? movedAt : now;
                backlogAt = troubled.isPresent() || waiting > Math.max(0, moved - movedBefore) ? now : backlogAt;
                movedBefore = moved;
                if (moved + waiting > 0) {
                    progress.show(moved, moved + waiting);
                }
                boolean isFlowing = now - movedAt < QUIET.toNanos();
                if (troubled.isPresent() || waiting > 0) {
                    requireHope(troubled, now - movedAt);
                } else if (isDone(statuses, isFlowing, now - backlogAt > QUIET.toNanos())) {
                    return statuses;
                }
                if (now - backlogAt > PATIENCE.toNanos()) {
                    requireProgress(statuses, isFlowing);
                }
                Thread.sleep(Brokers.POLL_MILLIS);
            }
        }
    }

    /** @param hasKeptUp whether the migration has seen no backlog for as long as RabbitMQ's API can be behind */
    private boolean isDone(Map<String, JsonNode> statuses, boolean isFlowing, boolean hasKeptUp) {
        if (!force) {
            return !isFlowing && hasKeptUp && isEmpty(statuses);
        }
        // Producers that are forced out may go on publishing, so then the counts need only be known, and not be zero.
        Predicate<QueueSnapshot> isUnfinished = (isFlowing && hasKeptUp)
                ? queue -> queue.count(QueueSnapshot.READY).isEmpty()
                : queue -> queue.mayHave(QueueSnapshot.READY);
        return statuses.values().stream()
                        .allMatch(status -> status.path("round").asLong() > 1)
                && unfinishedQueues(statuses, isUnfinished).isEmpty();
    }

    boolean isEmpty(Map<String, JsonNode> statuses) {
        return unfinishedQueues(statuses, queue -> queue.mayHave(QueueSnapshot.MESSAGES))
                .isEmpty();
    }

    /** The shared queues on the side that is being left that pass the test, and those that the migration has yet to notice. */
    private List<QueueSnapshot> unfinishedQueues(Map<String, JsonNode> statuses, Predicate<QueueSnapshot> test) {
        List<QueueSnapshot> unfinished = new ArrayList<>();
        statuses.forEach((vhost, status) -> {
            Set<String> noticed = sharedQueues(status);
            Map<String, QueueSnapshot> receiving = direction.receivingQueues(vhost);
            direction.leftQueues(vhost).forEach((name, queue) -> {
                boolean isShared = receiving.containsKey(name)
                        && Stream.of(queue, receiving.get(name))
                                .noneMatch(half -> half.isStream() || half.isExclusive());
                if (isShared
                        ? !noticed.contains(name) || test.test(queue)
                        : Migration.isItsOwn(name) && test.test(queue)) {
                    unfinished.add(queue);
                }
            });
        });
        return unfinished;
    }

    private void requireProgress(Map<String, JsonNode> statuses, boolean isFlowing) {
        Map<Boolean, List<String>> byKnown =
                unfinishedQueues(statuses, queue -> queue.mayHave(force ? QueueSnapshot.READY : QueueSnapshot.MESSAGES))
                        .stream()
                        .collect(Collectors.partitioningBy(
                                queue -> queue.count(QueueSnapshot.MESSAGES).isPresent(),
                                Collectors.mapping(QueueSnapshot::toString, Collectors.toList())));
        List<String> unknown = requireNonNull(byKnown.get(false));
        List<String> held = requireNonNull(byKnown.get(true));
        String side = direction.leftName();
        if (!unknown.isEmpty()) {
            throw unfinished(
                    side + " does not say how many messages are in " + String.join(", ", unknown) + ". Mend that");
        } else if (isFlowing && !force) {
            throw unfinished("producers still publish to " + side + ". Move them");
        } else if (!isFlowing && !held.isEmpty()) {
            throw unfinished("clients of " + side + " hold messages of " + String.join(", ", held) + ". Stop them");
        }
    }

    private static void requireHope(Optional<JsonNode> troubled, long stillNanos) {
        if (stillNanos > TIME_TO_RECOVER.toNanos()
                || troubled.filter(status -> status.path("state").asText().matches("halted|paused"))
                        .isPresent()) {
            throw unfinished("nothing moves"
                    + troubled.map(status -> ": "
                                    + status.path("last_error")
                                            .asText(status.path("state").asText()))
                            .orElse("")
                    + ". Mend that");
        }
    }

    private static Failure unfinished(String whyAndWhatToDo) {
        return new Failure(
                Failure.Kind.REFUSED,
                whyAndWhatToDo + ", and run this again. Until then, Quayside goes on moving what it can.");
    }

    static Set<String> sharedQueues(JsonNode status) {
        return status.path("shared_queues").valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    }

    /** Of the counts that are known. A migration that cannot count a queue is not in the state "running". */
    private static long sum(Map<String, JsonNode> statuses, String field) {
        return statuses.values().stream()
                .flatMap(status -> status.path("queues").valueStream())
                .mapToLong(queue -> queue.path(field).asLong())
                .sum();
    }
}

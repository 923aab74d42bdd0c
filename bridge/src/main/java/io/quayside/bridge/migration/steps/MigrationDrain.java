package io.quayside.bridge.migration.steps;

import static io.quayside.bridge.management.ManagementClient.path;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.bridge.management.ManagementException;
import io.quayside.bridge.management.ManagementException.Reason;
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

/** Waits while the migration's bridges empty one broker, until that broker's own counts confirm that it is empty. */
record MigrationDrain(
        BrokerPair brokers, MigrationDirection direction, List<String> vhosts, boolean force, DrainListener listener) {
    private static final Duration QUIET_PERIOD = MigrationEndChecks.API_LAG;
    private static final Duration STALL_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration RECOVERY_TIMEOUT = Duration.ofMinutes(1);

    /**
     * Returns each vhost's last status, once nothing has moved for a while and the broker itself reports no messages.
     */
    Map<String, JsonNode> await() throws InterruptedException {
        long movedBefore = -1;
        long movedAt = System.nanoTime();
        long backlogAt = movedAt;

        while (true) {
            Map<String, JsonNode> statuses = new TreeMap<>();
            vhosts.forEach(
                    vhost -> statuses.put(vhost, brokers.quayside.get(path("bridges", vhost, BrokerPair.BRIDGE_NAME))));
            long now = System.nanoTime();
            long moved = sum(statuses, direction.inwards() ? "moved_in" : "moved_out", this::isBeingEmptied)
                    + sum(statuses, "parked", this::isBeingEmptied);
            long waiting =
                    sum(statuses, direction.inwards() ? "ready_there" : "ready_here", MigrationDrain::holdsUpTheEnd);
            boolean awaitsExpiry = sum(
                            statuses,
                            "ready_there",
                            row -> row.path("awaits_expiry").asBoolean())
                    > 0;
            Optional<JsonNode> troubled = statuses.values().stream()
                    .filter(status -> !status.path("state").asText().equals("running"))
                    .findFirst();
            movedAt = moved == movedBefore && !awaitsExpiry ? movedAt : now;
            backlogAt = troubled.isPresent() || awaitsExpiry || waiting > Math.max(0, moved - movedBefore)
                    ? now
                    : backlogAt;
            movedBefore = moved;
            if (moved + waiting > 0) {
                listener.onProgress(moved, moved + waiting);
            }
            boolean isFlowing = now - movedAt < QUIET_PERIOD.toNanos();
            if (troubled.isPresent() || waiting > 0) {
                requireRecoverable(troubled, now - movedAt);
            } else if (isDone(statuses, isFlowing, now - backlogAt > QUIET_PERIOD.toNanos())) {
                return statuses;
            }
            if (now - backlogAt > STALL_TIMEOUT.toNanos()) {
                requireProgress(statuses, isFlowing);
            }
            Thread.sleep(BrokerPair.POLL_MILLIS);
        }
    }

    /** @param hasKeptUp whether the migration has seen no backlog for as long as RabbitMQ's API can lag */
    private boolean isDone(Map<String, JsonNode> statuses, boolean isFlowing, boolean hasKeptUp) {
        if (!force) {
            return !isFlowing && hasKeptUp && isEmpty(statuses);
        }
        // Under --force, producers may go on publishing. The counts then need only be known, and need not be zero.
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

    /**
     * The queues of the broker being emptied that pass the test, and the shared queues that the bridge has yet to
     * notice.
     */
    private List<QueueSnapshot> unfinishedQueues(Map<String, JsonNode> statuses, Predicate<QueueSnapshot> test) {
        List<QueueSnapshot> unfinished = new ArrayList<>();
        statuses.forEach((vhost, status) -> {
            Set<String> noticed = sharedQueues(status);
            Map<String, QueueSnapshot> receiving = direction.targetQueues(vhost);
            direction.sourceQueues(vhost).forEach((name, queue) -> {
                boolean isShared = receiving.containsKey(name)
                        && Stream.of(queue, receiving.get(name))
                                .noneMatch(half -> half.isExclusive() || half.isHelper())
                        && queue.isStream() == receiving.get(name).isStream();
                // A stream keeps its messages, so only the bridge can say what is left to copy.
                if (isShared
                        ? !noticed.contains(name) || (!queue.isStream() && test.test(queue))
                        : queue.isHelper() && test.test(queue)) {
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
        String side = direction.sourceName();
        if (!unknown.isEmpty()) {
            throw unfinished(
                    side + " does not say how many messages are in " + String.join(", ", unknown) + ". Mend that");
        } else if (isFlowing && !force) {
            throw unfinished("producers still publish to " + side + ". Move them");
        } else if (!isFlowing && !held.isEmpty()) {
            throw unfinished("clients of " + side + " hold messages of " + String.join(", ", held) + ". Stop them");
        }
    }

    private static void requireRecoverable(Optional<JsonNode> troubled, long stillNanos) {
        if (stillNanos > RECOVERY_TIMEOUT.toNanos()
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

    private static ManagementException unfinished(String whyAndWhatToDo) {
        return new ManagementException(
                Reason.REFUSED,
                whyAndWhatToDo + ", and run this again. Until then, Quayside goes on moving what it can.");
    }

    /** Whatever comes from RabbitMQ shows that it is in use. What goes to it may be for its own queues, which stay. */
    private boolean isBeingEmptied(JsonNode row) {
        return direction.inwards() || row.path("home").asText().equals("both");
    }

    private static boolean holdsUpTheEnd(JsonNode row) {
        return List.of("both", "helper").contains(row.path("home").asText());
    }

    static Set<String> sharedQueues(JsonNode status) {
        return status.path("shared_queues").valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    }

    /**
     * Adds up the counts that are known. That suffices, as a bridge that cannot count a queue is not in the state
     * "running".
     */
    private static long sum(Map<String, JsonNode> statuses, String field, Predicate<JsonNode> rows) {
        return statuses.values().stream()
                .flatMap(status -> status.path("queues").valueStream())
                .filter(rows)
                .mapToLong(queue -> queue.path(field).asLong())
                .sum();
    }
}

package io.quayside.gateway.commands;

import static io.quayside.gateway.commands.ManagementClient.path;
import static io.quayside.gateway.commands.Screen.column;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.quayside.bridge.migration.Migration;
import io.quayside.bridge.rabbit.RabbitLink;
import io.quayside.bridge.rabbit.RabbitSource;
import io.quayside.core.topology.Resource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Finishes or aborts: empties the side that is being left, checks that with its own counts, and parts the brokers. */
final class MigrationEnd {
    /** RabbitMQ's API is up to five seconds behind. */
    private static final Duration QUIET = Duration.ofSeconds(6);

    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration TIME_TO_RECOVER = Duration.ofMinutes(1);

    private final Brokers brokers;
    private final boolean inwards;
    private final boolean force;
    private final ManagementClient left;
    private final String leftName;

    MigrationEnd(Brokers brokers, boolean inwards, boolean force) {
        this.brokers = brokers;
        this.inwards = inwards;
        this.force = force;
        this.left = inwards ? brokers.old : brokers.quayside;
        this.leftName = inwards ? "RabbitMQ" : "Quayside";
    }

    void run(Screen screen) throws InterruptedException {
        Map<String, JsonNode> present = brokers.quayside
                .get("vhosts")
                .valueStream()
                .collect(Collectors.toMap(vhost -> vhost.path("name").asText(), vhost -> vhost));
        List<String> vhosts = brokers.vhosts().stream()
                .filter(vhost -> inwards || present.containsKey(vhost))
                .toList();
        if (inwards) {
            brokers.requireNoObjection();
        }
        if (!force) {
            vhosts.stream()
                    .filter(present::containsKey)
                    .forEach(vhost -> requireRoom(
                            vhost,
                            requireNonNull(present.get(vhost))
                                    .path("messages_delayed")
                                    .asLong()));
            awaitConsumersGone(vhosts);
        }
        List<String> notes = new ArrayList<>(inwards ? copyWhatIsMissing(present.keySet()) : List.of());
        for (String vhost : vhosts) {
            brokers.join(vhost, inwards ? "finish" : "abort");
        }
        Map<String, JsonNode> statuses = drain(vhosts);
        ArrayNode rows = JsonNodeFactory.instance.arrayNode();
        statuses.forEach((vhost, status) -> {
            reconcile(vhost, status, rows, notes);
            brokers.quayside.delete(path("bridges", vhost, Brokers.BRIDGE));
        });
        if (screen.asJson()) {
            screen.result(Map.of("queues", rows, "notes", notes), "");
            return;
        }
        screen.table(
                rows,
                column("VHOST", "/vhost"),
                column("QUEUE", "/name"),
                column("FOUND", "/found"),
                column("MOVED", "/moved"),
                column("REPEATED", "/repeated"),
                column("PARKED", "/parked"),
                column("LEFT ON " + leftName.toUpperCase(Locale.ROOT), "/left"));
        notes.forEach(note -> screen.done("Note: " + Screen.line(note)));
        screen.done((inwards ? "Finished." : "Aborted. Quayside keeps the definitions.")
                + " What was added to RabbitMQ is removed.");
    }

    /** Two halves of a queue that are each within its limit may not be together. */
    private void requireRoom(String vhost, long delayedOnQuayside) {
        if (!inwards && delayedOnQuayside > 0) {
            throw new Failure(
                    Failure.Kind.REFUSED,
                    "vhost '%s' on Quayside has %s whose delay has not ended. Wait for that, or leave them there with --force"
                            .formatted(vhost, Messages.count(delayedOnQuayside)));
        }
        Map<JsonNode, JsonNode> leaving = left.get(path("queues", vhost))
                .valueStream()
                .collect(Collectors.toMap(queue -> queue.path("name"), queue -> queue));
        for (JsonNode queue : (inwards ? brokers.quayside : brokers.old).get(path("queues", vhost))) {
            JsonNode other = leaving.getOrDefault(queue.path("name"), MissingNode.getInstance());
            Map.of("max-length", "messages_ready", "max-length-bytes", "message_bytes_ready")
                    .forEach((limit, count) -> {
                        long together =
                                queue.path(count).asLong() + other.path(count).asLong();
                        if (other.path(count).asLong() > 0
                                && Brokers.setting(queue, limit).anyMatch(most -> together > most.asLong())) {
                            throw new Failure(
                                    Failure.Kind.REFUSED,
                                    "the two halves of %s come to %d, which is over its %s. Consume some, raise the limit, or let it overflow with --force"
                                            .formatted(
                                                    Resource.queue(queue.path("name")
                                                                    .asText())
                                                            .describeIn(vhost),
                                                    together,
                                                    limit));
                        }
                    });
        }
    }

    private static Map<String, Long> depths(ManagementClient side, String vhost) {
        return side.get(path("queues", vhost) + "?columns=name,messages")
                .valueStream()
                .collect(Collectors.toMap(
                        queue -> queue.path("name").asText(),
                        queue -> queue.path("messages").asLong(),
                        Long::sum,
                        TreeMap::new));
    }

    private void awaitConsumersGone(List<String> vhosts) throws InterruptedException {
        for (long until = System.nanoTime() + QUIET.toNanos(); ; Thread.sleep(Brokers.POLL_MILLIS)) {
            Set<String> consumed = new TreeSet<>();
            for (String vhost : vhosts) {
                Set<String> onRabbit = depths(brokers.old, vhost).keySet();
                left.get(path("consumers", vhost))
                        .valueStream()
                        .filter(consumer ->
                                !consumer.path("consumer_tag").asText().equals(RabbitSource.TAG))
                        .map(consumer -> consumer.at("/queue/name").asText())
                        .filter(onRabbit::contains)
                        .forEach(queue -> consumed.add(Resource.queue(queue).describeIn(vhost)));
            }
            if (consumed.isEmpty()) {
                return;
            } else if (System.nanoTime() - until > 0) {
                throw new Failure(
                        Failure.Kind.REFUSED,
                        leftName + " still has consumers, which would get nothing more. Move them, or use --force:\n  "
                                + String.join("\n  ", consumed));
            }
        }
    }

    /** Where Quayside has one of the vhost's queues, only the queues that came later and hold messages: what was deleted since must stay so. */
    private List<String> copyWhatIsMissing(Set<String> present) {
        OldDefinitions definitions = brokers.definitions();
        for (String vhost : brokers.vhosts()) {
            Map<String, Long> depths = depths(brokers.old, vhost);
            if (present.contains(vhost)
                    && !Collections.disjoint(
                            depths.keySet(), depths(brokers.quayside, vhost).keySet())) {
                definitions.keepOnlyNewQueues(vhost, queue -> depths.getOrDefault(queue, 0L) > 0);
            }
        }
        return brokers.copy(definitions).stream()
                .map(what -> "not carried over: " + what)
                .toList();
    }

    /** Returns each vhost's last status, once nothing has moved for a while and the side itself says that it is empty. */
    private Map<String, JsonNode> drain(List<String> vhosts) throws InterruptedException {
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
                long waiting = sum(statuses, inwards ? "ready_there" : "ready_here");
                Optional<JsonNode> troubled = statuses.values().stream()
                        .filter(status -> !status.path("state").asText().equals("running"))
                        .findFirst();
                movedAt = moved == movedBefore ? movedAt : now;
                backlogAt = troubled.isPresent() || waiting > Math.max(0, moved - movedBefore) ? now : backlogAt;
                movedBefore = moved;
                if (moved + waiting > 0) {
                    progress.show(moved, moved + waiting);
                }
                if (troubled.isPresent() || waiting > 0) {
                    requireHope(troubled, now - movedAt);
                } else if (force
                        ? statuses.values().stream()
                                .allMatch(status -> status.path("round").asLong() > 1)
                        : now - Math.max(movedAt, backlogAt) > QUIET.toNanos()
                                && held(statuses).isEmpty()) {
                    return statuses;
                }
                if (!force && now - backlogAt > PATIENCE.toNanos()) {
                    throw unfinished(
                            now - movedAt < QUIET.toNanos()
                                    ? "producers still publish to " + leftName + ". Move them"
                                    : "clients of " + leftName + " hold messages of "
                                            + String.join(", ", held(statuses)) + ". Stop them");
                }
                Thread.sleep(Brokers.POLL_MILLIS);
            }
        }
    }

    private void requireHope(Optional<JsonNode> troubled, long stillNanos) {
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

    private Failure unfinished(String whyAndWhatToDo) {
        return new Failure(
                Failure.Kind.REFUSED,
                whyAndWhatToDo + ", and run this again. Until then, Quayside goes on moving what it can.");
    }

    private List<String> held(Map<String, JsonNode> statuses) {
        List<String> held = new ArrayList<>();
        statuses.forEach((vhost, status) -> {
            Set<String> shared = shared(status);
            depths(left, vhost).forEach((queue, depth) -> {
                if (depth > 0 && shared.contains(queue)) {
                    held.add(Resource.queue(queue).describeIn(vhost));
                }
            });
        });
        return held;
    }

    private void reconcile(String vhost, JsonNode status, ArrayNode rows, List<String> notes) {
        Set<String> shared = shared(status);
        Map<String, JsonNode> counts = status.path("queues")
                .valueStream()
                .collect(Collectors.toMap(queue -> queue.path("name").asText(), queue -> queue));
        depths(left, vhost).forEach((queue, depth) -> {
            JsonNode count = counts.getOrDefault(queue, MissingNode.getInstance());
            if (shared.contains(queue)) {
                rows.addObject()
                        .put("vhost", vhost)
                        .put("name", queue)
                        .put(
                                "found",
                                count.path(inwards ? "found_there" : "found_here")
                                        .asLong())
                        .put(
                                "moved",
                                count.path(inwards ? "moved_in" : "moved_out").asLong())
                        .put("repeated", count.path("repeated").asLong())
                        .put("parked", count.path("parked").asLong())
                        .put("left", depth);
            } else if (depth > 0 && !Migration.isItsOwn(queue)) {
                notes.add("%s keeps %s on %s: it is a stream, is exclusive, or is not on the other side"
                        .formatted(Resource.queue(queue).describeIn(vhost), Messages.count(depth), leftName));
            }
        });
        long idle = !inwards
                ? 0
                : brokers.old
                        .get(path("vhosts", vhost, "connections"))
                        .valueStream()
                        .filter(connection ->
                                !connection.path("user_provided_name").asText().startsWith(RabbitLink.CONNECTION_NAME))
                        .count();
        if (idle > 0) {
            notes.add("RabbitMQ's vhost '%s' still has %s. What is published there from now on stays there"
                    .formatted(vhost, OldDefinitions.count(idle, "connection")));
        }
    }

    private static Set<String> shared(JsonNode status) {
        return status.path("shared_queues").valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    }

    private static long sum(Map<String, JsonNode> statuses, String field) {
        return statuses.values().stream()
                .flatMap(status -> status.path("queues").valueStream())
                .mapToLong(queue -> queue.path(field).asLong())
                .sum();
    }
}

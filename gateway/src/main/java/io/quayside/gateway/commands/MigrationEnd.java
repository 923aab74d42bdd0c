package io.quayside.gateway.commands;

import static io.quayside.gateway.commands.ManagementClient.path;
import static io.quayside.gateway.commands.Screen.column;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.quayside.bridge.migration.Migration;
import io.quayside.bridge.migration.definitions.ExportedItem;
import io.quayside.bridge.rabbit.RabbitLink;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finishes or aborts: brings the definitions together, empties the side that is being left, and parts the brokers. */
final class MigrationEnd {
    private final Brokers brokers;
    private final MigrationDirection direction;
    private final boolean force;
    private final Set<String> notes = new LinkedHashSet<>();
    private final Set<ExportedItem.Id> copied = new LinkedHashSet<>();

    MigrationEnd(Brokers brokers, boolean inwards, boolean force) {
        this.brokers = brokers;
        this.direction = new MigrationDirection(brokers, inwards);
        this.force = force;
    }

    void run(Screen screen) throws InterruptedException {
        List<String> present = brokers.quayside
                .get("vhosts")
                .valueStream()
                .map(vhost -> vhost.path("name").asText())
                .toList();
        List<String> vhosts = brokers.vhosts().stream()
                .filter(vhost -> direction.inwards() || present.contains(vhost))
                .toList();
        MigrationEndChecks checks = new MigrationEndChecks(brokers, direction, vhosts);
        if (direction.inwards()) {
            new MigrationObstacles(brokers).requireNone();
        } else {
            new MigrationObstacles(brokers).requireQueuesAvailable(vhosts);
        }
        if (!force) {
            checks.requireNothingDelayed();
            vhosts.stream().filter(present::contains).forEach(checks::requireRoom);
            checks.awaitConsumersGone();
        }
        settleDefinitions();
        for (String vhost : vhosts) {
            brokers.join(vhost, direction.inwards() ? "finish" : "abort");
        }
        Map<String, JsonNode> statuses = drain(vhosts, checks);
        ArrayNode rows = JsonNodeFactory.instance.arrayNode();
        statuses.forEach((vhost, status) -> {
            reconcile(vhost, status, rows);
            brokers.quayside.delete(path("bridges", vhost, Brokers.BRIDGE));
        });
        if (direction.inwards()) {
            noteConnections(vhosts);
        }
        show(screen, rows);
    }

    /** A drain can take hours, so what was checked before it is checked again after it. */
    private Map<String, JsonNode> drain(List<String> vhosts, MigrationEndChecks checks) throws InterruptedException {
        MigrationDrain drain = new MigrationDrain(brokers, direction, vhosts, force);
        while (true) {
            Map<String, JsonNode> statuses = drain.await();
            int copiedBefore = copied.size();
            settleDefinitions();
            if (force) {
                notes.addAll(checks.delayedMessages());
            } else {
                checks.requireNothingDelayed();
                checks.awaitConsumersGone();
            }
            if (copied.size() == copiedBefore && (force || drain.isEmpty(statuses))) {
                return statuses;
            }
        }
    }

    private void settleDefinitions() {
        if (!direction.inwards()) {
            refuseUnlessForced(
                    "RabbitMQ lacks what has been added to Quayside or changed there since start. Make it on RabbitMQ, undo it on Quayside,",
                    MigrationDefinitions.atEnd(brokers, Set.of()).onlyOnQuayside().stream()
                            .map(Object::toString)
                            .toList(),
                    "RabbitMQ lacks ");
            return;
        }
        MigrationDefinitions definitions = MigrationDefinitions.atEnd(brokers, queuesHoldingMessages());
        notes.addAll(definitions.notes());
        MigrationDefinitions.Outcome outcome = definitions.copy();
        copied.addAll(outcome.added());
        List<String> unsettled = new ArrayList<>(definitions.conflicts());
        for (ExportedItem.Id failed : outcome.failed()) {
            unsettled.add(outcome.leftOut().stream()
                    .filter(line -> line.startsWith(failed + ":"))
                    .findFirst()
                    .orElse(failed.toString()));
        }
        outcome.leftOut().forEach(what -> notes.add("not carried over: " + what));
        refuseUnlessForced(
                "Some of what has changed on RabbitMQ since start cannot be brought over. Make the two brokers agree,",
                unsettled,
                "not carried over: ");
    }

    private void refuseUnlessForced(String whyAndWhatToDo, List<String> items, String asNote) {
        if (!force && !items.isEmpty()) {
            throw new Failure(
                    Failure.Kind.REFUSED,
                    whyAndWhatToDo + " or go without it by --force:\n  " + String.join("\n  ", items));
        }
        items.forEach(item -> notes.add(asNote + item));
    }

    private Set<ExportedItem.Id> queuesHoldingMessages() {
        return brokers.vhosts().stream()
                .flatMap(vhost -> brokers.queuesOnRabbit(vhost).values().stream())
                .filter(queue -> !queue.isStream() && queue.mayHave(QueueSnapshot.MESSAGES))
                .map(queue -> ExportedItem.Id.of(ExportedItem.Kind.QUEUE, queue.vhost(), queue.name()))
                .collect(Collectors.toSet());
    }

    private void reconcile(String vhost, JsonNode status, ArrayNode rows) {
        boolean inwards = direction.inwards();
        Set<String> shared = MigrationDrain.sharedQueues(status);
        Map<String, JsonNode> counts = status.path("queues")
                .valueStream()
                .collect(Collectors.toMap(queue -> queue.path("name").asText(), queue -> queue));
        direction.leftQueues(vhost).forEach((name, queue) -> {
            JsonNode count = counts.getOrDefault(name, MissingNode.getInstance());
            OptionalLong left = queue.count(QueueSnapshot.MESSAGES);
            if (shared.contains(name)) {
                rows.addObject()
                        .put("vhost", vhost)
                        .put("name", name)
                        .put(
                                "found",
                                count.path(inwards ? "found_there" : "found_here")
                                        .asLong())
                        .put(
                                "moved",
                                count.path(inwards ? "moved_in" : "moved_out").asLong())
                        .put("repeated", count.path("repeated").asLong())
                        .put("parked", count.path("parked").asLong())
                        .put("left", queue.countForJson(QueueSnapshot.MESSAGES));
            } else if (queue.mayHave(QueueSnapshot.MESSAGES) && !Migration.isItsOwn(name)) {
                notes.add("%s keeps %s on %s: it is a stream, is exclusive, or is not on the other side"
                        .formatted(
                                queue,
                                left.isPresent() ? Messages.count(left.getAsLong()) : "an unknown number of messages",
                                direction.leftName()));
            }
        });
    }

    /** With statistics off, a vhost's own list of connections is always empty, and this one has no names. */
    private void noteConnections(List<String> vhosts) {
        brokers.old
                .get("connections?columns=vhost,user_provided_name")
                .valueStream()
                .filter(connection ->
                        !connection.path("user_provided_name").asText().startsWith(RabbitLink.CONNECTION_NAME))
                .map(connection -> connection.path("vhost").asText())
                .filter(vhosts::contains)
                .collect(Collectors.groupingBy(vhost -> vhost, TreeMap::new, Collectors.counting()))
                .forEach((vhost, idle) ->
                        notes.add("RabbitMQ's vhost '%s' still has %s. What is published there from now on stays there"
                                .formatted(vhost, OldDefinitions.count(idle, "connection"))));
    }

    private void show(Screen screen, ArrayNode rows) {
        List<String> brought = copied.stream().map(Object::toString).toList();
        if (screen.asJson()) {
            screen.result(Map.of("queues", rows, "copied", brought, "notes", notes), "");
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
                MigrationPlan.countColumn("LEFT ON " + direction.leftName().toUpperCase(Locale.ROOT), "left"));
        brought.forEach(item -> screen.done("Copied " + Screen.line(item)));
        notes.forEach(note -> screen.done("Note: " + Screen.line(note)));
        screen.done((direction.inwards() ? "Finished." : "Aborted. Quayside keeps the definitions.")
                + " What was added to RabbitMQ is removed.");
    }
}

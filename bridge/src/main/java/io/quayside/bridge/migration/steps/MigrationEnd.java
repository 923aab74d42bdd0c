package io.quayside.bridge.migration.steps;

import static io.quayside.bridge.management.ManagementClient.path;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.quayside.bridge.management.ManagementException;
import io.quayside.bridge.management.ManagementException.Reason;
import io.quayside.bridge.migration.definitions.ExportedItem;
import io.quayside.bridge.rabbit.RabbitConnector;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The steps {@code finish} and {@code abort}: reconciles the definitions, empties one broker, and removes the bridges.
 */
public final class MigrationEnd {
    private final BrokerPair brokers;
    private final MigrationDirection direction;
    private final boolean force;
    private final DrainListener listener;
    private final Set<String> notes = new LinkedHashSet<>();
    private final Set<ExportedItem.Id> copied = new LinkedHashSet<>();

    /**
     * The components of this record and of {@link QueueTotals} are the fields that {@code --json} prints.
     *
     * @param copied the definitions that were copied because they had changed on RabbitMQ since {@code start}
     */
    public record Report(List<QueueTotals> queues, List<String> copied, List<String> notes) {}

    /**
     * @param found how many messages the broker that was emptied had when the step began
     * @param left how many messages only that broker has, or null if it does not say
     */
    public record QueueTotals(
            String vhost,
            String name,
            long found,
            long moved,
            long repeated,
            long parked,
            @Nullable Long left) {}

    private MigrationEnd(BrokerPair brokers, boolean inwards, boolean force, DrainListener listener) {
        this.brokers = brokers;
        this.direction = new MigrationDirection(brokers, inwards);
        this.force = force;
        this.listener = listener;
    }

    /** Moves every message to Quayside. */
    public static Report finish(BrokerPair brokers, boolean force, DrainListener listener) throws InterruptedException {
        return new MigrationEnd(brokers, true, force, listener).run();
    }

    /** Moves every message back to RabbitMQ. */
    public static Report abort(BrokerPair brokers, boolean force, DrainListener listener) throws InterruptedException {
        return new MigrationEnd(brokers, false, force, listener).run();
    }

    private Report run() throws InterruptedException {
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
        List<QueueTotals> rows = new ArrayList<>();
        statuses.forEach((vhost, status) -> {
            reconcile(vhost, status, rows);
            brokers.quayside.delete(path("bridges", vhost, BrokerPair.BRIDGE_NAME));
        });
        if (direction.inwards()) {
            noteConnections(vhosts);
        }
        return new Report(rows, copied.stream().map(Object::toString).toList(), List.copyOf(notes));
    }

    /** A drain can take hours, so the checks that came before it are repeated after it. */
    private Map<String, JsonNode> drain(List<String> vhosts, MigrationEndChecks checks) throws InterruptedException {
        MigrationDrain drain = new MigrationDrain(brokers, direction, vhosts, force, listener);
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
            throw new ManagementException(
                    Reason.REFUSED, whyAndWhatToDo + " or go without it by --force:\n  " + String.join("\n  ", items));
        }
        items.forEach(item -> notes.add(asNote + item));
    }

    private Set<ExportedItem.Id> queuesHoldingMessages() {
        return brokers.vhosts().stream()
                .flatMap(vhost -> brokers.queuesOnRabbit(vhost).values().stream())
                .filter(queue -> queue.mayHave(QueueSnapshot.MESSAGES))
                .map(queue -> ExportedItem.Id.of(ExportedItem.Kind.QUEUE, queue.vhost(), queue.name()))
                .collect(Collectors.toSet());
    }

    private void reconcile(String vhost, JsonNode status, List<QueueTotals> rows) {
        boolean inwards = direction.inwards();
        Set<String> shared = MigrationDrain.sharedQueues(status);
        Map<String, JsonNode> counts = status.path("queues")
                .valueStream()
                .collect(Collectors.toMap(queue -> queue.path("name").asText(), queue -> queue, (one, apart) -> one));
        direction.sourceQueues(vhost).forEach((name, queue) -> {
            JsonNode count = counts.getOrDefault(name, MissingNode.getInstance());
            OptionalLong left = queue.count(QueueSnapshot.MESSAGES);
            if (shared.contains(name)) {
                rows.add(new QueueTotals(
                        vhost,
                        name,
                        count.path(inwards ? "found_there" : "found_here").asLong(),
                        count.path(inwards ? "moved_in" : "moved_out").asLong(),
                        count.path("repeated").asLong(),
                        count.path("parked").asLong(),
                        queue.isStream() ? Long.valueOf(0) : queue.countOrNull(QueueSnapshot.MESSAGES)));
                if (queue.isStream()) {
                    notes.add("%s is a stream, so %s keeps its copy of the messages"
                            .formatted(queue, direction.sourceName()));
                }
            } else if (queue.mayHave(QueueSnapshot.MESSAGES) && !queue.isHelper()) {
                notes.add("%s keeps %s on %s: it is exclusive, or the other side has no such queue"
                        .formatted(
                                queue,
                                left.isPresent() ? Phrases.messages(left.getAsLong()) : "an unknown number of messages",
                                direction.sourceName()));
            }
        });
    }

    /**
     * Uses the list of all connections. With statistics off, a vhost's own list is always empty, and this list has no
     * connection names.
     */
    private void noteConnections(List<String> vhosts) {
        brokers.rabbit
                .get("connections?columns=vhost,user_provided_name")
                .valueStream()
                .filter(connection ->
                        !connection.path("user_provided_name").asText().startsWith(RabbitConnector.CONNECTION_NAME))
                .map(connection -> connection.path("vhost").asText())
                .filter(vhosts::contains)
                .collect(Collectors.groupingBy(vhost -> vhost, TreeMap::new, Collectors.counting()))
                .forEach((vhost, idle) ->
                        notes.add("RabbitMQ's vhost '%s' still has %s. What is published there from now on stays there"
                                .formatted(vhost, Phrases.count(idle, "connection"))));
    }
}

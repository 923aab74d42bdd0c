package io.quayside.bridge.migration.steps;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.migration.definitions.Baseline;
import io.quayside.bridge.migration.definitions.DefinitionChanges;
import io.quayside.bridge.migration.definitions.ExportedItem;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares both brokers' definitions at one moment, and copies from RabbitMQ those that Quayside should have. */
final class MigrationDefinitions {
    private static final String BASELINE = "migration/baseline";

    /**
     * @param added the items that are now new or different on Quayside
     * @param failed the items that have changed on RabbitMQ since {@code start} and could not be copied
     */
    record Outcome(List<ExportedItem.Id> added, List<String> leftOut, List<ExportedItem.Id> failed) {}

    private final BrokerPair brokers;
    private final boolean isStart;
    private final JsonNode rabbitExport;
    private final SelectedDefinitions selected;
    private final ObjectNode quaysideExport;
    private final Baseline baseline;
    private final Set<String> scopes;
    private final DefinitionChanges changes;

    /** For {@code plan} and {@code start}, which copy every definition that Quayside lacks. */
    static MigrationDefinitions atStart(BrokerPair brokers) {
        return new MigrationDefinitions(brokers, true, Set.of());
    }

    /** @param holdingMessages queues on RabbitMQ that are copied even if they have been deleted on Quayside */
    static MigrationDefinitions atEnd(BrokerPair brokers, Set<ExportedItem.Id> holdingMessages) {
        return new MigrationDefinitions(brokers, false, holdingMessages);
    }

    private MigrationDefinitions(BrokerPair brokers, boolean isStart, Set<ExportedItem.Id> holdingMessages) {
        this.brokers = brokers;
        this.isStart = isStart;
        this.rabbitExport = brokers.exportOfRabbit();
        this.selected = new SelectedDefinitions(rabbitExport, brokers.vhosts());
        this.quaysideExport = (ObjectNode) brokers.quayside.get("definitions");
        this.baseline = new Baseline((ObjectNode) brokers.quayside.get(BASELINE));
        this.scopes = new HashSet<>(brokers.vhosts());
        scopes.add(ExportedItem.SERVER);
        Map<ExportedItem.Id, ExportedItem> onRabbit = selected.items();
        Map<ExportedItem.Id, ExportedItem> onQuayside = ExportedItem.allOf(quaysideExport);
        forgetEarlierMigrations(onRabbit.keySet(), onQuayside.keySet());
        this.changes = new DefinitionChanges(onRabbit, onQuayside, baseline, item -> {
            ExportedItem.Id queue = item.id().kind() == ExportedItem.Kind.BINDING
                    ? item.ends().toList().get(1)
                    : item.id();
            return isStart || (holdingMessages.contains(queue) && !onQuayside.containsKey(queue));
        });
    }

    /**
     * Drops the baselines of earlier migrations. A baseline outlives its migration so that finish or abort can be run
     * again, but not past a new start, or once the brokers share no queue in the vhost.
     */
    private void forgetEarlierMigrations(Set<ExportedItem.Id> onRabbit, Set<ExportedItem.Id> onQuayside) {
        Set<String> running = brokers.migratingVhosts();
        Set<String> sharingQueues = onRabbit.stream()
                .filter(id -> id.kind() == ExportedItem.Kind.QUEUE && onQuayside.contains(id))
                .map(ExportedItem.Id::scope)
                .collect(Collectors.toSet());
        brokers.vhosts().stream()
                .filter(vhost -> !running.contains(vhost) && (isStart || !sharingQueues.contains(vhost)))
                .forEach(baseline::forget);
        if (isStart && running.isEmpty()) {
            baseline.forget(ExportedItem.SERVER);
        }
    }

    List<ExportedItem> toCopy() {
        return changes.toCopy();
    }

    ObjectNode file() {
        return selected.fileOf(toCopy());
    }

    /** Quayside's own export. */
    ObjectNode quaysideExport() {
        return quaysideExport.deepCopy();
    }

    String summary() {
        return Stream.of("vhost", "user", "exchange", "queue", "binding", "policy", "bridge")
                .map(noun -> Phrases.count(
                        toCopy().stream()
                                .filter(item -> item.id().kind().name().equalsIgnoreCase(noun))
                                .count(),
                        noun))
                .collect(Collectors.joining(", "));
    }

    /** Describes where Quayside will differ from RabbitMQ after the copy. */
    List<String> notes() {
        List<String> notes = new ArrayList<>();
        toCopy().stream()
                .filter(item -> item.id().kind() == ExportedItem.Kind.BRIDGE)
                .forEach(item -> notes.add(
                        "the shovel '%s' in vhost '%s' becomes a paused bridge; resume that when you delete the shovel"
                                .formatted(item.id().key().get(0), item.id().scope())));
        List<String> users = new ArrayList<>();
        for (ExportedItem.Id kept : changes.kept()) {
            if (kept.kind() == ExportedItem.Kind.USER) {
                users.add(kept.key().get(0));
            } else {
                notes.add("Quayside keeps its own version of " + kept);
            }
        }
        if (!users.isEmpty()) {
            notes.add("these users are on Quayside already, and keep its password, tags and limits: "
                    + String.join(", ", users));
        }
        if (isStart && !selected.temporaryQueues().isEmpty()) {
            notes.add(
                    "the bindings of these exclusive or auto-delete queues are left out, for their clients to make again: "
                            + Phrases.abridged(List.copyOf(selected.temporaryQueues())));
        }
        changes.removedOnRabbit(ExportedItem.allOf(rabbitExport).keySet(), scopes::contains)
                .forEach(id -> notes.add("Quayside still has " + id + ", which RabbitMQ no longer has"));
        return notes;
    }

    List<String> conflicts() {
        return changes.conflicts().stream()
                .map(id -> id + ": each broker has its own change since start")
                .toList();
    }

    /** The items added to Quayside or changed there since {@code start}, which would be missing after an abort. */
    List<ExportedItem.Id> onlyOnQuayside() {
        List<String> vhosts =
                brokers.isForAllVhosts() ? quaysideExport.path("vhosts").findValuesAsText("name") : brokers.vhosts();
        return new SelectedDefinitions(quaysideExport, vhosts)
                .items().values().stream()
                        .filter(item -> scopes.contains(item.id().scope())
                                && item.id().key().stream().noneMatch(MigrationDefinitions::isMadeByQuayside)
                                && changes.isOnlyOnQuayside(item))
                        .map(ExportedItem::id)
                        .toList();
    }

    private static boolean isMadeByQuayside(String name) {
        return name.startsWith("quayside.") || name.equals(BrokerPair.BRIDGE_NAME + ".parked");
    }

    /** Loads the items to copy into Quayside, and stores the new baseline. */
    Outcome copy() {
        List<String> leftOut = new ArrayList<>();
        if (!toCopy().isEmpty()) {
            brokers.quayside
                    .post("definitions", file())
                    .path("not_carried_over")
                    .forEach(what -> leftOut.add(what.asText()));
        }
        Map<ExportedItem.Id, ExportedItem> afterwards =
                ExportedItem.allOf(toCopy().isEmpty() ? quaysideExport : brokers.quayside.get("definitions"));
        // Start reports the items that it leaves out, so finish does not refuse because of them.
        List<ExportedItem.Id> failed = toCopy().stream()
                .filter(item -> !isStart && changes.isChangedOnRabbit(item))
                .map(ExportedItem::id)
                .filter(id ->
                        !afterwards.containsKey(id) || leftOut.stream().anyMatch(line -> line.startsWith(id + ":")))
                .toList();
        changes.advance(afterwards, scopes, Set.copyOf(failed));
        brokers.quayside.post(BASELINE, baseline.json().deepCopy().retain(scopes));
        Map<ExportedItem.Id, ExportedItem> before = ExportedItem.allOf(quaysideExport);
        List<ExportedItem.Id> added = toCopy().stream()
                .map(ExportedItem::id)
                .filter(id -> !Objects.equals(before.get(id), afterwards.get(id)))
                .toList();
        return new Outcome(added, leftOut, failed);
    }
}

package io.quayside.gateway.commands;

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

/** One look at both brokers' definitions, and the copying from RabbitMQ that follows from it. */
final class MigrationDefinitions {
    private static final String BASELINE = "migration/baseline";
    private static final int MAX_NAMES = 5;

    /**
     * @param added what is new or different on Quayside
     * @param failed what has changed on RabbitMQ since {@code start} and could not be brought over
     */
    record Outcome(List<ExportedItem.Id> added, List<String> leftOut, List<ExportedItem.Id> failed) {}

    private final Brokers brokers;
    private final boolean isStart;
    private final JsonNode exported;
    private final OldDefinitions old;
    private final ObjectNode present;
    private final Baseline baseline;
    private final Set<String> scopes;
    private final DefinitionChanges changes;

    /** For {@code plan} and {@code start}, which copy all that Quayside lacks. */
    static MigrationDefinitions atStart(Brokers brokers) {
        return new MigrationDefinitions(brokers, true, Set.of());
    }

    /** @param holdingMessages queues on RabbitMQ that are copied even if they have been deleted on Quayside */
    static MigrationDefinitions atEnd(Brokers brokers, Set<ExportedItem.Id> holdingMessages) {
        return new MigrationDefinitions(brokers, false, holdingMessages);
    }

    private MigrationDefinitions(Brokers brokers, boolean isStart, Set<ExportedItem.Id> holdingMessages) {
        this.brokers = brokers;
        this.isStart = isStart;
        this.exported = brokers.exportOfRabbit();
        this.old = new OldDefinitions(exported, brokers.vhosts());
        this.present = (ObjectNode) brokers.quayside.get("definitions");
        this.baseline = new Baseline((ObjectNode) brokers.quayside.get(BASELINE));
        this.scopes = new HashSet<>(brokers.vhosts());
        scopes.add(ExportedItem.SERVER);
        Map<ExportedItem.Id, ExportedItem> onRabbit = old.items();
        Map<ExportedItem.Id, ExportedItem> onQuayside = ExportedItem.allOf(present);
        forgetEarlierMigrations(onRabbit.keySet(), onQuayside.keySet());
        this.changes = new DefinitionChanges(onRabbit, onQuayside, baseline, item -> {
            ExportedItem.Id queue = item.id().kind() == ExportedItem.Kind.BINDING
                    ? item.ends().toList().get(1)
                    : item.id();
            return isStart || (holdingMessages.contains(queue) && !onQuayside.containsKey(queue));
        });
    }

    /** A baseline outlives its migration for the sake of a later finish or abort, unless the vhost has been emptied. */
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
        return old.fileOf(toCopy());
    }

    /** Quayside's own export. */
    ObjectNode present() {
        return present.deepCopy();
    }

    String summary() {
        return Stream.of("vhost", "user", "exchange", "queue", "binding", "policy", "bridge")
                .map(noun -> OldDefinitions.count(
                        toCopy().stream()
                                .filter(item -> item.id().kind().name().equalsIgnoreCase(noun))
                                .count(),
                        noun))
                .collect(Collectors.joining(", "));
    }

    /** Where Quayside will differ from RabbitMQ. */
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
            notes.add(
                    "these users are on Quayside already, and keep its password and tags: " + String.join(", ", users));
        }
        if (isStart && !old.temporaryQueues().isEmpty()) {
            notes.add(
                    "the bindings of these exclusive or auto-delete queues are left out, for their clients to make again: "
                            + abridged(List.copyOf(old.temporaryQueues())));
        }
        changes.removedOnRabbit(ExportedItem.allOf(exported).keySet(), scopes::contains)
                .forEach(id -> notes.add("Quayside still has " + id + ", which RabbitMQ no longer has"));
        return notes;
    }

    static String abridged(List<String> names) {
        return String.join(", ", names.subList(0, Math.min(MAX_NAMES, names.size())))
                + (names.size() > MAX_NAMES ? " and " + (names.size() - MAX_NAMES) + " more" : "");
    }

    List<String> conflicts() {
        return changes.conflicts().stream()
                .map(id -> id + ": each broker has its own change since start")
                .toList();
    }

    /** What has been added to Quayside or changed there since {@code start}, and would be missing after an abort. */
    List<ExportedItem.Id> onlyOnQuayside() {
        List<String> vhosts =
                brokers.isForAllVhosts() ? present.path("vhosts").findValuesAsText("name") : brokers.vhosts();
        return new OldDefinitions(present, vhosts)
                .items().values().stream()
                        .filter(item -> scopes.contains(item.id().scope())
                                && item.id().key().stream().noneMatch(MigrationDefinitions::isMadeByQuayside)
                                && changes.isOnlyOnQuayside(item))
                        .map(ExportedItem::id)
                        .toList();
    }

    private static boolean isMadeByQuayside(String name) {
        return name.startsWith("quayside.") || name.equals(Brokers.BRIDGE + ".parked");
    }

    /** Loads what is to be copied, and stores the new baseline. */
    Outcome copy() {
        List<String> leftOut = new ArrayList<>();
        if (!toCopy().isEmpty()) {
            brokers.quayside
                    .post("definitions", file())
                    .path("not_carried_over")
                    .forEach(what -> leftOut.add(what.asText()));
        }
        Map<ExportedItem.Id, ExportedItem> afterwards =
                ExportedItem.allOf(toCopy().isEmpty() ? present : brokers.quayside.get("definitions"));
        // What start leaves out, it reports; finish does not refuse over that later.
        List<ExportedItem.Id> failed = toCopy().stream()
                .filter(item -> !isStart && changes.isChangedOnRabbit(item))
                .map(ExportedItem::id)
                .filter(id ->
                        !afterwards.containsKey(id) || leftOut.stream().anyMatch(line -> line.startsWith(id + ":")))
                .toList();
        changes.advance(afterwards, scopes, Set.copyOf(failed));
        brokers.quayside.post(BASELINE, baseline.json().deepCopy().retain(scopes));
        Map<ExportedItem.Id, ExportedItem> before = ExportedItem.allOf(present);
        List<ExportedItem.Id> added = toCopy().stream()
                .map(ExportedItem::id)
                .filter(id -> !Objects.equals(before.get(id), afterwards.get(id)))
                .toList();
        return new Outcome(added, leftOut, failed);
    }
}

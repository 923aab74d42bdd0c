package io.quayside.gateway.commands;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.migration.Migration;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.bridge.spec.Shovels;
import io.quayside.core.request.Refusal;
import io.quayside.mapping.json.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The part of RabbitMQ's definitions that a migration copies. Users, permissions, policies and bridges that Quayside has stay as they are. */
final class OldDefinitions {
    private static final List<String> IN_A_VHOST =
            List.of("permissions", "topic_permissions", "parameters", "policies", "queues", "exchanges", "bindings");

    private final ObjectNode json;
    private final JsonNode present;
    private final List<String> notes = new ArrayList<>();
    private final List<String> leftOut = new ArrayList<>();

    /** @param present Quayside's own export */
    OldDefinitions(JsonNode exported, List<String> vhosts, JsonNode present) {
        this.json = exported.deepCopy();
        this.present = present;
        keep("vhosts", vhost -> vhosts.contains(vhost.path("name").asText()));
        IN_A_VHOST.forEach(
                list -> keep(list, item -> vhosts.contains(item.path("vhost").asText())));
        if (json.path("vhosts").size() < exported.path("vhosts").size()) {
            Set<JsonNode> permitted = Set.copyOf(json.path("permissions").findValues("user"));
            keep("users", user -> permitted.contains(user.path("name")));
        }
        keep("global_parameters", parameter -> !parameter.path("name").asText().equals("cluster_name"));
        keep("exchanges", exchange -> !Migration.isItsOwn(exchange.path("name").asText()));
        keep("bindings", binding -> !Migration.isItsOwn(binding.path("source").asText()));
        keepQueues(queue -> !Migration.isItsOwn(queue.path("name").asText())
                && !queue.path("name").asText().startsWith("amq.")
                && !queue.path("auto_delete").asBoolean());
        shovelsToBridges();
        List<String> kept = keepNew("users", "name").stream()
                .map(user -> user.path("name").asText())
                .toList();
        if (!kept.isEmpty()) {
            notes.add(
                    "these users are on Quayside already, and keep its password and tags: " + String.join(", ", kept));
        }
        keepNew("permissions", "vhost", "user");
        keepNew("topic_permissions", "vhost", "user", "exchange");
        keepNew("parameters", "vhost", "component", "name");
        keepNew("policies", "vhost", "name");
        keepNew("bridges", "vhost", "name");
    }

    /** Drops the vhost's queues that Quayside has or that are not wanted, with their bindings, and its bindings of exchanges. */
    void keepOnlyNewQueues(String vhost, Predicate<String> wanted) {
        Set<List<JsonNode>> there = keys(present.path("queues"), "vhost", "name");
        Predicate<JsonNode> isElsewhere = item -> !item.path("vhost").asText().equals(vhost);
        keepQueues(isElsewhere.or(
                queue -> wanted.test(queue.path("name").asText()) && !there.contains(key(queue, "vhost", "name"))));
        keep(
                "bindings",
                isElsewhere.or(
                        binding -> binding.path("destination_type").asText().equals("queue")));
        Set<List<JsonNode>> sources = keys(json.path("bindings"), "vhost", "source");
        keep("exchanges", isElsewhere.or(exchange -> sources.contains(key(exchange, "vhost", "name"))));
        Stream.of("permissions", "topic_permissions", "parameters", "policies", "bridges")
                .forEach(list -> keep(list, isElsewhere));
    }

    ObjectNode json() {
        return json;
    }

    /** Quayside's own export, which this was held against. */
    ObjectNode present() {
        return present.deepCopy();
    }

    List<String> notes() {
        return notes;
    }

    List<String> leftOut() {
        return leftOut;
    }

    String summary() {
        return Stream.of("vhost", "user", "exchange", "queue", "binding", "policy", "bridge")
                .map(noun -> count(json.path(plural(noun)).size(), noun))
                .collect(Collectors.joining(", "));
    }

    static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s", number, number == 1 ? noun : plural(noun));
    }

    private static String plural(String noun) {
        return noun.replaceFirst("y$", "ie") + "s";
    }

    /** They wait, since RabbitMQ's own are still at work. */
    private void shovelsToBridges() {
        ArrayNode bridges = json.putArray("bridges");
        keep("parameters", parameter -> !parameter.path("component").asText().equals("shovel"))
                .forEach(shovel -> {
                    BridgeSpec.Id id = new BridgeSpec.Id(
                            shovel.path("vhost").asText(), shovel.path("name").asText());
                    String described = "the shovel '" + id.name() + "' in vhost '" + id.vhost() + "'";
                    try {
                        bridges.add(Shovels.read(id, Fields.of(shovel.path("value")))
                                .paused(true)
                                .json());
                        notes.add(described + " becomes a paused bridge; resume that when you delete the shovel");
                    } catch (Refusal unlikeAnyBridge) {
                        leftOut.add(described + ": " + unlikeAnyBridge.text());
                    }
                });
    }

    private void keepQueues(Predicate<JsonNode> which) {
        keep("queues", which);
        Set<List<JsonNode>> queues = keys(json.path("queues"), "vhost", "name");
        keep(
                "bindings",
                binding -> !binding.path("destination_type").asText().equals("queue")
                        || queues.contains(key(binding, "vhost", "destination")));
    }

    private List<JsonNode> keepNew(String list, String... identity) {
        Set<List<JsonNode>> there = keys(present.path(list), identity);
        return keep(list, item -> !there.contains(key(item, identity)));
    }

    /** Returns the others. */
    private List<JsonNode> keep(String list, Predicate<JsonNode> which) {
        Map<Boolean, List<JsonNode>> sorted = json.path(list).valueStream().collect(Collectors.partitioningBy(which));
        json.putArray(list).addAll(sorted.get(true));
        return requireNonNull(sorted.get(false));
    }

    private static Set<List<JsonNode>> keys(JsonNode items, String... fields) {
        return items.valueStream().map(item -> key(item, fields)).collect(Collectors.toSet());
    }

    private static List<JsonNode> key(JsonNode item, String... fields) {
        return Stream.of(fields).map(item::path).toList();
    }
}

package io.quayside.bridge.migration.steps;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.migration.definitions.ExportedItem;
import io.quayside.bridge.migration.remote.HelperNames;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.bridge.spec.ShovelJson;
import io.quayside.core.api.Refusal;
import io.quayside.mapping.json.JsonFields;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The part of an export that a migration copies: the chosen vhosts and their users, without temporary queues. */
final class SelectedDefinitions {
    private static final List<String> VHOST_SCOPED_LISTS =
            List.of("permissions", "topic_permissions", "parameters", "policies", "queues", "exchanges", "bindings");

    private final ObjectNode json;
    private final Set<String> temporaryQueues = new TreeSet<>();

    SelectedDefinitions(JsonNode exported, List<String> vhosts) {
        this.json = exported.deepCopy();
        keep("vhosts", vhost -> vhosts.contains(vhost.path("name").asText()));
        // A vhost's limits come again as a parameter, which is copied only if Quayside has none of its own.
        json.path("vhosts")
                .valueStream()
                .filter(vhost -> vhost.has("limits"))
                .forEach(vhost -> ((ObjectNode) vhost).putObject("limits"));
        VHOST_SCOPED_LISTS.forEach(
                list -> keep(list, item -> vhosts.contains(item.path("vhost").asText())));
        if (json.path("vhosts").size() < exported.path("vhosts").size()) {
            Set<JsonNode> permitted = Set.copyOf(json.path("permissions").findValues("user"));
            keep("users", user -> permitted.contains(user.path("name")));
        }
        keep(
                "global_parameters",
                parameter -> JsonFields.of(parameter).hasContent("value")
                        && !parameter.path("name").asText().matches("cluster_name|internal.*"));
        dropProxies();
        keep("exchanges", exchange -> isDeclarable(exchange.path("name").asText()));
        keep(
                "queues",
                queue -> isDeclarable(queue.path("name").asText())
                        && !queue.path("auto_delete").asBoolean());
        keep(
                "bindings",
                binding -> !HelperNames.includes(binding.path("source").asText())
                        && !HelperNames.includes(binding.path("destination").asText()));
        dropBindingsOfTemporaryQueues();
        shovelsToBridges();
    }

    Map<ExportedItem.Id, ExportedItem> items() {
        return ExportedItem.allOf(json);
    }

    /** The temporary queues whose bindings are left out. */
    Set<String> temporaryQueues() {
        return temporaryQueues;
    }

    /** A definitions file with only these items. */
    ObjectNode fileOf(List<ExportedItem> items) {
        ObjectNode file = json.deepCopy();
        Stream.of(ExportedItem.Kind.values()).forEach(kind -> file.putArray(kind.list()));
        items.forEach(item -> file.withArrayProperty(item.id().kind().list()).add(item.json()));
        return file;
    }

    private static boolean isDeclarable(String name) {
        return !name.isEmpty() && !name.startsWith("amq.") && !HelperNames.includes(name);
    }

    private void dropProxies() {
        Set<List<JsonNode>> proxies = keep("queues", queue -> !HelperNames.isHelperQueue(queue)).stream()
                .map(queue -> List.of(queue.path("vhost"), queue.path("name")))
                .collect(Collectors.toSet());
        keep(
                "bindings",
                binding -> !binding.path("destination_type").asText().equals("queue")
                        || !proxies.contains(List.of(binding.path("vhost"), binding.path("destination"))));
    }

    /** An export lists no exclusive queue, and auto-delete queues have been dropped, so their bindings dangle. */
    private void dropBindingsOfTemporaryQueues() {
        Set<List<JsonNode>> lasting = json.path("queues")
                .valueStream()
                .map(queue -> List.of(queue.path("vhost"), queue.path("name")))
                .collect(Collectors.toSet());
        keep(
                        "bindings",
                        binding -> !binding.path("destination_type").asText().equals("queue")
                                || lasting.contains(List.of(binding.path("vhost"), binding.path("destination"))))
                .forEach(binding ->
                        temporaryQueues.add(binding.path("destination").asText()));
    }

    /** The bridges start paused, since RabbitMQ's shovels are still running. */
    private void shovelsToBridges() {
        ArrayNode bridges = json.putArray("bridges");
        for (JsonNode shovel : keep(
                "parameters", parameter -> !parameter.path("component").asText().equals("shovel"))) {
            BridgeSpec.Id id = new BridgeSpec.Id(
                    shovel.path("vhost").asText(), shovel.path("name").asText());
            try {
                bridges.add(ShovelJson.read(id, JsonFields.of(shovel.path("value")))
                        .paused(true)
                        .json());
            } catch (Refusal unlikeAnyBridge) {
                // Kept as a parameter, so that the import lists the shovel as left out, with the reason.
                json.withArrayProperty("parameters").add(shovel);
            }
        }
    }

    /** Keeps the list's items that match, and returns the rest. */
    private List<JsonNode> keep(String list, Predicate<JsonNode> which) {
        Map<Boolean, List<JsonNode>> sorted = json.path(list).valueStream().collect(Collectors.partitioningBy(which));
        json.putArray(list).addAll(sorted.get(true));
        return requireNonNull(sorted.get(false));
    }
}

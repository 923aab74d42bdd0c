package io.quayside.bridge.migration.steps;

import static io.quayside.bridge.management.ManagementClient.path;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.management.ManagementApi;
import io.quayside.bridge.migration.remote.HelperNames;
import io.quayside.bridge.migration.remote.QueueAvailability;
import io.quayside.core.message.Value;
import io.quayside.core.topology.NamePattern;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.content.PlainJson;
import io.quayside.mapping.json.JsonFields;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A queue as either broker's management API shows it. A count that the broker does not know is absent, never zero.
 *
 * @param whyUnavailable why the broker cannot serve the queue now
 */
record QueueSnapshot(String vhost, JsonNode json, Optional<String> whyUnavailable) {
    static final String MESSAGES = "messages";
    static final String READY = "messages_ready";
    static final String READY_BYTES = "message_bytes_ready";

    private static final String POLICY = "effective_policy_definition";
    private static final String OPERATOR_POLICY = "operator_policy_definition";

    /** Returns the queues by name. */
    static Map<String, QueueSnapshot> allOnQuayside(ManagementApi quayside, String vhost) {
        Map<String, QueueSnapshot> queues = new TreeMap<>();
        byName(quayside.get(path("queues", vhost)))
                .forEach((name, json) -> queues.put(name, new QueueSnapshot(vhost, json, Optional.empty())));
        return queues;
    }

    /**
     * Returns the queues by name, merged from three lists. Only the live list has every queue, only the totals have
     * counts when statistics are off, and only the statistics have policies and sizes.
     *
     * @param export supplies the policies of queues whose statistics lack them
     */
    static Map<String, QueueSnapshot> allOnRabbit(
            ManagementApi rabbit, String vhost, boolean hasStatistics, JsonNode export) {
        String path = path("queues", vhost);
        Map<String, JsonNode> live = byName(rabbit.get(path + QueueAvailability.LIVE_QUERY));
        Map<String, JsonNode> totals =
                byName(rabbit.get(path + QueueAvailability.LIVE_QUERY + "&enable_queue_totals=true"));
        Map<String, JsonNode> statistics = hasStatistics ? byName(rabbit.get(path)) : Map.of();
        Map<String, QueueSnapshot> queues = new TreeMap<>();
        live.forEach((name, listed) -> {
            ObjectNode json = listed.deepCopy();
            json.remove(List.of(MESSAGES, READY));
            copy(statistics.get(name), json, POLICY, READY_BYTES);
            copy(totals.get(name), json, "policy");
            copy(
                    listed.path("type").asText().equals("stream") ? statistics.get(name) : totals.get(name),
                    json,
                    MESSAGES,
                    READY);
            if (!json.has(POLICY)) {
                addPolicies(json, export);
            }
            queues.put(name, new QueueSnapshot(vhost, json, QueueAvailability.whyUnavailable(listed)));
        });
        return queues;
    }

    String name() {
        return json.path("name").asText();
    }

    String type() {
        return json.path("type").asText();
    }

    boolean isStream() {
        return type().equals("stream");
    }

    boolean isHelper() {
        return HelperNames.isHelperQueue(json);
    }

    boolean isExclusive() {
        return json.path("exclusive").asBoolean();
    }

    OptionalLong count(String field) {
        return whyUnavailable.isEmpty() && json.path(field).isNumber()
                ? OptionalLong.of(json.path(field).asLong())
                : OptionalLong.empty();
    }

    /** True if the count is positive or unknown. */
    boolean mayHave(String field) {
        return count(field).orElse(1) > 0;
    }

    /** Null if the count is unknown. */
    @Nullable
    Long countOrNull(String field) {
        return count(field).isPresent() ? count(field).getAsLong() : null;
    }

    /** Every value that the setting has: as a queue argument, in the policy, and in the operator policy. */
    Stream<JsonNode> setting(String name) {
        return Stream.of(
                        json.path("arguments").path("x-" + name),
                        json.path(POLICY).path(name),
                        json.path(OPERATOR_POLICY).path(name))
                .filter(value -> !value.isMissingNode());
    }

    boolean has(String setting) {
        return setting(setting).findAny().isPresent();
    }

    @Override
    public String toString() {
        return Resource.queue(name()).describeIn(vhost);
    }

    private static Map<String, JsonNode> byName(JsonNode queues) {
        Map<String, JsonNode> byName = new HashMap<>();
        queues.forEach(queue -> byName.put(queue.path("name").asText(), queue));
        return byName;
    }

    private static void copy(@Nullable JsonNode from, ObjectNode to, String... fields) {
        for (String field : fields) {
            if (from != null && from.has(field)) {
                to.set(field, from.get(field));
            }
        }
    }

    private static void addPolicies(ObjectNode queue, JsonNode export) {
        Predicate<JsonNode> isInVhost = item -> item.path("vhost").equals(queue.path("vhost"));
        queue.set(
                POLICY,
                definitionFor(queue, export.path("policies").valueStream().filter(isInVhost)));
        queue.set(
                OPERATOR_POLICY,
                definitionFor(
                        queue,
                        export.path("parameters")
                                .valueStream()
                                .filter(isInVhost.and(
                                        item -> item.path("component").asText().equals("operator_policy")))
                                .map(parameter -> parameter.path("value"))));
    }

    /** The definition of the highest-priority policy that matches the queue. */
    private static JsonNode definitionFor(JsonNode queue, Stream<JsonNode> policies) {
        List<String> scopes = List.of(
                "all",
                "queues",
                queue.path("type").asText().equals("stream")
                        ? "streams"
                        : queue.path("type").asText() + "_queues");
        return policies.filter(policy -> scopes.contains(policy.path("apply-to").asText("all"))
                        && fits(
                                policy.path("pattern").asText(),
                                queue.path("name").asText()))
                .max(Comparator.comparingLong(policy -> policy.path("priority").asLong()))
                .map(policy ->
                        PlainJson.write(new Value.Table(JsonFields.of(policy).table("definition"))))
                .orElseGet(JsonNodeFactory.instance::objectNode);
    }

    /** A pattern that only Erlang can read matches nothing here. It is reported when the definitions are loaded. */
    private static boolean fits(String pattern, String name) {
        try {
            return new NamePattern(pattern).isFoundIn(name);
        } catch (IllegalArgumentException unreadable) {
            return false;
        }
    }
}

package io.quayside.admin.definitions;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.Permission;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.User;
import io.quayside.core.message.Value;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.core.topology.Topology;
import io.quayside.core.topology.VhostLabel;
import io.quayside.mapping.content.PlainJson;
import io.quayside.mapping.json.PolicyJson;
import java.time.Instant;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the files that {@link DefinitionsJson} reads. Settings that RabbitMQ lacks go into fields that RabbitMQ
 * ignores.
 */
public final class DefinitionsExport {
    private DefinitionsExport() {}

    /** The lists are iterators, whose items are built only as they are written. */
    public static Map<String, Object> ofServer(Catalog catalog, Map<String, Topology> topologies) {
        Map<String, Object> lists = new LinkedHashMap<>();
        lists.put(
                "users",
                catalog.users().values().stream()
                        .map(user -> LimitsJson.writeInto(
                                user(user), LimitsJson.NAME, catalog.limits().of(TenantLimit.Scope.USER, user.name())))
                        .iterator());
        lists.put(
                "vhosts",
                each(
                        topologies,
                        (name, topology) -> Stream.of(vhost(
                                        name,
                                        requireNonNull(topology.label()),
                                        requireNonNull(topology.defaultQueueType()))
                                .put(AwsJson.ACCOUNT_ID, accountId(catalog, name)))));
        lists.put(LimitsJson.EXTERNAL_USERS, LimitsJson.externalUsers(catalog));
        lists.put("permissions", permissions(catalog, false));
        lists.put("topic_permissions", permissions(catalog, true));
        lists.put(
                "roles",
                catalog.roles().stream()
                        .map(role -> RoleJson.write(role, catalog))
                        .iterator());
        lists.put("global_parameters", List.of());
        lists.putAll(contents(catalog, topologies));
        return lists;
    }

    public static Map<String, Object> ofOneVhost(Catalog catalog, Map<String, Topology> only) {
        Map<String, Object> lists = new LinkedHashMap<>();
        only.forEach((name, topology) -> {
            lists.put("original_vhost_name", name);
            lists.put(AwsJson.ACCOUNT_ID, accountId(catalog, name));
            lists.put(
                    "metadata",
                    vhost(name, requireNonNull(topology.label()), requireNonNull(topology.defaultQueueType()))
                            .path("metadata"));
        });
        lists.putAll(contents(catalog, only));
        return lists;
    }

    /** Null if the vhost has just been deleted. */
    public static @Nullable String accountId(Catalog catalog, String vhost) {
        Catalog.Account account = catalog.accounts().get(vhost);
        return account == null ? null : account.id();
    }

    private static Map<String, Object> contents(Catalog catalog, Map<String, Topology> topologies) {
        Map<String, Object> lists = new LinkedHashMap<>();
        lists.put(
                "parameters",
                each(
                        topologies,
                        (vhost, topology) -> Stream.concat(
                                policies(topology, Policy.Kind.OPERATOR).map(policy -> operatorPolicy(vhost, policy)),
                                LimitsJson.parameter(catalog, vhost).stream())));
        lists.put(
                "policies",
                each(
                        topologies,
                        (vhost, topology) -> portablePolicies(vhost, topology)
                                .filter(policy -> !policy.path("definition").isEmpty())));
        lists.put(
                PolicyJson.ONLY_FOR_AWS,
                each(
                        topologies,
                        (vhost, topology) -> portablePolicies(vhost, topology)
                                .filter(policy -> policy.path("definition").isEmpty())));
        lists.put(
                "queues",
                each(
                        topologies,
                        (vhost, topology) -> topology.queues().stream()
                                .filter(queue -> isDeclarable(queue.resource()))
                                .sorted(Comparator.comparing(QueueDefinition::name))
                                .map(queue -> restorable(vhost, queue, topology))));
        lists.put(
                "exchanges",
                each(
                        topologies,
                        (vhost, topology) -> topology.exchanges().stream()
                                .sorted(Comparator.comparing(ExchangeDefinition::name))
                                .map(exchange -> restorable(vhost, exchange, topology))));
        lists.put(
                "bindings",
                each(
                        topologies,
                        (vhost, topology) -> topology.bindings().stream()
                                .filter(binding -> isDeclarable(binding.destination()))
                                .map(binding -> binding(vhost, binding))));
        lists.put(
                "sns_subscriptions",
                each(
                        topologies,
                        (vhost, topology) -> topology.subscriptions().stream()
                                .map(subscription -> subscription(vhost, subscription))));
        return lists;
    }

    /** A file may not declare a queue under a server-generated name. */
    private static boolean isDeclarable(Resource resource) {
        return !(resource.isQueue() && resource.name().startsWith("amq."));
    }

    private static Stream<ObjectNode> portablePolicies(String vhost, Topology topology) {
        return policies(topology, Policy.Kind.USER).map(policy -> {
            ObjectNode json = policy(vhost, policy);
            policy.definition().keySet().stream()
                    .filter(key -> key.startsWith("aws-"))
                    .forEach(key -> json.withObjectProperty(PolicyJson.AWS_KEYS)
                            .set(key, json.withObjectProperty("definition").remove(key)));
            return json;
        });
    }

    private static Iterator<ObjectNode> each(
            Map<String, Topology> topologies, BiFunction<String, Topology, Stream<ObjectNode>> items) {
        return topologies.entrySet().stream()
                .flatMap(vhost -> items.apply(vhost.getKey(), vhost.getValue()))
                .iterator();
    }

    private static Stream<Policy> policies(Topology topology, Policy.Kind kind) {
        return topology.policies().stream().filter(policy -> policy.id().kind() == kind);
    }

    private static Iterator<ObjectNode> permissions(Catalog catalog, boolean topics) {
        return catalog.permissions().values().stream()
                .filter(permission -> permission.scope().topicExchange().isEmpty() != topics)
                .map(DefinitionsExport::permission)
                .iterator();
    }

    public static ObjectNode vhost(String name, VhostLabel label, String defaultQueueType) {
        ObjectNode metadata =
                object().put("description", label.description()).put("default_queue_type", defaultQueueType);
        label.tags().forEach(metadata.putArray("tags")::add);
        ObjectNode vhost = object().put("name", name).setAll(metadata);
        return vhost.set("metadata", metadata);
    }

    public static ObjectNode user(User user) {
        ObjectNode json = object().put("name", user.name())
                .put("password_hash", user.password().encoded())
                .put("hashing_algorithm", AccessJson.schemeOf(user.password()));
        user.tags().forEach(json.putArray("tags")::add);

        ArrayNode keys = json.putArray("access_keys");
        user.keys()
                .forEach(key -> keys.addObject()
                        .put("id", key.id())
                        .put("secret", key.secret())
                        .put("vhost", key.vhost()));
        return json;
    }

    public static ObjectNode permission(Permission permission) {
        Permission.Scope scope = permission.scope();
        ObjectNode json = object().put("user", scope.user()).put("vhost", scope.vhost());
        if (!scope.topicExchange().isEmpty()) {
            json.put("exchange", scope.topicExchange());
        }
        AccessJson.kindsAt(scope).forEach(access -> json.put(access.label(), permission.pattern(access)));
        return json;
    }

    public static ObjectNode policy(String vhost, Policy policy) {
        return object().put("vhost", vhost)
                .put("name", policy.id().name())
                .put("pattern", policy.pattern().source())
                .put("apply-to", policy.scope().name().toLowerCase(Locale.ROOT))
                .put("priority", policy.priority())
                .set("definition", table(policy.definition()));
    }

    public static ObjectNode operatorPolicy(String vhost, Policy policy) {
        return object().put("vhost", vhost)
                .put("component", "operator_policy")
                .put("name", policy.id().name())
                .set("value", policy(vhost, policy).without(List.of("vhost", "name")));
    }

    public static ObjectNode queue(String vhost, QueueDefinition queue) {
        return object().put("name", queue.name())
                .put("vhost", vhost)
                .put("durable", queue.durable())
                .put("auto_delete", queue.autoDelete())
                .set("arguments", table(queue.settings()));
    }

    public static ObjectNode exchange(String vhost, ExchangeDefinition exchange) {
        return object().put("name", exchange.name())
                .put("vhost", vhost)
                .put("type", exchange.type().label())
                .put("durable", exchange.durable())
                .put("auto_delete", exchange.autoDelete())
                .put("internal", exchange.internal())
                .set("arguments", table(exchange.arguments()));
    }

    /** Leaves out the parked queue's arguments, which the server sets and no client may declare. */
    private static ObjectNode restorable(String vhost, QueueDefinition queue, Topology topology) {
        ObjectNode json = queue(
                vhost,
                queue.name().equals(QueueDefinition.PARKED)
                        ? queue.withSettings(Map.of())
                        : unambiguous(queue, topology));
        return AwsJson.write(
                json, AwsJson.madeBy(queue.preset()), topology.metadata().get(queue.resource()));
    }

    /** A queue that is older than its vhost's default type must not load as that type, nor a position's time as an offset. */
    private static QueueDefinition unambiguous(QueueDefinition queue, Topology topology) {
        Map<String, Value> settings = new TreeMap<>(queue.settings());
        if (queue.has(QueuePreset.Option.DECLARED_IN_FULL)
                && !QueueSetting.CLASSIC.equals(topology.defaultQueueType())) {
            settings.putIfAbsent(QueueSetting.QUEUE_TYPE.key(), Value.of(QueueSetting.CLASSIC));
        }
        if (queue.stated(QueueSetting.STREAM_OFFSET) instanceof Value.Timestamp time) {
            settings.put(
                    QueueSetting.STREAM_OFFSET.key(),
                    Value.of(Instant.ofEpochMilli(time.epochMillis()).toString()));
        }
        return queue.withSettings(settings);
    }

    private static ObjectNode restorable(String vhost, ExchangeDefinition exchange, Topology topology) {
        return AwsJson.write(
                exchange(vhost, exchange),
                exchange.type() == ExchangeType.UNDECIDED ? AwsJson.SNS : "",
                topology.metadata().get(exchange.resource()));
    }

    public static ObjectNode binding(String vhost, Binding binding) {
        return object().put("source", binding.exchange())
                .put("vhost", vhost)
                .put("destination", binding.destination().name())
                .put("destination_type", binding.destination().isQueue() ? "queue" : "exchange")
                .put("routing_key", binding.key())
                .set("arguments", table(binding.arguments()));
    }

    public static ObjectNode subscription(String vhost, TopicSubscription subscription) {
        return AwsJson.write(subscription).put("vhost", vhost);
    }

    private static JsonNode table(Map<String, Value> table) {
        return PlainJson.write(new Value.Table(new TreeMap<>(table)));
    }

    private static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }
}

package io.quayside.admin.definitions;

import io.quayside.core.message.Value;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.core.topology.Topology;
import io.quayside.core.topology.VhostLabel;
import io.quayside.mapping.json.JsonFields;
import io.quayside.mapping.json.PolicyJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the items that a definitions file declares in one vhost. */
public final class TopologyJson {
    /** RabbitMQ's queue types that Quayside does not have. */
    private static final Set<String> FOREIGN_QUEUE_TYPES = Set.of("rabbit_mqtt_qos0_queue");

    private final String vhost;
    private final ImportProblems problems;
    private final boolean nackCountsAsFailure;
    private final List<Policy> policies = new ArrayList<>();
    private final List<ExchangeDefinition> exchanges = new ArrayList<>();
    private final List<QueueDefinition> queues = new ArrayList<>();
    private final List<Binding> bindings = new ArrayList<>();
    private final Set<Resource> leftOut = new HashSet<>();
    private final List<TopicSubscription> subscriptions = new ArrayList<>();
    final Map<Resource, ResourceMetadata> metadataByResource = new HashMap<>();
    private @Nullable String defaultQueueType;
    private @Nullable VhostLabel label;

    /** @param nackCountsAsFailure false if the file comes from a RabbitMQ whose quorum queues do not count a nack */
    TopologyJson(String vhost, ImportProblems problems, boolean nackCountsAsFailure) {
        this.nackCountsAsFailure = nackCountsAsFailure;
        this.vhost = vhost;
        this.problems = problems;
    }

    /** Reads only the vhost's own settings. */
    public static Topology ofVhostAlone(String vhost, JsonFields settings) {
        TopologyJson json = new TopologyJson(vhost, new ImportProblems(), true);
        json.settings(settings);
        json.problems.refuseWhatIsLeftOut();
        return json.topology(false);
    }

    Topology topology(boolean omitsSomeEnds) {
        return new Topology(
                defaultQueueType,
                label,
                policies,
                exchanges,
                queues,
                bindings,
                subscriptions,
                metadataByResource,
                omitsSomeEnds);
    }

    /** The queues and exchanges that bindings name and that the file does not declare. */
    List<Resource> undeclaredEnds() {
        Set<Resource> declared = new HashSet<>();
        exchanges.forEach(exchange -> declared.add(exchange.resource()));
        queues.forEach(queue -> declared.add(queue.resource()));
        return bindings.stream()
                .flatMap(binding -> Stream.of(binding.source(), binding.destination()))
                .filter(end -> !end.isReserved() && !declared.contains(end))
                .distinct()
                .toList();
    }

    /** Whether the file declares the resource with a type that is not supported. */
    boolean leavesOut(Resource resource) {
        return leftOut.contains(resource);
    }

    void settings(JsonFields settings) {
        settings.ignore("description", "tags");
        JsonFields described =
                settings.has("description") || settings.has("tags") ? settings : settings.object("metadata");
        if (described.has("description") || described.has("tags")) {
            label = new VhostLabel(described.optionalText("description").orElse(""), described.words("tags"));
        }
        String inMetadata =
                settings.object("metadata").optionalText("default_queue_type").orElse("undefined");
        String type = settings.optionalText("default_queue_type")
                .filter(stated -> !stated.equals("undefined"))
                .orElse(inMetadata);
        if (Set.of(QueueSetting.CLASSIC, QueueSetting.QUORUM, QueueSetting.STREAM)
                .contains(type)) {
            defaultQueueType = type;
        } else if (!type.equals("undefined")) {
            problems.leaveOut("the default queue type of vhost '" + vhost + "'", "'" + type + "' is not supported");
        }
    }

    void policy(Policy.Id id, JsonFields policy) {
        problems.requireFirst(policy, id.describeIn(vhost));
        policies.add(PolicyJson.read(id, policy));
    }

    void exchange(JsonFields exchange) {
        if (exchange.text("name").isEmpty()) {
            exchange.ignore("type", "durable", "auto_delete", "internal");
            return; // Every vhost has the default exchange.
        }
        Resource resource = Resource.exchange(exchange.name("name"));
        String type = exchange.text("type");
        boolean durable = exchange.flag("durable", true);
        boolean autoDelete = exchange.flag("auto_delete", false);
        boolean internal = exchange.flag("internal", false);
        Map<String, Value> arguments = exchange.table("arguments");
        problems.requireFirst(exchange, resource.describeIn(vhost));
        String routingType = type.equals(ExchangeType.DELAYED.label())
                ? arguments
                        .getOrDefault(ExchangeDefinition.DELAYED_TYPE, Value.of(type))
                        .show()
                : type;
        // A plugin's type starts with x-. Any other unknown type is a typing mistake.
        if (routingType.startsWith("x-") && ExchangeType.named(routingType).isEmpty()) {
            leaveOut(resource, routingType);
            return;
        }
        ExchangeType known = ExchangeType.named(type)
                .orElseThrow(() -> exchange.invalid(resource + " has the unknown exchange type '" + type + "'"));
        boolean isUndecided = exchange.optionalText(AwsJson.MADE_BY)
                        .filter(AwsJson.SNS::equals)
                        .isPresent()
                && known == ExchangeType.TOPIC;
        readMetadata(resource, exchange);
        exchanges.add(new ExchangeDefinition(
                resource.name(),
                isUndecided ? ExchangeType.UNDECIDED : known,
                durable,
                autoDelete,
                internal,
                arguments));
    }

    void queue(JsonFields queue) {
        Resource resource = Resource.queue(queue.name("name"));
        boolean durable = queue.flag("durable", true);
        boolean autoDelete = queue.flag("auto_delete", false);
        Map<String, Value> arguments = queue.settings("arguments", "");
        String typeKey = QueueSetting.QUEUE_TYPE.key();
        arguments.remove(typeKey, Value.of("undefined"));
        queue.optionalText("type").ifPresent(type -> arguments.putIfAbsent(typeKey, Value.of(type)));
        if (!nackCountsAsFailure && Value.of(QueueSetting.QUORUM).equals(arguments.get(typeKey))) {
            arguments.putIfAbsent(QueueSetting.NACK_COUNTS_AS_FAILURE.key(), new Value.Bool(false));
        }
        problems.requireFirst(queue, resource.describeIn(vhost));
        if (arguments.get(typeKey) instanceof Value.Text type && FOREIGN_QUEUE_TYPES.contains(type.value())) {
            leaveOut(resource, type.value());
        } else {
            readMetadata(resource, queue);
            queues.add(new QueueDefinition(
                    resource.name(), AwsJson.readPreset(queue), durable, false, autoDelete, arguments));
        }
    }

    /** Must be called after all exchanges and queues have been read. */
    void binding(JsonFields json) {
        String name = json.name("destination");
        Resource destination = switch (json.text("destination_type")) {
            case "queue" -> Resource.queue(name);
            case "exchange" -> Resource.exchange(name);
            default -> throw json.invalid("'destination_type' must be queue or exchange");
        };
        Binding binding =
                new Binding(json.text("source"), destination, json.key("routing_key"), json.table("arguments"));
        if (binding.exchange().isEmpty()) {
            problems.leaveOut(binding.describeIn(vhost), "the default exchange takes no bindings");
        } else if (leftOut.contains(binding.source()) || leftOut.contains(destination)) {
            problems.leaveOut(binding.describeIn(vhost), "one of its ends is left out");
        } else {
            bindings.add(binding);
        }
    }

    void subscription(JsonFields json) {
        subscriptions.add(AwsJson.subscription(json));
    }

    private void readMetadata(Resource resource, JsonFields json) {
        ResourceMetadata metadata = AwsJson.readMetadata(json);
        if (!metadata.equals(ResourceMetadata.EMPTY)) {
            metadataByResource.put(resource, metadata);
        }
    }

    private void leaveOut(Resource resource, String type) {
        leftOut.add(resource);
        problems.leaveOut(resource.describeIn(vhost), "the type '" + type + "' is not supported");
    }
}

package io.quayside.bridge.migration.aws;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.aws.BridgeAwsClients;
import io.quayside.bridge.management.ManagementClient;
import io.quayside.bridge.management.ManagementLogin;
import io.quayside.bridge.migration.steps.Phrases;
import io.quayside.bridge.spec.AwsAccess;
import io.quayside.core.access.User;
import io.quayside.mapping.json.Json;
import io.quayside.mapping.sns.delivery.StoredDeliveryPolicies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sqs.SqsClient;

/**
 * An account's queues, topics and subscriptions, as a definitions file.
 *
 * @param unsupported a line for each setting or item that the file lacks, with the reason
 */
record TranslatedDefinitions(JsonNode file, List<String> unsupported) {
    /** A list in a definitions file, with the fields that name an item and those that say what it does. */
    private enum Section {
        QUEUES("queues", "queue '%s'", List.of("name"), List.of("arguments", "aws")),
        TOPICS("exchanges", "topic '%s'", List.of("name"), List.of("aws")),
        SUBSCRIPTIONS(
                "sns_subscriptions",
                "the subscription of queue '%s' to topic '%s'",
                List.of("queue", "topic"),
                List.of("raw", "filter_policy", "filters_body", "redrive_queue"));

        final String list;
        private final String format;

        @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
        private final List<String> identity;

        @SuppressWarnings("ImmutableEnumChecker")
        private final List<String> settings;

        Section(String list, String format, List<String> identity, List<String> settings) {
            this.list = list;
            this.format = format;
            this.identity = identity;
            this.settings = settings;
        }

        String describe(JsonNode item) {
            return format.formatted(
                    identity.stream().map(field -> item.path(field).asText()).toArray());
        }

        boolean hasSameSettings(JsonNode one, JsonNode other) {
            return settings.stream().allMatch(field -> one.path(field).equals(other.path(field)));
        }
    }

    /**
     * @param missing a definitions file of the items that a vhost lacks
     * @param different the items that the vhost has with other settings
     */
    record Comparison(ObjectNode missing, List<String> different) {
        String summary() {
            long queues = missing.path(Section.QUEUES.list)
                    .valueStream()
                    .filter(queue -> queue.path("made_by").asText().equals("sqs"))
                    .count();
            return Phrases.count(queues, "queue") + ", "
                    + Phrases.count(missing.path(Section.TOPICS.list).size(), "topic") + ", "
                    + Phrases.count(missing.path(Section.SUBSCRIPTIONS.list).size(), "subscription");
        }
    }

    /** @param serverUrl Quayside's SNS endpoint, for the URLs in envelopes */
    static TranslatedDefinitions of(AwsResources resources, ScratchServer.Starter starter, String serverUrl)
            throws IOException {
        try (ScratchServer scratch = starter.start(resources.accountId())) {
            AwsAccess access = new AwsAccess("us-east-1", scratch.awsUrl(), User.GUEST, User.GUEST);
            try (SqsClient sqs = BridgeAwsClients.build(SqsClient.builder(), access);
                    SnsClient sns = BridgeAwsClients.build(SnsClient.builder(), access)) {
                AwsResourceReplay replay = new AwsResourceReplay(sqs, sns);
                replay.run(resources);
                ManagementLogin login = new ManagementLogin(
                        scratch.managementUrl().toString(), User.GUEST, User.GUEST, Optional.empty());
                JsonNode file = ManagementClient.forCommand(login, null).get(ManagementClient.path("definitions", "/"));
                completeSubscriptions(file, replay.routes, serverUrl);
                replay.deliveryPolicies.forEach((route, policy) -> addDeliveryPolicy(file, route, policy));
                return new TranslatedDefinitions(file, replay.unsupported);
            }
        }
    }

    /** Adds what the scratch server could not be told: endpoints, parking queues, and who subscribed where. */
    private static void completeSubscriptions(JsonNode file, List<AwsResourceReplay.Route> routes, String serverUrl) {
        Map<List<String>, ObjectNode> exported = new HashMap<>();
        file.path(Section.SUBSCRIPTIONS.list)
                .forEach(json -> exported.put(
                        List.of(json.path("topic").asText(), json.path("queue").asText()), (ObjectNode) json));
        for (AwsResourceReplay.Route route : routes) {
            AwsResources.Subscription original = route.original();
            ObjectNode json = requireNonNull(
                            exported.get(List.of(AwsResources.nameIn(original.topicArn()), route.queue())))
                    .put("server_url", serverUrl)
                    .put("principal_arn", original.attributes().getOrDefault("SubscriptionPrincipal", ""));
            if (route.isParking()) {
                // Unlike a queue that SQS made, this queue has no retention period.
                file.withArrayProperty(Section.QUEUES.list)
                        .addObject()
                        .put("name", route.queue())
                        .put("made_by", "jms")
                        .putObject("arguments");
            } else if (original.isCallableEndpoint()) {
                json.put("endpoint", original.endpoint()).put("confirmed", true).remove("queue_arn");
            }
        }
    }

    private static void addDeliveryPolicy(JsonNode file, AwsResourceReplay.Route route, String policy) {
        for (JsonNode topic : file.path(Section.TOPICS.list)) {
            if (topic.path("name")
                    .asText()
                    .equals(AwsResources.nameIn(route.original().topicArn()))) {
                // The same members as in an export, so that the two compare equal.
                ObjectNode aws = topic.withObjectProperty("aws");
                aws.put("policy", aws.path("policy").asText()).withObjectProperty("tags");
                aws.withObjectProperty("attributes").put(StoredDeliveryPolicies.attributeFor(route.queue()), policy);
            }
        }
    }

    /** The names of the queues in the file. */
    Set<String> queues() {
        return file.path(Section.QUEUES.list)
                .valueStream()
                .map(queue -> queue.path("name").asText())
                .collect(Collectors.toSet());
    }

    Comparison compareWith(JsonNode exportOfVhost) {
        Comparison comparison = new Comparison(Json.MAPPER.createObjectNode(), new ArrayList<>());
        for (Section section : Section.values()) {
            Map<String, JsonNode> existing = exportOfVhost
                    .path(section.list)
                    .valueStream()
                    .collect(Collectors.toMap(section::describe, item -> item));
            ArrayNode missing = comparison.missing().putArray(section.list);
            for (JsonNode item : file.path(section.list)) {
                JsonNode there = existing.get(section.describe(item));
                if (there == null) {
                    missing.add(item);
                } else if (!section.hasSameSettings(item, there)) {
                    comparison.different().add(section.describe(item));
                }
            }
        }
        return comparison;
    }
}

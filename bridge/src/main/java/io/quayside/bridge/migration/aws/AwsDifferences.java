package io.quayside.bridge.migration.aws;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.mapping.sns.ArchivePolicy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what carries over from an account and yet behaves differently on Quayside. */
final class AwsDifferences {
    private final List<String> lines = new ArrayList<>();

    private AwsDifferences() {}

    static List<String> of(AwsResources resources) {
        AwsDifferences differences = new AwsDifferences();
        differences.examineQueues(resources.queues());
        Map<String, Map<String, String>> attributes = new LinkedHashMap<>();
        resources.queues().forEach(queue -> attributes.put(queue.toString(), queue.attributes()));
        resources.topics().forEach(topic -> attributes.put(topic.toString(), topic.attributes()));
        differences.examineSecurity(attributes);
        differences.add(
                owners(
                        attributes,
                        stated -> !AwsResources.json(stated, ArchivePolicy.ATTRIBUTE)
                                .isEmpty()),
                "the archive starts empty, and the messages that AWS has archived can be replayed only there");
        differences.add(
                resources
                        .subscriptions()
                        .filter(each -> each.isActive() && each.isCallableEndpoint())
                        .map(each -> each.endpoint().replaceFirst("^\\w+://([^/]*@)?([^/?#]*).*", "$2"))
                        .distinct(),
                "these hosts must be in --allow-http-hosts, or their messages wait, and must accept Quayside's SigningCertURL");
        return differences.lines;
    }

    private void examineQueues(List<AwsResources.Queue> queues) {
        Set<String> deadLetterQueues = queues.stream()
                .flatMap(queue -> AwsResources.deadLetterQueue(queue.attributes()).stream())
                .collect(Collectors.toSet());
        add(
                named(queues, AwsResources.Queue::isFifo),
                "a FIFO queue keeps its order if no consumer reads from Quayside while AWS has older messages of the same group");
        add(
                named(
                        queues,
                        queue -> !queue.attributes()
                                .getOrDefault("DelaySeconds", "0")
                                .equals("0")),
                "a message that crosses waits for the queue's DelaySeconds again");
        add(
                named(
                        queues,
                        queue -> AwsResources.json(queue.attributes(), AwsResources.REDRIVE)
                                        .path("maxReceiveCount")
                                        .asInt()
                                == 1),
                "an interrupted crossing counts as a receive, and so can move a message to the dead-letter queue");
        add(
                named(queues, queue -> deadLetterQueues.contains(queue.name())),
                "a dead letter that crosses forgets its source queue, so its redrive needs a destination");
    }

    private void examineSecurity(Map<String, Map<String, String>> attributesByOwner) {
        add(
                owners(
                        attributesByOwner,
                        attributes -> "true".equals(attributes.get("SqsManagedSseEnabled"))
                                || !attributes
                                        .getOrDefault("KmsMasterKeyId", "")
                                        .isEmpty()),
                "Quayside uses no KMS key, and shows or accepts encryption settings only with --encryption-key-file or --encrypted-volume");
        add(
                owners(
                        attributesByOwner,
                        attributes -> AwsResources.statements(attributes).stream()
                                .anyMatch(statement ->
                                        statement.path("Effect").asText().equals("Deny")
                                                && statement
                                                        .path("Condition")
                                                        .toString()
                                                        .matches("(?i).*aws:SecureTransport.*"))),
                "the Policy denies calls without TLS, so clients need Quayside's TLS port");
        add(
                owners(
                        attributesByOwner,
                        attributes -> AwsResources.statements(attributes).stream()
                                .anyMatch(AwsDifferences::allowsWholeAccount)),
                "the Policy allows a whole account, which here admits every key of that vhost, whatever its user's permissions");
        add(
                owners(
                        attributesByOwner,
                        attributes -> AwsResources.statements(attributes).stream()
                                .anyMatch(AwsDifferences::allowsOtherService)),
                "the Policy lets an AWS service send, and no such service can reach Quayside. After finish, its messages need a bridge from SQS");
    }

    /** On AWS such a statement only leaves the decision to the account's IAM policies. */
    private static boolean allowsWholeAccount(JsonNode statement) {
        return allowed(statement, "AWS").anyMatch(principal -> principal.matches("[0-9]{12}|.*:root"));
    }

    private static boolean allowsOtherService(JsonNode statement) {
        return allowed(statement, "Service").anyMatch(service -> !service.startsWith("sns."));
    }

    /** The principals of one kind that the statement allows something. */
    private static Stream<String> allowed(JsonNode statement, String kind) {
        JsonNode principals = statement.path("Principal").path(kind);
        return statement.path("Effect").asText().equals("Allow")
                ? (principals.isTextual() ? Stream.of(principals) : principals.valueStream()).map(JsonNode::asText)
                : Stream.empty();
    }

    private static Stream<String> named(List<AwsResources.Queue> queues, Predicate<AwsResources.Queue> which) {
        return queues.stream().filter(which).map(AwsResources.Queue::name);
    }

    private static Stream<String> owners(
            Map<String, Map<String, String>> attributesByOwner, Predicate<Map<String, String>> which) {
        return attributesByOwner.entrySet().stream()
                .filter(owner -> which.test(owner.getValue()))
                .map(Map.Entry::getKey);
    }

    private void add(Stream<String> affected, String difference) {
        String names = affected.collect(Collectors.joining(", "));
        if (!names.isEmpty()) {
            lines.add(difference + ": " + names);
        }
    }
}

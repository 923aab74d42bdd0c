package io.quayside.bridge.migration.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.sns.delivery.StoredDeliveryPolicies;
import io.quayside.mapping.sns.delivery.SubscriptionPolicyJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sns.model.Tag;
import software.amazon.awssdk.services.sqs.SqsClient;

/**
 * Creates an account's queues and topics on a {@link ScratchServer}, one setting at a time. Quayside's own SQS and SNS
 * thus translate each setting, and give the reason for each that they refuse.
 */
final class AwsResourceReplay {
    private static final String REDRIVE_ALLOW = "RedriveAllowPolicy";
    private static final String REPLAY = "ReplayPolicy";
    private static final Set<String> DECIDING_DELIVERY =
            Set.of("FilterPolicy", "FilterPolicyScope", "RawMessageDelivery");
    private static final int MAX_TOPIC_IN_NAME = 100;

    /** The attributes that only describe, that are fixed at creation, or that are set in a later pass. */
    private static final Pattern NOT_SET_WITH_THE_REST = Pattern.compile(
            "(Queue|Topic|Subscription)Arn|Approximate.*|.*Timestamp|Owner|Subscriptions.*|SubscriptionPrincipal|Protocol|Endpoint"
                    + "|Effective.*|.*Confirmation.*|BeginningArchiveTime|ReplayStatus|Fifo(Queue|Topic)|Policy|RedriveAllowPolicy"
                    + "|FilterPolicy.*|RawMessageDelivery");

    /** A subscription that has been made, and the name of the queue that it feeds here. */
    record Route(AwsResources.Subscription original, String queue, boolean isParking) {}

    final List<String> unsupported = new ArrayList<>();
    final List<Route> routes = new ArrayList<>();

    /** The valid delivery policies of HTTP subscriptions, which the scratch server knows only as queues. */
    final Map<Route, String> deliveryPolicies = new HashMap<>();

    private final SqsClient sqs;
    private final SnsClient sns;

    AwsResourceReplay(SqsClient sqs, SnsClient sns) {
        this.sqs = sqs;
        this.sns = sns;
    }

    /** Policies come last, since they can forbid the other calls. */
    void run(AwsResources resources) {
        List<AwsResources.Queue> queues =
                resources.queues().stream().filter(this::create).toList();
        List<AwsResources.Topic> topics =
                resources.topics().stream().filter(this::create).toList();
        for (AwsResources.Queue queue : queues) {
            setEach(queue, queue.attributes(), (name, value) -> set(queue, name, value));
            queue.tags()
                    .forEach((key, value) -> attempt(
                            "the tag '" + key + "' of " + queue,
                            () -> sqs.tagQueue(
                                    request -> request.queueUrl(queue.name()).tags(Map.of(key, value)))));
        }
        for (AwsResources.Topic topic : topics) {
            setEach(topic, topic.attributes(), (name, value) -> set(topic, name, value));
            topic.tags()
                    .forEach((key, value) -> attempt(
                            "the tag '" + key + "' of " + topic,
                            () -> sns.tagResource(request -> request.resourceArn(topic.arn())
                                    .tags(Tag.builder().key(key).value(value).build()))));
            topic.subscriptions().forEach(this::subscribe);
            setPolicy(topic, topic.attributes(), policy -> set(topic, AwsResources.POLICY, policy));
        }
        for (AwsResources.Queue queue : queues) {
            Optional.ofNullable(queue.attributes().get(REDRIVE_ALLOW))
                    .ifPresent(
                            policy -> attempt(REDRIVE_ALLOW + " of " + queue, () -> set(queue, REDRIVE_ALLOW, policy)));
            setPolicy(queue, queue.attributes(), policy -> set(queue, AwsResources.POLICY, policy));
        }
    }

    private boolean create(AwsResources.Queue queue) {
        return attempt(
                queue + ", whose messages stay on AWS",
                () -> sqs.createQueue(request -> request.queueName(queue.name())
                        .attributesWithStrings(queue.isFifo() ? Map.of("FifoQueue", "true") : Map.of())));
    }

    private boolean create(AwsResources.Topic topic) {
        return attempt(
                topic.toString(),
                () -> sns.createTopic(request -> request.name(topic.name())
                        .attributes(Map.of("FifoTopic", topic.attributes().getOrDefault("FifoTopic", "false")))));
    }

    private void set(AwsResources.Queue queue, String name, String value) {
        sqs.setQueueAttributes(request -> request.queueUrl(queue.name()).attributesWithStrings(Map.of(name, value)));
    }

    private void set(AwsResources.Topic topic, String name, String value) {
        sns.setTopicAttributes(
                request -> request.topicArn(topic.arn()).attributeName(name).attributeValue(value));
    }

    /** The order is alphabetical, which puts DeduplicationScope before the FifoThroughputLimit that needs it. */
    private void setEach(Object owner, Map<String, String> attributes, BiConsumer<String, String> set) {
        new TreeMap<>(attributes).forEach((name, value) -> {
            if (!value.isEmpty() && !NOT_SET_WITH_THE_REST.matcher(name).matches()) {
                attempt(name + " of " + owner, () -> set.accept(name, value));
            }
        });
    }

    /** Sets the policy as it is or, if that is refused, without the statements that are refused. */
    private void setPolicy(Object owner, Map<String, String> attributes, Consumer<String> set) {
        String whole = attributes.getOrDefault(AwsResources.POLICY, "");
        List<JsonNode> statements = AwsResources.statements(attributes);
        if (statements.isEmpty() || refusalOf(() -> set.accept(whole)).isEmpty()) {
            return;
        }
        ObjectNode policy = (ObjectNode) AwsResources.json(attributes, AwsResources.POLICY);
        ArrayNode kept = policy.putArray("Statement");
        for (int i = 0; i < statements.size(); i++) {
            JsonNode statement = statements.get(i);
            kept.add(statement);
            String described = "the %s statement %s in the Policy of %s"
                    .formatted(
                            statement.path("Effect").asText(),
                            statement.has("Sid") ? "'" + statement.path("Sid").asText() + "'" : i + 1,
                            owner);
            if (!attempt(described, () -> set.accept(policy.toString()))) {
                kept.remove(kept.size() - 1);
            }
        }
    }

    /**
     * An HTTP subscription is made for its buffer queue alone, so that the scratch server calls no endpoint. Any
     * subscription that cannot be made feeds a parking queue, so that what is published on Quayside is kept for it.
     */
    private void subscribe(AwsResources.Subscription original) {
        if (!original.isActive()) {
            unsupported.add(original + ": it is not confirmed");
            return;
        }
        Map<String, String> delivery = new HashMap<>(original.attributes());
        delivery.keySet().retainAll(DECIDING_DELIVERY);
        Optional<String> queue =
                original.isCallableEndpoint() ? Optional.of(bufferQueue(original)) : original.ownQueue();
        Optional<String> refusal = queue.isPresent()
                ? refusalOf(() -> subscribe(new Route(original, queue.get(), false), delivery))
                : Optional.of(whyUnreachable(original));
        refusal.ifPresent(why -> {
            Route parking = new Route(original, parkingQueue(original), true);
            unsupported.add(original + ": " + why + ". What is published on Quayside waits for it in the queue "
                    + parking.queue());
            if (refusalOf(() -> subscribe(parking, delivery)).isPresent()) {
                subscribe(parking, Map.of());
            }
        });
    }

    private void subscribe(Route route, Map<String, String> delivery) {
        AwsResources.Subscription original = route.original();
        String arn = sns.subscribe(request -> request.topicArn(original.topicArn())
                        .protocol("sqs")
                        .endpoint(original.queueArn(route.queue()))
                        .attributes(delivery))
                .subscriptionArn();
        routes.add(route);
        if (!route.isParking()) {
            Map<String, String> attributes = new HashMap<>(original.attributes());
            if (!AwsResources.json(attributes, REPLAY).isEmpty()) {
                unsupported.add(REPLAY + " of " + original
                        + ": the archived messages stay on AWS. Here the subscription gets every new message");
            }
            attributes.remove(REPLAY);
            if (original.isCallableEndpoint()) {
                Optional.ofNullable(attributes.remove(StoredDeliveryPolicies.ATTRIBUTE))
                        .ifPresent(policy -> keepDeliveryPolicy(route, policy));
            }
            setEach(
                    original,
                    attributes,
                    (name, value) -> sns.setSubscriptionAttributes(request ->
                            request.subscriptionArn(arn).attributeName(name).attributeValue(value)));
        }
    }

    private void keepDeliveryPolicy(Route route, String policy) {
        boolean isRaw = Boolean.parseBoolean(route.original().attributes().get("RawMessageDelivery"));
        try {
            deliveryPolicies.put(route, SubscriptionPolicyJson.normalize(policy, isRaw));
        } catch (MalformedException e) {
            unsupported.add(StoredDeliveryPolicies.ATTRIBUTE + " of " + route.original() + ": " + e.text());
        }
    }

    private static String whyUnreachable(AwsResources.Subscription original) {
        return switch (original.protocol()) {
            case "sqs" -> "the queue is in another account or region";
            case "http", "https" -> "AWS does not show its password";
            default -> "Quayside does not deliver by that protocol";
        };
    }

    private static String bufferQueue(AwsResources.Subscription original) {
        return TopicSubscription.pending(
                        AwsResources.nameIn(original.topicArn()),
                        new TopicSubscription.Origin("", "", ""),
                        original.endpoint())
                .queue();
    }

    private static String parkingQueue(AwsResources.Subscription original) {
        String digest = UUID.nameUUIDFromBytes((original.topicArn() + " " + original.endpoint()).getBytes(UTF_8))
                .toString()
                .substring(0, 8);
        String topic = AwsResources.nameIn(original.topicArn());
        return TargetVhost.PARKED + "." + topic.substring(0, Math.min(topic.length(), MAX_TOPIC_IN_NAME)) + "."
                + original.protocol() + "-" + digest;
    }

    private boolean attempt(String what, Runnable call) {
        Optional<String> refusal = refusalOf(call);
        refusal.ifPresent(why -> unsupported.add(what + ": " + why));
        return refusal.isEmpty();
    }

    private static Optional<String> refusalOf(Runnable call) {
        try {
            call.run();
            return Optional.empty();
        } catch (AwsServiceException e) {
            if (e.statusCode() >= 500) {
                throw e;
            }
            return Optional.of(e.awsErrorDetails()
                    .errorMessage()
                    .replaceFirst("^Invalid .*?(Reason|Error): |^Invalid parameter: ", "")
                    .replaceFirst("\\.$", ""));
        }
    }
}

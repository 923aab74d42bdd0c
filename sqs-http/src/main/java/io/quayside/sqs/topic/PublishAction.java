package io.quayside.sqs.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.Request;
import io.quayside.core.message.Route;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.content.PlainJson;
import io.quayside.mapping.sqs.PerProtocolBodies;
import io.quayside.mapping.sqs.SqsAttribute;
import io.quayside.mapping.sqs.SqsMessage;
import io.quayside.mapping.sqs.SqsRules;
import io.quayside.mapping.sqs.SystemAttributes;
import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.action.BatchResults;
import io.quayside.sqs.action.ResolvedResource;
import io.quayside.sqs.action.SendValidation;
import io.quayside.sqs.api.ActionParameters;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Publish and PublishBatch. An instance is one message that has passed SNS's checks. */
public final class PublishAction {
    private static final Pattern SUBJECT = Pattern.compile("\\P{Cc}{1,100}");

    private final ActionCall call;
    private final ResolvedResource<ExchangeDefinition> topic;
    private final TopicAttributes rules;
    private final int countedBytes;
    private final Request.Publish request;

    /** @param path the message's position in the request, as SNS's errors name it */
    private PublishAction(ActionCall call, ResolvedResource<ExchangeDefinition> topic, String path) {
        this.call = call;
        this.topic = topic;
        this.rules = new TopicAttributes(topic.profile());
        ActionParameters parameters = call.parameters();
        String whole = parameters.nonEmpty("Message").orElseThrow(() -> AwsException.invalidParameter("Empty message"));
        SortedMap<String, SqsAttribute> attributes =
                SnsAttributeParser.read(parameters.structure("MessageAttributes"), path);
        this.countedBytes = new SqsMessage(whole, attributes, SystemAttributes.NONE).countedBytes();
        UnaryOperator<String> textFor = countedBytes > rules.maxBytes() ? protocol -> whole : byProtocol(whole);
        String body = textFor.apply("sqs");
        Map<String, String> forEndpoints = Stream.of("http", "https")
                .filter(protocol -> !textFor.apply(protocol).equals(body))
                .collect(Collectors.toMap(protocol -> protocol, textFor));
        SystemAttributes system = new SystemAttributes(
                groupId(),
                deduplicationId(whole),
                call.caller().traceHeader(),
                subject(),
                call.caller().defaultAccountId());
        SqsMessage published = new SqsMessage(body, attributes, system);
        if (published.routingKey().getBytes(UTF_8).length > Resource.MAX_NAME_BYTES) {
            throw AwsException.invalidParameter("the routing key, or the Subject that stands for it, is longer than "
                    + Resource.MAX_NAME_BYTES + " bytes");
        }
        String id = system.deduplicationId();
        this.request = new Request.Publish(
                PerProtocolBodies.append(
                        SendValidation.toMessage(call, published, new Route(topic.name(), published.routingKey())),
                        forEndpoints),
                PublishOptions.DEFAULT
                        .whenFull(PublishOptions.WhenFull.REFUSE)
                        .withDeduplication(
                                id == null ? null : new PublishOptions.Deduplication(id, rules.deduplicatesByGroup())));
    }

    public static void run(ActionCall call) {
        ActionParameters parameters = call.parameters();
        if (parameters.has("PhoneNumber")) {
            throw AwsException.invalidParameter("PhoneNumber Reason: SMS is not supported");
        }
        if (parameters
                .text("TargetArn")
                .filter(arn -> arn.contains(":endpoint/"))
                .isPresent()) {
            throw AwsException.invalidParameter("TargetArn Reason: mobile push is not supported");
        }
        ResolvedResource<ExchangeDefinition> topic = TopicLookup.named(
                call, parameters.has("TargetArn") && !parameters.has("TopicArn") ? "TargetArn" : "TopicArn");
        PublishAction checked = new PublishAction(call, topic, "");
        if (checked.countedBytes > checked.rules.maxBytes()) {
            throw AwsException.invalidParameter("Message too long");
        }
        SendValidation.requireRoom(call, topic.account(), 1, checked.countedBytes);
        checked.send();
    }

    /** As in SNS, one malformed entry fails the whole batch. */
    public static void runBatch(ActionCall call) {
        ResolvedResource<ExchangeDefinition> topic = TopicLookup.named(call);
        List<PublishAction> checked = new ArrayList<>();
        BatchResults.entriesOf(call)
                .forEach(entry -> checked.add(new PublishAction(
                        entry, topic, "publishBatchRequestEntries." + (checked.size() + 1) + ".member.")));
        long bytes = checked.stream().mapToLong(entry -> entry.countedBytes).sum();
        if (bytes > new TopicAttributes(topic.profile()).maxBytes()) {
            throw new AwsException(
                    AwsError.BATCH_TOO_LONG, "The length of all the messages put together is more than the limit.");
        }
        SendValidation.requireRoom(call, topic.account(), checked.size(), bytes);
        checked.forEach(PublishAction::send);
    }

    private void send() {
        call.ask(topic, request, (accepted, answer) -> {
            answer.put("MessageId", accepted.messageId().toString());
            if (rules.isFifo()) {
                answer.put("SequenceNumber", SqsRules.sequenceNumber(accepted.sequence()));
            }
        });
    }

    /** Returns a function from a subscription protocol to the body for that protocol. */
    private UnaryOperator<String> byProtocol(String whole) {
        Optional<String> structure = call.parameters().nonEmpty("MessageStructure");
        if (structure.isEmpty() || structure.get().equals("string")) {
            return protocol -> whole;
        }
        if (!structure.get().equalsIgnoreCase("json")) {
            throw AwsException.invalidParameter("MessageStructure Reason: the only structure is json");
        }
        JsonNode byProtocol = PlainJson.tryParse(whole.getBytes(UTF_8));
        if (!byProtocol.isObject()) {
            throw AwsException.invalidParameter("Message Structure - JSON message body failed to parse");
        }
        if (!byProtocol.path("default").isTextual()) {
            throw AwsException.invalidParameter("Message Structure - No default entry in JSON message body");
        }
        return protocol -> byProtocol
                .path(byProtocol.path(protocol).isTextual() ? protocol : "default")
                .asText();
    }

    private @Nullable String subject() {
        String subject = call.parameters().text("Subject").orElse(null);
        if (subject != null && !SUBJECT.matcher(subject).matches()) {
            throw AwsException.invalidParameter("Subject");
        }
        return subject;
    }

    private @Nullable String groupId() {
        String id = SendValidation.id(call, "MessageGroupId");
        if (id == null && rules.isFifo()) {
            throw AwsException.invalidParameter("The MessageGroupId parameter is required for FIFO topics");
        }
        return id;
    }

    private @Nullable String deduplicationId(String message) {
        String id = SendValidation.id(call, "MessageDeduplicationId");
        if (id != null && !rules.isFifo()) {
            throw AwsException.invalidParameter(
                    "MessageDeduplicationId Reason: The request includes MessageDeduplicationId parameter that is not valid for this topic type");
        }
        if (id != null || !rules.isFifo()) {
            return id;
        }
        if (!rules.deduplicatesByContent()) {
            throw AwsException.invalidParameter(
                    "The topic should either have ContentBasedDeduplication enabled or MessageDeduplicationId provided explicitly");
        }
        return SystemAttributes.contentId(message.getBytes(UTF_8));
    }
}

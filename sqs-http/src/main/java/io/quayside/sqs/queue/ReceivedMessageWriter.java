package io.quayside.sqs.queue;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.api.Delivery;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.mapping.MessageMapper;
import io.quayside.mapping.sqs.ReceivedSqsMessage;
import io.quayside.mapping.sqs.SqsChecksums;
import io.quayside.mapping.sqs.SqsRules;
import io.quayside.mapping.sqs.SystemAttributes;
import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.action.ResolvedResource;
import io.quayside.sqs.api.ActionParameters;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.EncodedText;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes received messages into a response, with the attributes that the request asked for. */
final class ReceivedMessageWriter {
    private static final int MAX_CHOICES = 100;

    private final ResolvedResource<QueueDefinition> queue;
    private final String region;
    private final Predicate<String> attributes;
    private final Predicate<String> systemAttributes;
    private final boolean wantsSystemAttributes;

    ReceivedMessageWriter(ActionCall call, ResolvedResource<QueueDefinition> queue) {
        this.queue = queue;
        this.region = call.caller().region();
        this.attributes = chosen(call.parameters(), "MessageAttributeNames");
        this.systemAttributes = chosen(call.parameters(), "MessageSystemAttributeNames")
                .or(chosen(call.parameters(), "AttributeNames"));
        this.wantsSystemAttributes = call.parameters().has("MessageSystemAttributeNames")
                || call.parameters().has("AttributeNames");
    }

    /** Each item of the list is a name, a prefix followed by {@code .*}, or {@code All}. */
    private static Predicate<String> chosen(ActionParameters parameters, String list) {
        if (!parameters.has(list)) {
            return name -> false;
        }
        Set<String> names = new HashSet<>(parameters.texts(list));
        if (names.contains("All") || names.contains("*")) {
            return name -> true;
        }
        List<String> prefixes = names.stream()
                .filter(choice -> choice.endsWith(".*"))
                .map(choice -> choice.substring(0, choice.length() - 2))
                .toList();
        if (prefixes.size() > MAX_CHOICES) {
            throw AwsException.invalid(list, prefixes.size(), "At most " + MAX_CHOICES + " prefixes can be chosen.");
        }
        return prefixes.isEmpty()
                ? names::contains
                : name -> names.contains(name) || prefixes.stream().anyMatch(name::startsWith);
    }

    /** @param receives how many times this queue has delivered the message */
    ObjectNode describe(Delivery delivery, int receives, ObjectNode message) {
        ReceivedSqsMessage asSent = ReceivedSqsMessage.asSent(delivery.message(), attributes);
        ReceivedSqsMessage shown =
                asSent != null ? asSent : ReceivedSqsMessage.of(MessageMapper.toSqs(delivery, attributes));
        message.put("MessageId", delivery.message().uuid().toString())
                .putPOJO("Body", new EncodedText(shown.body()))
                .put("MD5OfBody", HexFormat.of().formatHex(shown.bodyMd5()));
        if (!shown.attributes().isEmpty()) {
            message.put("MD5OfMessageAttributes", SqsChecksums.ofAttributes(shown.attributes()));
        }
        shown.attributes()
                .forEach((name, attribute) ->
                        message.withObjectProperty("MessageAttributes").set(name, attribute.json()));
        if (!wantsSystemAttributes) {
            return message;
        }
        addSystemAttributes(delivery, receives, shown.system(), (name, value) -> {
            if (systemAttributes.test(name)) {
                Optional.ofNullable(value.get())
                        .ifPresent(found ->
                                message.withObjectProperty("Attributes").put(name, found.toString()));
            }
        });
        return message;
    }

    private void addSystemAttributes(
            Delivery delivery,
            int receives,
            SystemAttributes sent,
            BiConsumer<String, Supplier<@Nullable Object>> add) {
        Message message = delivery.message();
        add.accept(
                "SenderId",
                () -> requireNonNullElse(sent.senderId(), queue.account().id()));
        add.accept("SentTimestamp", message::arrivedAt);
        add.accept("ApproximateReceiveCount", () -> message.earlierDeliveries() + receives);
        add.accept(
                "ApproximateFirstReceiveTimestamp",
                () -> delivery.firstLeasedAt() == 0 ? null : delivery.firstLeasedAt());
        add.accept(SqsAttributeParser.TRACE_HEADER, sent::traceHeader);
        if (!message.deaths().isEmpty()) {
            add.accept(
                    "DeadLetterQueueSourceArn",
                    () -> queue.account()
                            .queueArn(message.deaths().get(0).queue())
                            .in(region));
        }
        if (queue.definition().isFifo()) {
            // Clients rely on all three attributes, whichever protocol the message arrived by.
            add.accept(
                    "SequenceNumber",
                    () -> SqsRules.sequenceNumber(delivery.receipt().messageId()));
            add.accept("MessageGroupId", () -> MessageMapper.READER.fifoGroup(message));
            add.accept(
                    "MessageDeduplicationId",
                    () -> requireNonNullElse(
                            MessageMapper.READER.deduplicationId(
                                    message, queue.definition().flag(QueueSetting.DEDUPLICATE_BY_CONTENT)),
                            message.uuid()));
        } else if (message.format() != MessageFormat.SQS || sent.deduplicationId() == null) {
            // As in SNS, a standard queue does not show the ids of a message from a FIFO topic.
            add.accept("MessageGroupId", sent::groupId);
            add.accept("MessageDeduplicationId", sent::deduplicationId);
        }
    }
}

package io.quayside.sqs.action;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.access.Catalog;
import io.quayside.core.request.Delivery;
import io.quayside.core.request.Request;
import io.quayside.mapping.Mapping;
import io.quayside.mapping.sqs.SqsMessage;
import io.quayside.sqs.api.Parameters;
import io.quayside.sqs.api.QueueAttribute;
import io.quayside.sqs.api.QueueNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Leases messages until their visibility timeout ends, and describes them. */
final class ReceiveMessage {
    /** A reply takes no further message once it is this large. Its first may be of any size. */
    private static final int REPLY_BYTES = 2 << 20;

    private ReceiveMessage() {}

    static void run(Invocation call) {
        Parameters parameters = call.parameters();
        QueueNames.Located queue = call.queue();
        Predicate<String> attributes = chosen(parameters.texts("MessageAttributeNames"));
        List<String> systemNames = new ArrayList<>(parameters.texts("MessageSystemAttributeNames"));
        systemNames.addAll(parameters.texts("AttributeNames"));
        Predicate<String> systemAttributes = chosen(systemNames);
        Request.Receive request = new Request.Receive(
                queue.name(),
                (int) parameters.number("MaxNumberOfMessages", 1, 10).orElse(1),
                REPLY_BYTES,
                parameters.millis("WaitTimeSeconds", QueueAttribute.WAIT),
                parameters.millis("VisibilityTimeout", QueueAttribute.VISIBILITY));
        call.ask(queue.account(), request, (fetched, answer) -> {
            for (Delivery delivery : fetched.deliveries()) {
                SqsMessage shown = Mapping.toSqs(delivery.message(), attributes);
                ObjectNode message = describe(
                        delivery, shown, answer.withArrayProperty("Messages").addObject());
                systemAttributes(delivery, shown, call.caller().names(), queue.account())
                        .forEach((name, value) -> {
                            if (systemAttributes.test(name)) {
                                message.withObjectProperty("Attributes").put(name, value);
                            }
                        });
            }
        });
    }

    /** Each choice is a name, a prefix followed by {@code .*}, or {@code All}. */
    private static Predicate<String> chosen(List<String> choices) {
        if (choices.contains("All") || choices.contains("*")) {
            return name -> true;
        }
        Set<String> names = new HashSet<>(choices);
        List<String> prefixes = names.stream()
                .filter(choice -> choice.endsWith(".*"))
                .map(choice -> choice.substring(0, choice.length() - 2))
                .toList();
        return name -> names.contains(name) || prefixes.stream().anyMatch(name::startsWith);
    }

    private static ObjectNode describe(Delivery delivery, SqsMessage shown, ObjectNode message) {
        message.put("MessageId", delivery.message().uuid().toString())
                .put("ReceiptHandle", ReceiptHandles.encode(delivery.receipt()))
                .put("Body", shown.body())
                .put("MD5OfBody", Digests.ofBody(shown.body().getBytes(UTF_8)));
        if (!shown.attributes().isEmpty()) {
            message.put("MD5OfMessageAttributes", Digests.ofAttributes(shown.attributes()));
        }
        shown.attributes().forEach((name, attribute) -> {
            ObjectNode value = message.withObjectProperty("MessageAttributes")
                    .putObject(name)
                    .put("DataType", attribute.dataType());
            if (attribute.text() != null) {
                value.put("StringValue", attribute.text());
            } else {
                value.put("BinaryValue", attribute.bytes());
            }
        });
        return message;
    }

    private static Map<String, String> systemAttributes(
            Delivery delivery, SqsMessage shown, QueueNames names, Catalog.Account account) {
        Map<String, String> attributes = new LinkedHashMap<>();
        attributes.put("SenderId", account.id());
        attributes.put("SentTimestamp", Long.toString(delivery.message().arrivedAt()));
        attributes.put("ApproximateReceiveCount", Integer.toString(delivery.failures() + 1));
        attributes.put("ApproximateFirstReceiveTimestamp", Long.toString(delivery.firstLeasedAt()));
        if (shown.groupId() != null) {
            attributes.put("MessageGroupId", shown.groupId());
        }
        if (shown.deduplicationId() != null) {
            attributes.put("MessageDeduplicationId", shown.deduplicationId());
        }
        delivery.message().deaths().stream()
                .findFirst()
                .ifPresent(death -> attributes.put(
                        "DeadLetterQueueSourceArn", names.arn(new QueueNames.Located(account, death.queue()))));
        return attributes;
    }
}

package io.quayside.sqs.action;

import io.netty.buffer.ByteBufUtil;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.request.Alarm;
import io.quayside.core.request.Request;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.sqs.Attribute;
import io.quayside.mapping.sqs.SqsMessage;
import io.quayside.mapping.sqs.SqsRules;
import io.quayside.sqs.api.Parameters;
import io.quayside.sqs.api.QueueAttribute;
import io.quayside.sqs.api.QueueNames;
import io.quayside.sqs.api.SqsError;
import io.quayside.sqs.api.SqsFault;
import java.util.Base64;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Checks a message by SQS's rules, and sends it to its queue. */
final class SendMessage {
    private SendMessage() {}

    static void runBatch(Invocation call) {
        long bytes = call.parameters().structures("Entries").stream()
                .mapToLong(SendMessage::sizeIfValid)
                .sum();
        if (bytes > QueueAttribute.MAX_SIZE.most) {
            throw new SqsFault(
                    SqsError.BATCH_TOO_LONG,
                    "Batch requests cannot be longer than " + QueueAttribute.MAX_SIZE.most + " bytes. You have sent "
                            + bytes + " bytes.");
        }
        new BatchRun(call).start(SendMessage::run);
    }

    private static int sizeIfValid(Parameters entry) {
        try {
            return size(entry.text("MessageBody").orElse(""), attributes(entry.structure("MessageAttributes")));
        } catch (SqsFault failsOnItsOwn) {
            return 0;
        }
    }

    static void run(Invocation call, QueueNames.Located queue) {
        SqsMessage sent = read(call.parameters());
        long delayMillis = call.parameters().millis("DelaySeconds", QueueAttribute.DELAY);
        Message message = toMessage(sent, call.caller(), queue.name());
        Alarm alarm = call.caller().vhost(queue.account()).alarm();
        if (alarm != null) {
            throw new SqsFault(
                    SqsError.UNAVAILABLE,
                    "The server is " + alarm.text() + ". Try again when consumers have made room.");
        }
        call.ask(
                queue.account(),
                new Request.Send(message, delayMillis, size(sent.body(), sent.attributes())),
                (done, answer) -> {
                    answer.put("MessageId", message.uuid().toString())
                            .put("MD5OfMessageBody", Digests.ofBody(message.body()));
                    if (!sent.attributes().isEmpty()) {
                        answer.put("MD5OfMessageAttributes", Digests.ofAttributes(sent.attributes()));
                    }
                });
    }

    private static SqsMessage read(Parameters parameters) {
        String body = parameters.required("MessageBody");
        if (!SqsRules.allowsText(body)) {
            throw new SqsFault(
                    SqsError.INVALID_CONTENTS,
                    "The message body has characters outside #x9 | #xA | #xD | #x20 to #xD7FF | #xE000 to #xFFFD | #x10000 to #x10FFFF.");
        }
        if (!parameters.structure("MessageSystemAttributes").names().isEmpty()) {
            throw SqsFault.notSupported("The parameter MessageSystemAttributes");
        }
        parameters.text("MessageDeduplicationId").ifPresent(id -> {
            throw SqsFault.invalid(
                    "MessageDeduplicationId",
                    id,
                    "The request include parameter that is not valid for this queue type.");
        });
        String groupId = parameters.text("MessageGroupId").orElse(null);
        if (groupId != null && !SqsRules.allowsId(groupId)) {
            throw SqsFault.invalid(
                    "MessageGroupId",
                    groupId,
                    "MessageGroupId can only include alphanumeric and punctuation characters. 1 to 128 in length.");
        }
        return new SqsMessage(body, attributes(parameters.structure("MessageAttributes")), groupId, null);
    }

    private static SortedMap<String, Attribute> attributes(Parameters stated) {
        List<String> names = stated.names();
        if (names.size() > SqsRules.MAX_ATTRIBUTES) {
            throw new SqsFault(
                    SqsError.INVALID_PARAMETER,
                    "Number of message attributes [" + names.size() + "] exceeds the allowed maximum [10].");
        }
        SortedMap<String, Attribute> attributes = new TreeMap<>();
        for (String name : names) {
            if (!SqsRules.allowsName(name)) {
                throw SqsFault.invalid(
                        "MessageAttributes",
                        name,
                        "A name is 1 to 256 letters, digits, hyphens, underscores and single inner dots, and does not start with AWS. or Amazon.");
            }
            Attribute attribute = attribute(name, stated.structure(name));
            SqsRules.objection(attribute).ifPresent(objection -> {
                throw invalidAttribute(name, objection);
            });
            attributes.put(name, attribute);
        }
        return attributes;
    }

    private static Attribute attribute(String name, Parameters stated) {
        String dataType = stated.text("DataType").orElse("");
        if (!dataType.startsWith("Binary")) {
            return new Attribute(dataType, Value.of(stated.text("StringValue").orElse("")));
        }
        try {
            return new Attribute(
                    dataType,
                    new Value.Binary(Base64.getDecoder()
                            .decode(stated.text("BinaryValue").orElse(""))));
        } catch (IllegalArgumentException e) {
            throw invalidAttribute(name, "has a BinaryValue that is not base64.");
        }
    }

    private static SqsFault invalidAttribute(String name, String objection) {
        return new SqsFault(SqsError.INVALID_PARAMETER, "Message (user) attribute '" + name + "' " + objection);
    }

    private static Message toMessage(SqsMessage sent, Caller caller, String queue) {
        try {
            sent.userId()
                    .filter(claimed -> !caller.broker().gatekeeper().mayClaim(caller.user(), claimed))
                    .ifPresent(claimed -> {
                        throw SqsFault.invalid(
                                "amqp.user-id",
                                claimed,
                                "The authenticated user is '" + caller.user().name() + "'.");
                    });
            return sent.toMessage(caller.broker().clock().millis(), Route.toQueue(queue));
        } catch (MalformedException e) {
            throw new SqsFault(SqsError.INVALID_PARAMETER, "One or more parameters are invalid. Reason: " + e.text());
        }
    }

    private static int size(String body, SortedMap<String, Attribute> attributes) {
        return ByteBufUtil.utf8Bytes(body)
                + attributes.entrySet().stream()
                        .mapToInt(named -> named.getKey().length()
                                + ByteBufUtil.utf8Bytes(named.getValue().dataType())
                                + named.getValue().bytes().length)
                        .sum();
    }
}

package io.quayside.sqs.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.PublishResult;
import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.mapping.dialect.Dialect;
import io.quayside.mapping.sqs.SqsAttribute;
import io.quayside.mapping.sqs.SqsChecksums;
import io.quayside.mapping.sqs.SqsMessage;
import io.quayside.mapping.sqs.SqsRules;
import io.quayside.mapping.sqs.StoredBodyDigest;
import io.quayside.mapping.sqs.SystemAttributes;
import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.action.BatchResults;
import io.quayside.sqs.action.ResolvedResource;
import io.quayside.sqs.action.SendValidation;
import io.quayside.sqs.api.ActionParameters;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** SendMessage and SendMessageBatch. An instance is one message that has passed SQS's checks. */
public final class SendMessageAction {
    private static final String GROUP = "MessageGroupId";
    private static final String DEDUPLICATION = "MessageDeduplicationId";

    private final ActionCall call;
    private final ResolvedResource<QueueDefinition> queue;
    private final SqsMessage sent;
    private final SortedMap<String, SqsAttribute> systemAttributes;
    private final int countedBytes;
    private final byte[] bodyMd5;
    private final Request.Publish request;

    private SendMessageAction(ActionCall call, ResolvedResource<QueueDefinition> queue) {
        this.call = call;
        this.queue = queue;
        ActionParameters parameters = call.parameters();
        String body = body(parameters);
        this.systemAttributes = SqsAttributeParser.readSystem(parameters.structure("MessageSystemAttributes"));
        SqsAttribute traceHeader = systemAttributes.get(SqsAttributeParser.TRACE_HEADER);
        this.sent = new SqsMessage(
                body,
                SqsAttributeParser.read(
                        parameters.structure("MessageAttributes"),
                        Dialect.named(queue.entry().alias().dialect())),
                new SystemAttributes(
                        SendValidation.id(call, GROUP),
                        deduplicationId(body),
                        traceHeader == null ? call.caller().traceHeader() : traceHeader.text(),
                        null,
                        call.caller().defaultAccountId()));
        Message message = SendValidation.toMessage(call, sent, Route.toQueue(queue.name()));
        this.countedBytes = message.body().length + sent.countedAttributeBytes();
        this.bodyMd5 = SqsChecksums.md5(message.body());
        this.request = new Request.Publish(
                StoredBodyDigest.append(message, bodyMd5),
                PublishOptions.DEFAULT
                        .toQueue(queue.name())
                        .whenFull(PublishOptions.WhenFull.REFUSE_AND_DEAD_LETTER)
                        .withDelay(delayMillis()));
    }

    public static void run(ActionCall call) {
        ResolvedResource<QueueDefinition> queue = QueueLookup.named(call);
        requireFifoIds(call.parameters(), queue.definition(), AwsError.MISSING_PARAMETER);
        SendMessageAction checked = new SendMessageAction(call, queue);
        SendValidation.requireRoom(call, queue.account(), 1, checked.countedBytes);
        checked.send("are invalid");
    }

    public static void runBatch(ActionCall call) {
        ResolvedResource<QueueDefinition> queue = QueueLookup.named(call);
        List<Runnable> steps = new ArrayList<>();
        long bytes = 0;
        for (ActionCall entry : BatchResults.entriesOf(call)) {
            requireFifoIds(entry.parameters(), queue.definition(), AwsError.INVALID_VALUE);
            try {
                SendMessageAction checked = new SendMessageAction(entry, queue);
                bytes += checked.countedBytes;
                steps.add(() -> checked.send("cannot be validated"));
            } catch (AwsException fault) {
                steps.add(() -> entry.onFault().accept(fault));
            }
        }
        if (bytes > NumericAttribute.MAX_SIZE.most) {
            throw new AwsException(
                    AwsError.BATCH_TOO_LONG,
                    "Batch requests cannot be longer than " + NumericAttribute.MAX_SIZE.most + " bytes. You have sent "
                            + bytes + " bytes.");
        }
        SendValidation.requireRoom(call, queue.account(), steps.size(), bytes);
        steps.forEach(Runnable::run);
    }

    /** One entry without its FIFO ids fails the whole batch, so that no later message overtakes it. */
    private static void requireFifoIds(ActionParameters message, QueueDefinition queue, AwsError withoutGroup) {
        if (queue.isFifo() && !message.has(GROUP)) {
            throw new AwsException(
                    withoutGroup, AwsException.missing(AwsService.SQS, GROUP).text());
        }
        if (queue.isFifo() && !message.has(DEDUPLICATION) && !queue.flag(QueueSetting.DEDUPLICATE_BY_CONTENT)) {
            throw new AwsException(
                    AwsError.INVALID_VALUE,
                    "The queue should either have ContentBasedDeduplication enabled or MessageDeduplicationId provided explicitly");
        }
    }

    private static String body(ActionParameters parameters) {
        String body = parameters.required("MessageBody");
        if (!SqsRules.allowsText(body)) {
            throw new AwsException(
                    AwsError.INVALID_CONTENTS,
                    "Invalid characters found. Valid unicode characters are #x9 | #xA | #xD | #x20 to #xD7FF | #xE000 to #xFFFD | #x10000 to #x10FFFF");
        }
        return body;
    }

    /** The digest is computed here, to keep that work off the writer's thread. */
    private @Nullable String deduplicationId(String body) {
        String stated = SendValidation.id(call, DEDUPLICATION);
        if (queue.definition().isFifo()) {
            return stated != null ? stated : SystemAttributes.contentId(body.getBytes(UTF_8));
        }
        if (stated != null) {
            throw notForThisQueue(DEDUPLICATION, stated);
        }
        return null;
    }

    private long delayMillis() {
        long millis = NumericAttribute.DELAY.overriddenBy(call.parameters(), "DelaySeconds");
        if (queue.definition().isFifo() && millis > 0) {
            throw notForThisQueue("DelaySeconds", millis / 1000);
        }
        return queue.definition().isFifo() ? Request.QUEUE_DEFAULT : millis;
    }

    private static AwsException notForThisQueue(String parameter, Object value) {
        return AwsException.invalid(
                parameter, value, "The request include parameter that is not valid for this queue type.");
    }

    /** @param ifTooLarge SQS's wording of the error, which differs between a single message and a batch entry */
    private void send(String ifTooLarge) {
        long limit = queue.definition().number(QueueSetting.MAX_SEND_BYTES);
        if (countedBytes <= limit) {
            call.ask(queue, request, this::describe);
            return;
        }
        call.onFault()
                .accept(new AwsException(
                        AwsError.INVALID_VALUE,
                        "One or more parameters " + ifTooLarge + ". Reason: Message must be shorter than " + limit
                                + " bytes."));
    }

    private void describe(PublishResult taken, ObjectNode answer) {
        answer.put("MessageId", taken.messageId().toString())
                .put("MD5OfMessageBody", HexFormat.of().formatHex(bodyMd5));
        if (!sent.attributes().isEmpty()) {
            answer.put("MD5OfMessageAttributes", SqsChecksums.ofAttributes(sent.attributes()));
        }
        if (!systemAttributes.isEmpty()) {
            answer.put("MD5OfMessageSystemAttributes", SqsChecksums.ofAttributes(systemAttributes));
        }
        if (queue.definition().isFifo()) {
            answer.put("SequenceNumber", SqsRules.sequenceNumber(taken.sequence()));
        }
    }
}

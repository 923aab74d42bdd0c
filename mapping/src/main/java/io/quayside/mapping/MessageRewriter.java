package io.quayside.mapping;

import io.quayside.core.api.Delivery;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.amqp10.Amqp10Forwarding;
import io.quayside.mapping.amqp10.Amqp10Sections;
import io.quayside.mapping.amqp10.Amqp10Writer;
import io.quayside.mapping.content.DeathHeaders;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.MessageField;
import io.quayside.mapping.sqs.SqsAttribute;
import io.quayside.mapping.sqs.SqsMessage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.zip.CRC32C;

/** The few changes that a bridge makes to a message. Where possible, the message stays in its original protocol. */
public final class MessageRewriter {
    private MessageRewriter() {}

    /** Adds text headers. A message that is marked for SNS's envelope is wrapped in it first. */
    public static Message withHeaders(Message original, Map<String, String> added) {
        Message message = MessageMapper.withSnsEnvelope(original);
        return switch (message.format()) {
            case AMQP_0_9_1 -> {
                Map<String, Value> headers = new TreeMap<>();
                added.forEach((name, text) -> headers.put(name, Value.of(text)));
                yield message.rewritten(
                        MessageFormat.AMQP_0_9_1, ContentHeader.amend(message.head(), headers, true), message.body());
            }
            case AMQP_1_0 -> Amqp10Writer.annotated(message, added);
            case SQS -> {
                SqsMessage sent = SqsMessage.of(message);
                added.forEach((name, text) -> sent.attributes().put(name, SqsAttribute.string(text)));
                yield sent.replacing(message);
            }
        };
    }

    /** Replaces the message's deduplication id, if it has one, with its UUID. */
    public static Message deduplicatedById(Message original) {
        Message message = MessageMapper.withSnsEnvelope(original);
        String id = message.uuid().toString();
        if (message.format() != MessageFormat.SQS) {
            return withHeaders(message, Map.of(MessageContent.DEDUPLICATION_ID, id));
        }
        SqsMessage sent = SqsMessage.of(message);
        return new SqsMessage(sent.body(), sent.attributes(), sent.system().withDeduplicationId(id)).replacing(message);
    }

    /**
     * Prepares a message for another vhost. Its history names this vhost's queues, so it is written into the headers.
     */
    public static Message forOtherVhost(Delivery delivery, long now, Route route) {
        Message message = MessageMapper.withSnsEnvelope(delivery.message());
        if (!message.deaths().isEmpty() || message.delayServed()) {
            MessageMapper.Amqp091Message basic = MessageMapper.toAmqp091(delivery, Integer.MAX_VALUE);
            message = message.rewritten(MessageFormat.AMQP_0_9_1, basic.head(), basic.body());
        }
        return new Message(
                message.uuid(),
                now,
                message.format(),
                message.persistent(),
                message.priority(),
                message.ttlMillis(),
                route,
                List.of(),
                message.annotations(),
                false,
                "",
                null,
                message.head(),
                message.body());
    }

    /** Moves the user id to a plain header. The receiving server would check it against the bridge's own user. */
    public static Message withoutUserId(Message message, Predicate<String> mayStay) {
        Optional<String> claimed = switch (message.format()) {
            case AMQP_0_9_1 -> new ContentHeader(message.head()).userId();
            case AMQP_1_0 -> Amqp10Sections.of(message).userId();
            case SQS -> SqsMessage.of(message).userId();
        };
        if (claimed.filter(mayStay.negate()).isEmpty()) {
            return message;
        }
        if (message.format() == MessageFormat.AMQP_0_9_1) {
            return message.rewritten(
                    MessageFormat.AMQP_0_9_1, new ContentHeader(message.head()).withUserIdAsHeader(), message.body());
        } else if (message.format() == MessageFormat.AMQP_1_0) {
            return Amqp10Forwarding.withUserIdAsAnnotation(message, claimed.orElseThrow());
        }
        MessageContent content = MessageMapper.content(message);
        content.moveToHeader(MessageField.USER_ID);
        return message.rewritten(
                MessageFormat.AMQP_0_9_1, ContentHeader.encode(content, message.persistent()), content.body());
    }

    /** A digest that changes whenever another broker adds a death to the headers, and on no other change. */
    public static long digestOfDeaths(Map<String, Value> headers) {
        long digest = 0;
        if (headers.get(DeathHeaders.NAME) instanceof Value.Array deaths) {
            for (Value death : deaths.values()) {
                Map<String, Value> fields = death instanceof Value.Table table ? table.fields() : Map.of();
                digest += fields.get("count") instanceof Value.Int count ? count.value() : 0;
                digest += fields.get("time") instanceof Value.Timestamp time ? time.epochMillis() / 1000 : 0;
            }
        }
        return digest;
    }

    /** The checksum is the same whichever protocol carries the body. */
    public static long checksumOfBody(Message message) {
        byte[] body = message.format() == MessageFormat.AMQP_0_9_1
                ? message.body()
                : MessageMapper.content(message).body();
        CRC32C checksum = new CRC32C();
        checksum.update(body);
        return checksum.getValue() | (long) body.length << Integer.SIZE;
    }
}

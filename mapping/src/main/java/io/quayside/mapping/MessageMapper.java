package io.quayside.mapping;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.ReplayOrder;
import io.quayside.core.message.Death;
import io.quayside.core.message.DelayHeader;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.NotificationEnvelope;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.topology.AliasRules;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.amqp10.Amqp10Reader;
import io.quayside.mapping.amqp10.Amqp10Sections;
import io.quayside.mapping.amqp10.Amqp10Writer;
import io.quayside.mapping.amqp10.OutcomeAnnotations;
import io.quayside.mapping.content.DeathHeaders;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.MessageField;
import io.quayside.mapping.dialect.AwsAliasRules;
import io.quayside.mapping.dialect.CeleryDialect;
import io.quayside.mapping.dialect.Dialect;
import io.quayside.mapping.dialect.MassTransitDialect;
import io.quayside.mapping.sns.SnsEnvelopeWriter;
import io.quayside.mapping.sqs.PlainAttributes;
import io.quayside.mapping.sqs.S3Pointer;
import io.quayside.mapping.sqs.SqsAttribute;
import io.quayside.mapping.sqs.SqsMessage;
import io.quayside.mapping.sqs.SqsReader;
import io.quayside.mapping.sqs.SqsRules;
import io.quayside.mapping.sqs.SqsWriter;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** Converts a delivery to the form of each protocol. Within one protocol, the producer's own bytes are sent. */
public final class MessageMapper {
    /**
     * Marks a body that is a whole AMQP 1.0 message. It is used when a message's headers do not fit in a 0-9-1 frame.
     */
    private static final String WRAPPED_CONTENT_TYPE = "application/vnd.quayside.amqp-message";

    private static final SqsAttribute REPLAYED = new SqsAttribute("String.Boolean", Value.of("true"));

    private MessageMapper() {}

    /** The encoded properties of an AMQP 0-9-1 content header, and the body. */
    @SuppressWarnings("ArrayRecordComponent") // The arrays are written once and never compared.
    public record Amqp091Message(byte[] head, byte[] body) {}

    public static final AliasRules ALIAS_RULES = new AwsAliasRules();

    public static final MessageReader READER = new MappingMessageReader();

    /** Returns the producer's headers, plus consumers' annotations and the death summary of a dead letter. */
    static Map<String, Value> headers(Message message) {
        Map<String, Value> headers = switch (message.format()) {
            case AMQP_0_9_1 -> new ContentHeader(message.head()).headers();
            case AMQP_1_0 -> Amqp10Sections.of(message).headers();
            case SQS -> SqsReader.headers(message);
        };
        if (message.deaths().isEmpty() && message.annotations().isEmpty()) {
            return headers;
        }
        Map<String, Value> all = new HashMap<>(headers);
        all.putAll(OutcomeAnnotations.asHeaders(message.annotations()));
        all.putAll(DeathHeaders.summary(message.deaths()));
        return all;
    }

    /**
     * Headers that record the message's history. A served delay is negated, so that a republished copy is not delayed
     * again.
     */
    private static Map<String, Value> historyHeaders(Message message) {
        Map<String, Value> added = DeathHeaders.of(message.deaths());
        if (!message.annotations().isEmpty()) {
            OutcomeAnnotations.asHeaders(message.annotations()).forEach(added::putIfAbsent);
        }
        if (message.delayServed()) {
            added.put(DelayHeader.NAME, Value.of(-DelayHeader.millis(headers(message))));
        }
        return added;
    }

    /** @param maxHeadBytes the space in one of the consumer's frames. AMQP 0-9-1 cannot split properties over frames */
    public static Amqp091Message toAmqp091(Delivery delivery, int maxHeadBytes) {
        Amqp091Message basic = toAmqp091(delivery);
        if (basic.head().length <= maxHeadBytes) {
            return basic;
        } else if (!delivery.message().annotations().isEmpty()) {
            // What one consumer has added must not change the body that another gets.
            return toAmqp091(delivery.of(delivery.message().withoutAnnotations()), maxHeadBytes);
        }
        byte[] whole = ByteBufUtil.getBytes(
                Unpooled.wrappedBuffer(toAmqp10(delivery, false).toArray(byte[][]::new)));
        MessageContent wrapper = new MessageContent(
                whole,
                false,
                new EnumMap<>(Map.of(MessageField.CONTENT_TYPE, Value.of(WRAPPED_CONTENT_TYPE))),
                new HashMap<>());
        return new Amqp091Message(
                ContentHeader.encode(wrapper, delivery.message().persistent()), whole);
    }

    private static Amqp091Message toAmqp091(Delivery delivery) {
        Message message = withSnsEnvelope(delivery.message());
        Map<String, Value> added = historyHeaders(message);
        if (delivery.failures() > 0) {
            added.put(MessageContent.DELIVERY_COUNT, Value.of((long) delivery.failures()));
        }
        if (delivery.acquisitions() > 0) {
            added.put(MessageContent.ACQUIRED_COUNT, Value.of((long) delivery.acquisitions()));
        }
        if (message.format() == MessageFormat.AMQP_0_9_1) {
            return new Amqp091Message(
                    added.isEmpty()
                            ? message.head()
                            : ContentHeader.amend(message.head(), added, !hasLostExpiration(message)),
                    message.body());
        }
        MessageContent content = forAmqp(message, Dialect.named(delivery.dialect()));
        content.headers().putAll(added);
        return new Amqp091Message(ContentHeader.encode(content, message.persistent()), content.body());
    }

    /**
     * Returns the encoded message in parts, to be sent in order. A part may be empty.
     *
     * @param untypedAsText whether a UTF-8 body without a content type is a TextMessage
     */
    public static List<byte[]> toAmqp10(Delivery delivery, boolean untypedAsText) {
        return toAmqp10(delivery, content -> Amqp10Writer.converted(delivery, content, untypedAsText, ""));
    }

    /** AMQP reserves the annotations that do not start with {@code x-}, and RabbitMQ ends a session that sends one. */
    public static List<byte[]> toAmqp10ForBroker(Delivery delivery, boolean untypedAsText) {
        return toAmqp10(delivery, content -> Amqp10Writer.converted(delivery, content, untypedAsText, "x-"));
    }

    /**
     * Converts as RabbitMQ does, for its own AMQP 1.0 clients. They can answer only to a path, so another protocol's reply-to
     * becomes {@code /queues/NAME}. A dead letter arrives with the count of its deliveries from the queue that it died in.
     */
    public static List<byte[]> toAmqp10AsRabbitMq(Delivery delivery, boolean untypedAsText) {
        List<Death> deaths = delivery.message().deaths();
        Delivery counted = deaths.isEmpty() || delivery.failures() > 0
                ? delivery
                : delivery.withFailures(deaths.get(0).deliveries());
        return toAmqp10(counted, content -> {
            content.fields().computeIfPresent(MessageField.REPLY_TO, (field, queue) -> Amqp10Writer.replyPath(queue));
            return Amqp10Writer.converted(counted, content, untypedAsText, "");
        });
    }

    private static List<byte[]> toAmqp10(Delivery delivery, Function<MessageContent, List<byte[]>> convert) {
        Message message = withSnsEnvelope(delivery.message());
        return message.format() == MessageFormat.AMQP_1_0
                ? Amqp10Writer.original(delivery)
                : convert.apply(forAmqp(message, Dialect.named(delivery.dialect())));
    }

    /** @param wanted selects the attribute names that the receiver asked for */
    public static SqsMessage toSqs(Delivery delivery, Predicate<String> wanted) {
        return toSqs(withSnsEnvelope(delivery.message()), Dialect.named(delivery.dialect()), wanted);
    }

    /** Converts for AWS's SNS. The result may have more than {@link #maxAttributes}. */
    public static SqsMessage toSns(Delivery delivery) {
        Message message = withSnsEnvelope(delivery.message());
        // Packing would lose the data types that the producer stated, and a filter goes by them.
        SqsMessage sent = message.format() == MessageFormat.SQS ? SqsMessage.of(message) : null;
        return PlainAttributes.of(
                sent != null && SqsRules.allowsText(sent.body()) ? sent : toSqs(delivery, name -> true));
    }

    /** How many attributes the message may have for a consumer of its dialect. */
    public static int maxAttributes(Delivery delivery) {
        boolean needsRoom = delivery.message().format() != MessageFormat.SQS
                && Dialect.named(delivery.dialect()) == Dialect.MASSTRANSIT;
        return SqsRules.MAX_ATTRIBUTES - (needsRoom ? MassTransitDialect.ATTRIBUTES_ADDED : 0);
    }

    private static SqsMessage toSqs(Message message, Dialect dialect, Predicate<String> wanted) {
        if (message.format() == MessageFormat.SQS
                && isReplayed(message)
                && message.annotations().size() == 1) {
            // A replay must give the attributes as they were published, so its mark takes only a place that is free.
            SqsMessage sent = toSqs(message.withoutAnnotations(), dialect, wanted);
            if (wanted.test(ReplayOrder.MARK) && sent.attributes().size() < SqsRules.MAX_ATTRIBUTES) {
                sent.attributes().put(ReplayOrder.MARK, REPLAYED);
            }
            return sent;
        } else if (message.format() == MessageFormat.SQS
                && !message.annotations().isEmpty()) {
            MessageContent annotated = content(message);
            annotated.headers().putAll(OutcomeAnnotations.asHeaders(message.annotations()));
            return SqsWriter.write(
                    annotated, MessageFormat.SQS, Route.toQueue(""), wanted, SqsRules.MAX_ATTRIBUTES, S3Pointer.MARKS);
        } else if (message.format() == MessageFormat.SQS) {
            SqsMessage sent = SqsMessage.of(message);
            sent.attributes().keySet().removeIf(wanted.negate());
            // SNS allows any character, and SNS or a bridge may have added more attributes than SQS allows.
            return (message.firstRoute().exchange().isEmpty()
                                    && sent.attributes().size() <= SqsRules.MAX_ATTRIBUTES)
                            || SqsRules.allows(sent)
                    ? sent
                    : SqsWriter.write(
                            content(message),
                            MessageFormat.SQS,
                            Route.toQueue(""),
                            wanted,
                            SqsRules.MAX_ATTRIBUTES,
                            S3Pointer.MARKS);
        }
        MessageContent content = content(message);
        content.headers().putAll(historyHeaders(message));
        return switch (dialect) {
            case NONE ->
                SqsWriter.write(content, message.format(), message.route(), wanted, SqsRules.MAX_ATTRIBUTES, Set.of());
            case MASSTRANSIT ->
                SqsWriter.write(
                        MassTransitDialect.toSqs(content),
                        message.format(),
                        message.route(),
                        wanted,
                        SqsRules.MAX_ATTRIBUTES - MassTransitDialect.ATTRIBUTES_ADDED,
                        Set.of(MassTransitDialect.CONTENT_TYPE));
            case CELERY ->
                new SqsMessage(
                        CeleryDialect.wrap(content, message), new TreeMap<>(), SqsWriter.takeSystemAttributes(content));
        };
    }

    /** Wraps the body in SNS's envelope, if the message is marked for one. */
    static Message withSnsEnvelope(Message message) {
        NotificationEnvelope envelope = message.envelope();
        if (envelope == null) {
            return message;
        }
        SqsMessage published = message.format() == MessageFormat.SQS
                ? SqsMessage.of(message)
                : toSqs(message.withoutAnnotation(ReplayOrder.MARK), Dialect.NONE, name -> true);
        return SnsEnvelopeWriter.wrap(published, envelope, isReplayed(message)).replacing(message);
    }

    private static boolean isReplayed(Message message) {
        return message.annotations().containsKey(ReplayOrder.MARK);
    }

    static MessageContent content(Message message) {
        MessageContent content = switch (message.format()) {
            case AMQP_0_9_1 -> new ContentHeader(message.head()).content(message.body());
            case AMQP_1_0 -> Amqp10Reader.read(message);
            case SQS -> SqsReader.read(SqsMessage.of(message));
        };
        if (hasLostExpiration(message)) {
            content.fields().remove(MessageField.EXPIRATION);
        }
        return content;
    }

    /** Dead-lettering ends a message's time to live, though the stored properties still state it. */
    private static boolean hasLostExpiration(Message message) {
        return !message.deaths().isEmpty() && message.ttlMillis() == Message.NO_TTL;
    }

    private static MessageContent forAmqp(Message message, Dialect dialect) {
        MessageContent content = switch (message.format() == MessageFormat.SQS ? dialect : Dialect.NONE) {
            case NONE -> content(message);
            case CELERY -> CeleryDialect.unwrap(content(message));
            case MASSTRANSIT -> MassTransitDialect.fromSqs(content(message));
        };
        // JMS promises an id on every message, and this is the id that SQS returned to the sender.

        content.fields()
                .putIfAbsent(MessageField.MESSAGE_ID, Value.of(message.uuid().toString()));
        return content;
    }
}

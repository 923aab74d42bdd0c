package io.quayside.mapping.amqp10;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.binary.PercentEncoding;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.core.topology.StreamOffset;
import io.quayside.mapping.content.DeathHeaders;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.MessageField;
import io.quayside.mapping.content.TextEncoding;
import java.util.Date;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnsignedByte;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.messaging.AmqpSequence;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Data;
import org.apache.qpid.proton.amqp.messaging.Header;
import org.apache.qpid.proton.amqp.messaging.MessageAnnotations;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.jspecify.annotations.Nullable;

/** Encodes a delivery for an AMQP 1.0 consumer, as byte arrays to be sent in order. */
public final class Amqp10Writer {
    // The values of x-opt-jms-msg-type, from the AMQP JMS mapping.
    private static final byte MAP_MESSAGE = 2;
    private static final byte BYTES_MESSAGE = 3;
    private static final byte STREAM_MESSAGE = 4;
    static final byte TEXT_MESSAGE = 5;
    private static final byte OBJECT_MESSAGE = 1;

    /** The value of x-opt-jms-reply-to that means a queue. */
    private static final byte QUEUE = 0;

    private static final long MAX_UINT = 0xFFFF_FFFFL;
    private static final Pattern UUID_URN =
            Pattern.compile(Amqp10Names.UUID_PREFIX + "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    /** The header section of nearly every delivery: durable, and first-acquirer. */
    private static final byte[] USUAL_HEADER = HexFormat.of().parseHex("005370" + "c00605" + "4140404143");

    private Amqp10Writer() {}

    /** Encodes a message that arrived by AMQP 1.0: a new header section, followed by the producer's own bytes. */
    public static List<byte[]> original(Delivery delivery) {
        Message message = delivery.message();

        Map<Symbol, Object> added = new LinkedHashMap<>();
        annotateReturns(delivery, added);
        if (!message.deaths().isEmpty() || !message.route().exchange().isEmpty()) {
            annotateHistory(message, added);
        }
        return List.of(
                isUsual(delivery) ? USUAL_HEADER : SectionCodec.encode(List.of(header(delivery, message.priority()))),
                added.isEmpty() ? message.head() : SectionEditor.withAnnotations(message.head(), added),
                message.ttlMillis() == Message.NO_TTL ? SectionEditor.withoutExpiry(message.body()) : message.body());
    }

    /**
     * @param untypedAsText whether a UTF-8 body without a content type is a TextMessage
     * @param annotationPrefix only a header whose name starts so may become an annotation of its own
     */
    public static List<byte[]> converted(
            Delivery delivery, MessageContent content, boolean untypedAsText, String annotationPrefix) {
        Header header = header(delivery, content.priority().orElse(Amqp10Sections.DEFAULT_PRIORITY));
        Map<Symbol, Object> annotations = new LinkedHashMap<>();
        byte[] body = body(content, untypedAsText, annotations);
        Properties properties = properties(content);
        if (properties.getReplyTo() != null) {
            // Without this, Qpid JMS takes the reply address for a topic if the message came from a topic.
            annotations.put(Symbol.valueOf(Amqp10Names.JMS_REPLY_TO), QUEUE);
        }
        Map<String, @Nullable Object> applicationProperties = new LinkedHashMap<>();
        if (delivery.message().annotations().containsKey(StreamOffset.KEY)) {
            // A producer that passes on what it has read from another stream sends that stream's offset along.
            content.headers().remove(StreamOffset.KEY);
        }
        placeHeaders(content, applicationProperties, annotations, annotationPrefix);
        annotateReturns(delivery, annotations);
        annotateHistory(delivery.message(), annotations);
        ApplicationProperties stated = new ApplicationProperties(applicationProperties);
        if (delivery.message().annotations().isEmpty()) {
            return List.of(
                    SectionCodec.encode(List.of(header, new MessageAnnotations(annotations), properties, stated)),
                    body);
        }
        // Consumers' annotations are already encoded, so their section is put together value by value.
        return List.of(
                SectionCodec.encode(List.of(header)),
                SectionEditor.withAnnotations(new byte[0], annotations),
                SectionCodec.encode(List.of(properties, stated)),
                body);
    }

    /** The address of the queue that a reply-to names. A reply-to that is a path already stays as it is. */
    public static Value replyPath(Value replyTo) {
        return replyTo instanceof Value.Text queue
                        && !queue.value().startsWith(Amqp10Names.QUEUE_PATH)
                        && !queue.value().startsWith("/exchanges/")
                ? Value.of(Amqp10Names.QUEUE_PATH + PercentEncoding.encode(queue.value()))
                : replyTo;
    }

    private static boolean isUsual(Delivery delivery) {
        Message message = delivery.message();
        return message.persistent()
                && message.priority() == Amqp10Sections.DEFAULT_PRIORITY
                && message.ttlMillis() == Message.NO_TTL
                && !delivery.isRedelivered()
                && delivery.failures() == 0;
    }

    private static Header header(Delivery delivery, int priority) {
        Message message = delivery.message();
        Header header = new Header();
        header.setDurable(message.persistent());
        if (priority != Amqp10Sections.DEFAULT_PRIORITY) {
            header.setPriority(UnsignedByte.valueOf((byte) priority));
        }
        if (message.ttlMillis() != Message.NO_TTL) {
            header.setTtl(UnsignedInteger.valueOf(Math.min(message.ttlMillis(), MAX_UINT)));
        }
        header.setFirstAcquirer(!delivery.isRedelivered());
        // JMS clients detect a redelivery only by this count.
        int atLeast = delivery.history() == Delivery.History.UNCERTAIN ? 1 : 0;
        header.setDeliveryCount(UnsignedInteger.valueOf(Math.max(delivery.failures(), atLeast)));
        return header;
    }

    private static byte[] body(MessageContent content, boolean untypedAsText, Map<Symbol, Object> annotations) {
        String contentType = content.text(MessageField.CONTENT_TYPE);
        Optional<Byte> encodedAs =
                Amqp10Names.ENCODED_BODY.equals(contentType) ? jmsTypeOfSections(content.body()) : Optional.empty();
        if (encodedAs.isPresent()) {
            content.fields().remove(MessageField.CONTENT_TYPE);
            annotations.put(Symbol.valueOf(Amqp10Names.JMS_TYPE), encodedAs.get());
            return content.body();
        }
        boolean saidToBeText =
                content.isText() || (contentType == null ? untypedAsText : TextEncoding.isTextType(contentType));
        Optional<String> text = saidToBeText
                ? TextEncoding.decode(content.body(), content.isText() ? UTF_8 : TextEncoding.charsetOf(contentType))
                : Optional.empty();
        annotations.put(Symbol.valueOf(Amqp10Names.JMS_TYPE), text.isPresent() ? TEXT_MESSAGE : BYTES_MESSAGE);
        return SectionCodec.encode(
                List.of(text.isPresent() ? new AmqpValue(text.get()) : new Data(new Binary(content.body()))));
    }

    /** Returns the JMS type of a body that was passed on still AMQP-encoded, or empty if it is not valid AMQP. */
    private static Optional<Byte> jmsTypeOfSections(byte[] body) {
        List<SectionCodec.LocatedSection> sections;
        try {
            sections = SectionCodec.locate(body);
        } catch (MalformedException onlyLabelledSo) {
            return Optional.empty();
        }
        if (!sections.isEmpty() && sections.stream().allMatch(section -> section.type() == AmqpSequence.class)) {
            return Optional.of(STREAM_MESSAGE);
        }
        if (sections.size() != 1 || sections.get(0).type() != AmqpValue.class) {
            return Optional.empty();
        }
        return Optional.of(
                switch (sections.get(0).value().kind()) {
                    case MAP -> MAP_MESSAGE;
                    case LIST -> STREAM_MESSAGE;
                    default -> OBJECT_MESSAGE;
                });
    }

    /** Moves the fields that have a standard AMQP 1.0 property out of {@code content}. */
    static Properties properties(MessageContent content) {
        Map<MessageField, Value> fields = content.fields();
        Properties properties = new Properties();
        move(fields, MessageField.MESSAGE_ID, Amqp10Writer::id, properties::setMessageId);
        move(fields, MessageField.CORRELATION_ID, Amqp10Writer::id, properties::setCorrelationId);
        move(fields, MessageField.CONTENT_TYPE, Amqp10Writer::symbol, properties::setContentType);
        move(fields, MessageField.CONTENT_ENCODING, Amqp10Writer::symbol, properties::setContentEncoding);
        move(fields, MessageField.REPLY_TO, Amqp10Writer::text, properties::setReplyTo);
        move(fields, MessageField.TYPE, Amqp10Writer::text, properties::setSubject);
        move(fields, MessageField.REPLY_TO_GROUP_ID, Amqp10Writer::text, properties::setReplyToGroupId);
        move(fields, MessageField.USER_ID, TextEncoding::bytesOf, id -> properties.setUserId(new Binary(id)));
        move(
                fields,
                MessageField.TIMESTAMP,
                value -> Amqp10Values.toObject(value) instanceof Date date ? date : null,
                properties::setCreationTime);
        move(
                fields,
                MessageField.GROUP_SEQUENCE,
                value -> value instanceof Value.Int n && n.value() >= 0 && n.value() <= MAX_UINT
                        ? UnsignedInteger.valueOf(n.value())
                        : null,
                properties::setGroupSequence);
        move(content.headers(), MessageContent.GROUP_ID, Amqp10Writer::text, properties::setGroupId);
        fields.remove(MessageField.EXPIRATION);
        if (content.priority().isPresent()) {
            fields.remove(MessageField.PRIORITY);
        }
        return properties;
    }

    static void placeHeaders(
            MessageContent content,
            Map<String, @Nullable Object> properties,
            Map<Symbol, Object> annotations,
            String annotationPrefix) {
        move(content.fields(), MessageField.APP_ID, Amqp10Writer::text, id -> properties.put(Amqp10Names.APP_ID, id));
        move(
                content.headers(),
                MessageContent.DEDUPLICATION_ID,
                Amqp10Writer::text,
                id -> properties.put(Amqp10Names.DEDUPLICATION_ID, id));
        move(
                content.headers(),
                StreamOptions.FILTER_VALUE,
                Amqp10Writer::text,
                value -> annotations.put(Symbol.valueOf(StreamOptions.FILTER_VALUE), value));
        List.copyOf(content.fields().keySet()).forEach(content::moveToHeader);
        Map<String, Value> others = new LinkedHashMap<>();
        content.headers().forEach((name, value) -> {
            if (Amqp10Values.isSimple(value)
                    && !name.equals(Amqp10Names.APP_ID)
                    && !name.equals(Amqp10Names.DEDUPLICATION_ID)) {
                properties.put(name, Amqp10Values.toObject(value));
            } else if (!Amqp10Values.isSimple(value)
                    && isAscii(name)
                    && name.startsWith(annotationPrefix)
                    && !Amqp10Names.OWN_ANNOTATIONS.contains(name)) {
                annotate(annotations, name, value);
            } else {
                others.put(name, value);
            }
        });
        if (!others.isEmpty()) {
            annotate(annotations, Amqp10Names.OTHER_HEADERS, new Value.Table(others));
        }
    }

    private static void annotateReturns(Delivery delivery, Map<Symbol, Object> annotations) {
        delivery.message()
                .annotations()
                .forEach((name, value) -> annotations.put(Symbol.valueOf(name), OutcomeAnnotations.encoded(value)));
        if (delivery.acquisitions() > 0) {
            annotations.put(Symbol.valueOf(MessageContent.ACQUIRED_COUNT), (long) delivery.acquisitions());
            if (delivery.failures() > 0) {
                annotations.put(Symbol.valueOf(MessageContent.DELIVERY_COUNT), (long) delivery.failures());
            }
        }
    }

    private static void annotateHistory(Message message, Map<Symbol, Object> annotations) {
        annotations.put(Symbol.valueOf(Amqp10Names.EXCHANGE), message.route().exchange());
        annotations.put(Symbol.valueOf(Amqp10Names.ROUTING_KEY), message.route().key());
        DeathHeaders.summary(message.deaths()).forEach((name, value) -> annotate(annotations, name, value));
        if (!message.deaths().isEmpty()) {
            annotations.put(
                    Symbol.valueOf(Amqp10Names.DEATHS),
                    message.deaths().stream().map(Amqp10Writer::death).toList());
        }
    }

    private static Map<Symbol, Object> death(Death death) {
        Map<Symbol, Object> entry = new LinkedHashMap<>();
        entry.put(Symbol.valueOf("queue"), death.queue());
        entry.put(Symbol.valueOf("reason"), Symbol.valueOf(DeathHeaders.reason(death)));
        entry.put(Symbol.valueOf("count"), UnsignedLong.valueOf(death.count()));
        entry.put(Symbol.valueOf("first-time"), Amqp10Values.toDate(death.firstAt()));
        entry.put(Symbol.valueOf("last-time"), Amqp10Values.toDate(death.lastAt()));
        entry.put(Symbol.valueOf("exchange"), death.route().exchange());
        entry.put(Symbol.valueOf("routing-keys"), death.route().visibleKeys().toArray(String[]::new));
        if (death.ttlMillis() != Message.NO_TTL) {
            entry.put(Symbol.valueOf("ttl"), UnsignedInteger.valueOf(Math.min(death.ttlMillis(), MAX_UINT)));
        }
        return entry;
    }

    private static void annotate(Map<Symbol, Object> annotations, String name, Value value) {
        annotations.put(Symbol.valueOf(name), requireNonNull(Amqp10Values.toObject(value)));
    }

    /** Moves a value to its standard property, if {@code form} can convert it. */
    private static <K, T> void move(Map<K, Value> from, K key, Function<Value, @Nullable T> form, Consumer<T> place) {
        Value value = from.get(key);
        T converted = value == null ? null : form.apply(value);
        if (converted != null) {
            place.accept(converted);
            from.remove(key);
        }
    }

    private static @Nullable String text(Value value) {
        return value instanceof Value.Text text ? text.value() : null;
    }

    private static @Nullable Symbol symbol(Value value) {
        return value instanceof Value.Text text && isAscii(text.value()) ? Symbol.valueOf(text.value()) : null;
    }

    private static @Nullable Object id(Value value) {
        if (value instanceof Value.Text text && UUID_URN.matcher(text.value()).matches()) {
            return UUID.fromString(text.value().substring(Amqp10Names.UUID_PREFIX.length()));
        }
        return value instanceof Value.Binary binary ? new Binary(binary.value()) : text(value);
    }

    private static boolean isAscii(String text) {
        return text.chars().allMatch(c -> c < 0x80);
    }

    /**
     * Annotates a message that arrived by AMQP 1.0. Application properties that would hide the annotations are removed.
     */
    public static Message annotated(Message message, Map<String, String> annotations) {
        Map<Symbol, Object> changes = new LinkedHashMap<>();
        annotations.forEach((name, text) -> changes.put(Symbol.valueOf(name), text));
        Set<String> hiding = new HashSet<>(annotations.keySet());
        if (hiding.contains(MessageContent.DEDUPLICATION_ID)) {
            hiding.add(Amqp10Names.DEDUPLICATION_ID);
        }
        return message.rewritten(
                message.format(),
                SectionEditor.withAnnotations(message.head(), changes),
                SectionEditor.withoutApplicationProperties(message.body(), hiding));
    }
}

package io.quayside.mapping.amqp10;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.topology.QueueSetting;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.ShadowedHeaders;
import java.nio.BufferUnderflowException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.DeliveryAnnotations;
import org.apache.qpid.proton.amqp.messaging.Footer;
import org.apache.qpid.proton.amqp.messaging.Header;
import org.apache.qpid.proton.amqp.messaging.MessageAnnotations;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.apache.qpid.proton.amqp.messaging.Section;
import org.jspecify.annotations.Nullable;

/** The sections of an AMQP 1.0 message. All except the body are decoded. */
public final class Amqp10Sections {
    /** The priority of an AMQP 1.0 or JMS message that states none. */
    static final int DEFAULT_PRIORITY = 4;

    /** The required order of sections. {@code Void} stands for the body. */
    private static final List<Class<?>> ORDER = List.of(
            Header.class,
            DeliveryAnnotations.class,
            MessageAnnotations.class,
            Properties.class,
            ApplicationProperties.class,
            Void.class,
            Footer.class);

    private final byte[] encoded;
    private final List<SectionCodec.LocatedSection> body = new ArrayList<>();
    private Header header = new Header();
    private Properties properties = new Properties();
    private Map<?, ?> annotations = Map.of();
    private Map<?, ?> applicationProperties = Map.of();
    private Map<?, ?> footer = Map.of();
    private int annotationsStart;
    private int bareStart;

    public Amqp10Sections(byte[] message) {
        this.encoded = withSymbolsAsKeys(message);
        int lastPlace = -1;
        for (SectionCodec.LocatedSection section : SectionCodec.locate(encoded)) {
            int place = ORDER.indexOf(section.decoded() == null ? Void.class : section.type());
            if (place < lastPlace || (place == lastPlace && section.decoded() != null)) {
                throw new MalformedException("the message's sections are repeated or out of order");
            }
            lastPlace = place;
            take(section);
        }
    }

    private static byte[] withSymbolsAsKeys(byte[] message) {
        try {
            return SectionEditor.withSymbolsAsKeys(message);
        } catch (BufferUnderflowException | MalformedException truncated) {
            // Decoding says more exactly what is wrong.
            return message;
        }
    }

    private void take(SectionCodec.LocatedSection located) {
        Section section = located.decoded();
        if (section == null) {
            body.add(located);
        } else if (section instanceof Properties found) {
            properties = found;
        } else if (section instanceof ApplicationProperties found) {
            applicationProperties = requireNonNullElse(found.getValue(), Map.of());
        } else if (section instanceof Footer found) {
            footer = requireNonNullElse(found.getValue(), Map.of());
        } else if (section instanceof MessageAnnotations found) {
            annotations = requireNonNullElse(found.getValue(), Map.of());
            bareStart = located.end();
        } else {
            header = section instanceof Header found ? found : header;
            annotationsStart = located.end();
            bareStart = located.end();
        }
    }

    /** The sections of a stored message that arrived by AMQP 1.0. */
    public static Amqp10Sections of(Message message) {
        Amqp10Sections sections = new Amqp10Sections(message.body());
        SectionCodec.locate(message.head()).forEach(sections::take);
        return sections;
    }

    /** Builds the message to store. The header section is not stored, as its fields become fields of the message. */
    public Message message(long now, Route route) {
        // Headers that cannot be converted to another protocol are refused now, while the producer can still be told.
        headers();
        return Message.arriving(
                now,
                MessageFormat.AMQP_1_0,
                Boolean.TRUE.equals(header.getDurable()),
                header.getPriority() == null
                        ? DEFAULT_PRIORITY
                        : header.getPriority().intValue(),
                ttlMillis(now),
                route,
                Arrays.copyOfRange(encoded, annotationsStart, bareStart),
                Arrays.copyOfRange(encoded, bareStart, encoded.length));
    }

    private long ttlMillis(long now) {
        if (header.getTtl() != null) {
            return header.getTtl().longValue();
        }
        long expiresAt = expiresAt(properties);
        return expiresAt <= 0 ? Message.NO_TTL : Math.min(Math.max(0, expiresAt - now), QueueSetting.TEN_YEARS_MILLIS);
    }

    /** Returns 0 or less if the message does not expire. */
    static long expiresAt(Properties properties) {
        return properties.getAbsoluteExpiryTime() == null
                ? 0
                : properties.getAbsoluteExpiryTime().toInstant().toEpochMilli();
    }

    /** The delivery delay that the producer asked for, or {@link Request#QUEUE_DEFAULT}. */
    public long delayMillis(long now) {
        Value time = annotation(Amqp10Names.DELIVERY_TIME);
        long millis;
        if (time instanceof Value.Timestamp at) {
            millis = Math.max(at.epochMillis(), now) - now;
        } else if (time instanceof Value.Int at) {
            millis = Math.max(at.value(), now) - now;
        } else if (annotation(Amqp10Names.DELIVERY_DELAY) instanceof Value.Int delay) {
            millis = Math.max(0, delay.value());
        } else {
            return Request.QUEUE_DEFAULT;
        }
        if (millis > QueueSetting.TEN_YEARS_MILLIS) {
            throw new MalformedException("the delivery delay is more than ten years");
        }
        return millis;
    }

    /** The user id that the producer claims. */
    public Optional<String> userId() {
        return Optional.ofNullable(properties.getUserId())
                .filter(id -> id.getLength() > 0)
                .map(id -> new String(Amqp10Values.bytes(id), UTF_8));
    }

    /** The routing key to use if the address has none. */
    public String routingKey() {
        return Stream.of(
                        applicationProperty("amqp.routing-key"),
                        annotation(Amqp10Names.ROUTING_KEY),
                        applicationProperty(Amqp10Names.ROUTING_KEY))
                .filter(Value.Text.class::isInstance)
                .map(Value::show)
                .findFirst()
                .orElse(requireNonNullElse(properties.getSubject(), ""));
    }

    /** Reads RabbitMQ's annotation {@code x-cc}, the equivalent of AMQP 0-9-1's {@code CC} header. */
    public List<String> moreRoutingKeys() {
        Value keys = annotation("x-cc");
        if (keys instanceof Value.Null) {
            return List.of();
        } else if (keys instanceof Value.Array list && list.values().stream().allMatch(Value.Text.class::isInstance)) {
            return list.values().stream().map(Value::show).toList();
        }
        throw new MalformedException("the annotation x-cc is not a list of strings");
    }

    /** True if the sender counts an earlier delivery of the message. */
    public boolean wasDeliveredBefore() {
        return header.getDeliveryCount() != null && header.getDeliveryCount().longValue() > 0;
    }

    public @Nullable String to() {
        return properties.getTo();
    }

    /** True if a JMS producer marked {@link #to} as a topic or a temporary topic. */
    public boolean isForTopic() {
        return annotation(Amqp10Names.JMS_DESTINATION) instanceof Value.Int type
                && (type.value() == 1 || type.value() == 3);
    }

    /** If names clash, an application property wins over an annotation, and an annotation over the footer. */
    public Map<String, Value> headers() {
        Map<String, Value> headers = Amqp10Values.fromMap(footer, 0);
        annotations.forEach((name, value) -> {
            if (Amqp10Names.OTHER_HEADERS.equals(String.valueOf(name)) && value instanceof Map<?, ?> others) {
                ShadowedHeaders.putAll(headers, Amqp10Values.fromMap(others, 0));
            } else if (!Amqp10Names.OWN_ANNOTATIONS.contains(String.valueOf(name))) {
                ShadowedHeaders.put(headers, String.valueOf(name), Amqp10Values.from(value));
            }
        });
        Map<String, Value> stated = Amqp10Values.fromMap(applicationProperties, 0);
        stated.remove(Amqp10Names.APP_ID);
        Value deduplicationId = stated.remove(Amqp10Names.DEDUPLICATION_ID);
        if (deduplicationId != null) {
            ShadowedHeaders.put(headers, MessageContent.DEDUPLICATION_ID, deduplicationId);
        }
        if (properties.getGroupId() != null) {
            ShadowedHeaders.put(headers, MessageContent.GROUP_ID, Value.of(properties.getGroupId()));
        }
        ShadowedHeaders.putAll(headers, stated);
        return headers;
    }

    /** True if a JMS producer marked the message as a TextMessage, which may have no body. */
    boolean isJmsText() {
        return annotation(Amqp10Names.JMS_TYPE) instanceof Value.Int type && type.value() == Amqp10Writer.TEXT_MESSAGE;
    }

    Properties properties() {
        return properties;
    }

    Value annotation(String name) {
        return Amqp10Values.from(annotations.get(Symbol.valueOf(name)));
    }

    Map<?, ?> applicationProperties() {
        return applicationProperties;
    }

    Value applicationProperty(String name) {
        return Amqp10Values.from(applicationProperties.get(name));
    }

    List<SectionCodec.LocatedSection> body() {
        return body;
    }

    byte[] encodedBody() {
        return Arrays.copyOfRange(
                encoded, body.get(0).start(), body.get(body.size() - 1).end());
    }

    /** The first section of the body, for a request to the server itself or for an operator to read. Delivery never decodes a body. */
    public Value bodyValue() {
        return Amqp10Values.from(
                body().isEmpty() ? null : SectionCodec.decode(body().get(0).value()));
    }
}

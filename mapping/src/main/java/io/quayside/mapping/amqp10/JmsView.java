package io.quayside.mapping.amqp10;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.MessageField;
import io.quayside.mapping.content.TextEncoding;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.jspecify.annotations.Nullable;

/** A message's properties and header fields, with the names and values that a JMS consumer would see. */
public final class JmsView {
    private static final String ID = "ID:";
    private static final Pattern LOOKS_TYPED = Pattern.compile("ID:AMQP_(STRING|UUID|ULONG|BINARY|NO_PREFIX):");

    /** Indexed by the value of x-opt-jms-msg-type. */
    private static final List<String> TYPES = List.of("", "Object", "Map", "Bytes", "Stream", "Text");

    private JmsView() {}

    /** The view of a message that arrived by AMQP 1.0. */
    public static Map<String, Value> of(Message message) {
        Amqp10Sections sections = Amqp10Sections.of(message);
        Map<String, Value> view = sections.headers();
        view.put(Amqp10Names.APP_ID, sections.applicationProperty(Amqp10Names.APP_ID));
        return complete(view, message, sections.properties(), message.priority());
    }

    /** The view of a message that arrived by another protocol. The body is not read. */
    public static Map<String, Value> of(Message message, MessageContent content) {
        int priority = content.priority().orElse(Amqp10Sections.DEFAULT_PRIORITY);
        content.fields()
                .putIfAbsent(MessageField.MESSAGE_ID, Value.of(message.uuid().toString()));
        Map<String, Value> view = new HashMap<>(content.headers());
        view.put(Amqp10Names.APP_ID, content.fields().getOrDefault(MessageField.APP_ID, new Value.Null()));
        return complete(view, message, Amqp10Writer.properties(content), priority);
    }

    /** The message type and fields that a JMS consumer sees for this encoded delivery. */
    public static Map<String, Value> shown(List<byte[]> parts, int failures) {
        Amqp10Sections sections =
                new Amqp10Sections(ByteBufUtil.getBytes(Unpooled.wrappedBuffer(parts.toArray(byte[][]::new))));
        Map<String, Value> view = new TreeMap<>(of(sections.message(0, Route.toQueue(""))));
        view.put("JMSXDeliveryCount", Value.of(failures + 1));
        view.put("JMSReplyTo", Amqp10Values.from(sections.properties().getReplyTo()));
        view.put(Amqp10Names.EXCHANGE, sections.annotation(Amqp10Names.EXCHANGE));
        view.put(Amqp10Names.ROUTING_KEY, sections.annotation(Amqp10Names.ROUTING_KEY));
        view.keySet().removeAll(List.of(MessageContent.GROUP_ID, MessageContent.DEDUPLICATION_ID));
        view.values().removeIf(Value.Null.class::isInstance);
        String type = typeOf(sections);
        return Map.of(
                "type",
                Value.of(type + "Message"),
                "fields",
                new Value.Table(view),
                "body",
                readableBody(type, sections));
    }

    /** The text, the map or the list that a consumer reads. Null for bytes and objects, and for a body that is malformed. */
    private static Value readableBody(String type, Amqp10Sections sections) {
        if (!List.of("Text", "Map", "Stream").contains(type)) {
            return new Value.Null();
        }
        try {
            Value body = sections.bodyValue();
            return body instanceof Value.Binary bytes
                    ? Value.of(new String(
                            bytes.value(),
                            TextEncoding.charsetOf(
                                    Objects.toString(sections.properties().getContentType(), null))))
                    : body;
        } catch (MalformedException e) {
            return new Value.Null();
        }
    }

    private static String typeOf(Amqp10Sections sections) {
        if (sections.annotation(Amqp10Names.JMS_TYPE) instanceof Value.Int stated
                && stated.value() >= 0
                && stated.value() < TYPES.size()) {
            return TYPES.get((int) stated.value());
        }
        EncodedValue.Kind body = sections.body().isEmpty()
                ? EncodedValue.Kind.NULL
                : sections.body().get(0).value().kind();
        return switch (body) {
            case NULL -> "";
            case STRING -> "Text";
            case MAP -> "Map";
            case LIST -> "Stream";
            case ULONG, OTHER -> "Object";
            case BINARY ->
                TextEncoding.isTextType(String.valueOf(sections.properties().getContentType())) ? "Text" : "Bytes";
        };
    }

    private static Map<String, Value> complete(
            Map<String, Value> view, Message message, Properties properties, int priority) {
        Binary user = properties.getUserId();
        view.put("JMSDeliveryMode", Value.of(message.persistent() ? "PERSISTENT" : "NON_PERSISTENT"));
        view.put("JMSPriority", Value.of(Math.min(priority, 9)));
        view.put("JMSMessageID", id(properties.getMessageId(), "ID:AMQP_NO_PREFIX:"));
        view.put("JMSCorrelationID", id(properties.getCorrelationId(), ""));
        view.put(
                "JMSTimestamp",
                properties.getCreationTime() == null ? Value.of(0) : Amqp10Values.from(properties.getCreationTime()));
        view.put("JMSType", Amqp10Values.from(properties.getSubject()));
        view.put("JMSXGroupID", Amqp10Values.from(properties.getGroupId()));
        view.put("JMSXGroupSeq", Amqp10Values.from(properties.getGroupSequence()));
        view.put("JMSXUserID", user == null ? new Value.Null() : Value.of(new String(Amqp10Values.bytes(user), UTF_8)));
        view.put(Amqp10Names.DEDUPLICATION_ID, view.getOrDefault(MessageContent.DEDUPLICATION_ID, new Value.Null()));
        view.putIfAbsent(Amqp10Names.EXCHANGE, Value.of(message.route().exchange()));
        view.putIfAbsent(Amqp10Names.ROUTING_KEY, Value.of(message.route().key()));
        return view;
    }

    /** Formats an id as the AMQP JMS mapping does. */
    private static Value id(@Nullable Object id, String prefixOfPlainText) {
        if (id instanceof String text) {
            boolean looksTyped = LOOKS_TYPED.matcher(text).lookingAt();
            return Value.of(
                    looksTyped ? "ID:AMQP_STRING:" + text : text.startsWith(ID) ? text : prefixOfPlainText + text);
        } else if (id instanceof Binary bytes) {
            return Value.of("ID:AMQP_BINARY:" + HexFormat.of().withUpperCase().formatHex(Amqp10Values.bytes(bytes)));
        }
        return id == null
                ? new Value.Null()
                : Value.of((id instanceof UnsignedLong ? "ID:AMQP_ULONG:" : "ID:AMQP_UUID:") + id);
    }
}

package io.quayside.mapping.amqp10;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.Content;
import io.quayside.mapping.content.Field;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.content.Texts;
import java.nio.charset.Charset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.Data;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.apache.qpid.proton.amqp.messaging.Section;
import org.jspecify.annotations.Nullable;

/** Reads a message that came by AMQP 1.0, for another door. */
public final class Amqp10Reader {
    private Amqp10Reader() {}

    public static Content read(Message message) {
        Transferred sections = Transferred.of(message);
        Content content = new Content(sections.bodySections(), false, fields(message, sections), sections.headers());
        Object bare = bareBody(content.body());
        if (bare instanceof String text) {
            content.fields().putIfAbsent(Field.CONTENT_TYPE, Value.of("text/plain"));
            Charset declared = Texts.charsetOf(content.text(Field.CONTENT_TYPE));
            Charset charset = declared.canEncode() && declared.newEncoder().canEncode(text) ? declared : UTF_8;
            return new Content(text.getBytes(charset), charset.equals(UTF_8), content.fields(), content.headers());
        }
        if (bare instanceof Binary binary) {
            return new Content(AmqpValues.bytes(binary), false, content.fields(), content.headers());
        }
        content.demote(Field.CONTENT_TYPE);
        content.fields().put(Field.CONTENT_TYPE, Value.of(Names.ENCODED_BODY));
        return content;
    }

    /** The string or the binary that the body is, or something else if it has to stay encoded. */
    private static @Nullable Object bareBody(byte[] encoded) {
        List<Section> sections;
        try {
            sections = SectionCodec.decode(encoded);
        } catch (MalformedException notCheckedOnArrival) {
            return null;
        }
        if (sections.size() == 1 && sections.get(0) instanceof AmqpValue value) {
            return requireNonNullElse(value.getValue(), new Binary(new byte[0]));
        }
        if (!sections.stream().allMatch(Data.class::isInstance)) {
            return null;
        }
        return Binary.combine(sections.stream()
                .map(data -> ((Data) data).getValue())
                .filter(Objects::nonNull)
                .toList());
    }

    private static Map<Field, Value> fields(Message message, Transferred sections) {
        Properties properties = sections.properties();
        Map<Field, Value> fields = new EnumMap<>(Field.class);
        fields.put(Field.CONTENT_TYPE, AmqpValues.from(properties.getContentType()));
        fields.put(Field.CONTENT_ENCODING, AmqpValues.from(properties.getContentEncoding()));
        fields.put(Field.CORRELATION_ID, id(properties.getCorrelationId()));
        fields.put(Field.REPLY_TO, AmqpValues.from(properties.getReplyTo()));
        fields.put(Field.MESSAGE_ID, id(properties.getMessageId()));
        fields.put(Field.TYPE, AmqpValues.from(properties.getSubject()));
        fields.put(Field.TIMESTAMP, AmqpValues.from(properties.getCreationTime()));
        fields.put(Field.USER_ID, sections.userId().map(Value::of).orElse(new Value.Null()));
        fields.put(Field.APP_ID, sections.applicationProperty(Names.APP_ID));
        fields.put(Field.GROUP_SEQUENCE, AmqpValues.from(properties.getGroupSequence()));
        fields.put(Field.REPLY_TO_GROUP_ID, AmqpValues.from(properties.getReplyToGroupId()));
        if (message.priority() != Transferred.DEFAULT_PRIORITY) {
            fields.put(Field.PRIORITY, Value.of(message.priority()));
        }
        if (message.ttlMillis() != Message.NO_TTL) {
            fields.put(Field.EXPIRATION, Value.of(Long.toString(message.ttlMillis())));
        }
        fields.values().removeIf(Value.Null.class::isInstance);
        return fields;
    }

    private static Value id(@Nullable Object id) {
        if (id == null || id instanceof Binary) {
            return AmqpValues.from(id);
        }
        return Value.of(id instanceof UUID ? Names.UUID_PREFIX + id : id.toString());
    }
}

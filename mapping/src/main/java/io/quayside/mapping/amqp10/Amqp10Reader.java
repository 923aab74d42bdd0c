package io.quayside.mapping.amqp10;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.Content;
import io.quayside.mapping.content.Field;
import io.quayside.mapping.content.Texts;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.jspecify.annotations.Nullable;

/** Reads a message that came by AMQP 1.0, for another door. */
public final class Amqp10Reader {
    private Amqp10Reader() {}

    public static Content read(Message message) {
        Transferred sections = Transferred.of(message);
        Map<Field, Value> fields = fields(message, sections);
        if (sections.body().stream().allMatch(Amqp10Reader::isBytes)) {
            byte[] body = bare(sections.body());
            return new Content(body, body.length == 0 && sections.isJmsText(), fields, sections.headers());
        }
        if (sections.body().size() == 1 && sections.body().get(0).value().kind() == Encoded.Kind.STRING) {
            fields.putIfAbsent(Field.CONTENT_TYPE, Value.of("text/plain"));
            return inDeclaredCharset(new Content(bare(sections.body()), true, fields, sections.headers()));
        }
        Content content = new Content(sections.encodedBody(), false, fields, sections.headers());
        content.demote(Field.CONTENT_TYPE);
        fields.put(Field.CONTENT_TYPE, Value.of(Names.ENCODED_BODY));
        return content;
    }

    private static boolean isBytes(SectionCodec.Located section) {
        return section.value().kind() == Encoded.Kind.BINARY || section.value().kind() == Encoded.Kind.NULL;
    }

    private static byte[] bare(List<SectionCodec.Located> body) {
        return ByteBufUtil.getBytes(Unpooled.wrappedBuffer(
                body.stream().map(section -> section.value().content()).toArray(ByteBuffer[]::new)));
    }

    /** An AMQP string is UTF-8, but a bare body must be in the charset that its content type names. */
    private static Content inDeclaredCharset(Content utf8) {
        Charset declared = Texts.charsetOf(utf8.text(Field.CONTENT_TYPE));
        if (declared.equals(UTF_8) || !declared.canEncode()) {
            return utf8;
        }
        return Texts.decode(utf8.body(), UTF_8)
                .filter(declared.newEncoder()::canEncode)
                .map(text -> new Content(text.getBytes(declared), false, utf8.fields(), utf8.headers()))
                .orElse(utf8);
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

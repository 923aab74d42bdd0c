package io.quayside.mapping.amqp10;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.quayside.core.binary.PercentEncoding;
import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.MessageField;
import io.quayside.mapping.content.TextEncoding;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.jspecify.annotations.Nullable;

/** Reads a message that arrived by AMQP 1.0, for conversion to another protocol. */
public final class Amqp10Reader {

    private Amqp10Reader() {}

    public static MessageContent read(Message message) {
        Amqp10Sections sections = Amqp10Sections.of(message);
        Map<MessageField, Value> fields = fields(message, sections);
        if (sections.body().stream().allMatch(Amqp10Reader::isBytes)) {
            byte[] body = bare(sections.body());
            return new MessageContent(body, body.length == 0 && sections.isJmsText(), fields, sections.headers());
        }
        if (sections.body().size() == 1 && sections.body().get(0).value().kind() == EncodedValue.Kind.STRING) {
            fields.putIfAbsent(MessageField.CONTENT_TYPE, Value.of("text/plain"));
            return inDeclaredCharset(new MessageContent(bare(sections.body()), true, fields, sections.headers()));
        }
        MessageContent content = new MessageContent(sections.encodedBody(), false, fields, sections.headers());
        content.moveToHeader(MessageField.CONTENT_TYPE);
        fields.put(MessageField.CONTENT_TYPE, Value.of(Amqp10Names.ENCODED_BODY));
        return content;
    }

    private static boolean isBytes(SectionCodec.LocatedSection section) {
        return section.value().kind() == EncodedValue.Kind.BINARY
                || section.value().kind() == EncodedValue.Kind.NULL;
    }

    private static byte[] bare(List<SectionCodec.LocatedSection> body) {
        return ByteBufUtil.getBytes(Unpooled.wrappedBuffer(
                body.stream().map(section -> section.value().content()).toArray(ByteBuffer[]::new)));
    }

    /** An AMQP string is UTF-8, but a bare body must be in the charset that its content type names. */
    private static MessageContent inDeclaredCharset(MessageContent utf8) {
        Charset declared = TextEncoding.charsetOf(utf8.text(MessageField.CONTENT_TYPE));
        if (declared.equals(UTF_8) || !declared.canEncode()) {
            return utf8;
        }
        return TextEncoding.decode(utf8.body(), UTF_8)
                .filter(declared.newEncoder()::canEncode)
                .map(text -> new MessageContent(text.getBytes(declared), false, utf8.fields(), utf8.headers()))
                .orElse(utf8);
    }

    private static Map<MessageField, Value> fields(Message message, Amqp10Sections sections) {
        Properties properties = sections.properties();
        Map<MessageField, Value> fields = new EnumMap<>(MessageField.class);
        fields.put(MessageField.CONTENT_TYPE, Amqp10Values.from(properties.getContentType()));
        fields.put(MessageField.CONTENT_ENCODING, Amqp10Values.from(properties.getContentEncoding()));
        fields.put(MessageField.CORRELATION_ID, id(properties.getCorrelationId()));
        fields.put(MessageField.REPLY_TO, replyQueue(properties.getReplyTo()));
        fields.put(MessageField.MESSAGE_ID, id(properties.getMessageId()));
        fields.put(MessageField.TYPE, Amqp10Values.from(properties.getSubject()));
        fields.put(MessageField.TIMESTAMP, Amqp10Values.from(properties.getCreationTime()));
        fields.put(MessageField.USER_ID, sections.userId().map(Value::of).orElse(new Value.Null()));
        fields.put(MessageField.APP_ID, sections.applicationProperty(Amqp10Names.APP_ID));
        fields.put(MessageField.GROUP_SEQUENCE, Amqp10Values.from(properties.getGroupSequence()));
        fields.put(MessageField.REPLY_TO_GROUP_ID, Amqp10Values.from(properties.getReplyToGroupId()));
        if (message.priority() != Amqp10Sections.DEFAULT_PRIORITY) {
            fields.put(MessageField.PRIORITY, Value.of(message.priority()));
        }
        if (message.ttlMillis() != Message.NO_TTL) {
            fields.put(MessageField.EXPIRATION, Value.of(Long.toString(message.ttlMillis())));
        }
        fields.values().removeIf(Value.Null.class::isInstance);
        return fields;
    }

    /** Other protocols reply to a queue's name. As from RabbitMQ 4.2, the path of a queue becomes that name. */
    private static Value replyQueue(@Nullable String address) {
        return Amqp10Values.from(
                address != null && address.startsWith(Amqp10Names.QUEUE_PATH)
                        ? PercentEncoding.decode(address.substring(Amqp10Names.QUEUE_PATH.length()))
                                .orElse(address)
                        : address);
    }

    private static Value id(@Nullable Object id) {
        if (id == null || id instanceof Binary) {
            return Amqp10Values.from(id);
        }
        return Value.of(id instanceof UUID ? Amqp10Names.UUID_PREFIX + id : id.toString());
    }
}

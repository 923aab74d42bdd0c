package io.quayside.bridge.rabbit;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.amqp091.FieldTables;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.MessageField;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/**
 * The position of a message in a RabbitMQ stream.
 *
 * @param checksum distinguishes the message from another at the same offset, in a stream that was deleted and declared
 *     again
 */
record StreamPosition(long offset, long checksum) {
    /** The name of both the consumer's argument and the header that RabbitMQ adds to each message of a stream. */
    static final String OFFSET = "x-stream-offset";

    /** Before the oldest message that the stream has. */
    static final StreamPosition BEGINNING = new StreamPosition(-1, 0);

    /** The checksum leaves out what RabbitMQ's versions add differently, such as the headers that start with x-. */
    static Optional<StreamPosition> of(Message message) {
        MessageContent content = new ContentHeader(message.head()).content(message.body());
        if (!(content.headers().get(OFFSET) instanceof Value.Int offset)) {
            return Optional.empty();
        }
        Map<String, Value> identity = new TreeMap<>(content.headers());
        identity.keySet().removeIf(name -> name.startsWith("x-"));
        for (MessageField field :
                List.of(MessageField.MESSAGE_ID, MessageField.CORRELATION_ID, MessageField.TIMESTAMP)) {
            identity.put("x-" + field.label(), content.fields().getOrDefault(field, new Value.Null()));
        }
        identity.put("x-routing-key", Value.of(message.route().key()));
        ByteBuf encoded = Unpooled.buffer();
        FieldTables.write(encoded, identity);
        CRC32C checksum = new CRC32C();
        checksum.update(encoded.nioBuffer());
        checksum.update(message.body());
        return Optional.of(new StreamPosition(offset.value(), checksum.getValue()));
    }

    static OptionalLong offsetOf(Message message) {
        return new ContentHeader(message.head()).headers().get(OFFSET) instanceof Value.Int offset
                ? OptionalLong.of(offset.value())
                : OptionalLong.empty();
    }

    /** The arguments of a consumer that starts with the next message. */
    Map<String, Object> argumentsToResume() {
        return Map.of(OFFSET, equals(BEGINNING) ? "first" : offset + 1);
    }
}

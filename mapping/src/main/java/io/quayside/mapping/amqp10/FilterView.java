package io.quayside.mapping.amqp10;

import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.core.selector.FilterFields;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.MessageField;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.jspecify.annotations.Nullable;

/** A message's priority, properties and application properties, as a stream's property and SQL filters see them. */
public final class FilterView {
    private FilterView() {}

    /** The view of a message that arrived by AMQP 1.0. */
    public static Map<String, Value> of(Message message) {
        Amqp10Sections sections = Amqp10Sections.of(message);
        return view(message.priority(), sections.properties(), sections.applicationProperties());
    }

    /** The view of a message that arrived by another protocol, as RabbitMQ's clients get it. The body is not read. */
    public static Map<String, Value> of(Message message, MessageContent content) {
        int priority = content.priority().orElse(Amqp10Sections.DEFAULT_PRIORITY);
        content.fields()
                .putIfAbsent(MessageField.MESSAGE_ID, Value.of(message.uuid().toString()));
        content.fields().computeIfPresent(MessageField.REPLY_TO, (field, queue) -> Amqp10Writer.replyPath(queue));
        Properties properties = Amqp10Writer.properties(content);
        Map<String, @Nullable Object> applicationProperties = new HashMap<>();
        Amqp10Writer.placeHeaders(content, applicationProperties, new HashMap<>(), "");
        return view(priority, properties, applicationProperties);
    }

    /** Converts one of Proton-J's objects. As in RabbitMQ, a UUID compares as its 16 bytes. */
    public static Value valueOf(@Nullable Object object) {
        return object instanceof UUID id
                ? new Value.Binary(ByteBuffer.allocate(16)
                        .putLong(id.getMostSignificantBits())
                        .putLong(id.getLeastSignificantBits())
                        .array())
                : Amqp10Values.from(object);
    }

    private static Map<String, Value> view(int priority, Properties properties, Map<?, ?> applicationProperties) {
        Map<String, Value> view = new HashMap<>();
        view.put(FilterFields.PRIORITY, Value.of(priority));
        put(view, "message_id", properties.getMessageId());
        put(view, "user_id", properties.getUserId());
        put(view, "to", properties.getTo());
        put(view, "subject", properties.getSubject());
        put(view, "reply_to", properties.getReplyTo());
        put(view, "correlation_id", properties.getCorrelationId());
        put(view, "content_type", properties.getContentType());
        put(view, "content_encoding", properties.getContentEncoding());
        put(view, "absolute_expiry_time", properties.getAbsoluteExpiryTime());
        put(view, "creation_time", properties.getCreationTime());
        put(view, "group_id", properties.getGroupId());
        put(view, "group_sequence", properties.getGroupSequence());
        put(view, "reply_to_group_id", properties.getReplyToGroupId());
        applicationProperties.forEach(
                (name, value) -> view.put(FilterFields.applicationProperty(String.valueOf(name)), valueOf(value)));
        return view;
    }

    private static void put(Map<String, Value> view, String property, @Nullable Object value) {
        if (value != null) {
            view.put(FilterFields.property(property), valueOf(value));
        }
    }
}

package io.quayside.mapping.amqp10;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.Content;
import io.quayside.mapping.content.Field;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.jspecify.annotations.Nullable;

/** A message's properties and header fields by the names, and with the values, that a JMS consumer would see. */
public final class JmsView {
    private static final String ID = "ID:";
    private static final Pattern LOOKS_TYPED = Pattern.compile("ID:AMQP_(STRING|UUID|ULONG|BINARY|NO_PREFIX):");

    private JmsView() {}

    /** For one that came by AMQP 1.0. */
    public static Map<String, Value> of(Message message) {
        Transferred sections = Transferred.of(message);
        Map<String, Value> view = sections.headers();
        view.put(Names.APP_ID, sections.applicationProperty(Names.APP_ID));
        return complete(view, message, sections.properties(), message.priority());
    }

    /** For one from another door. Its body is not looked at. */
    public static Map<String, Value> of(Message message, Content content) {
        int priority = content.priority().orElse(Transferred.DEFAULT_PRIORITY);
        content.fields().putIfAbsent(Field.MESSAGE_ID, Value.of(message.uuid().toString()));
        Map<String, Value> view = new HashMap<>(content.headers());
        view.put(Names.APP_ID, content.fields().getOrDefault(Field.APP_ID, new Value.Null()));
        return complete(view, message, Amqp10Writer.properties(content), priority);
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
                properties.getCreationTime() == null ? Value.of(0) : AmqpValues.from(properties.getCreationTime()));
        view.put("JMSType", AmqpValues.from(properties.getSubject()));
        view.put("JMSXGroupID", AmqpValues.from(properties.getGroupId()));
        view.put("JMSXGroupSeq", AmqpValues.from(properties.getGroupSequence()));
        view.put("JMSXUserID", user == null ? new Value.Null() : Value.of(new String(AmqpValues.bytes(user), UTF_8)));
        view.put(Names.DEDUPLICATION_ID, view.getOrDefault(Content.DEDUPLICATION_ID, new Value.Null()));
        view.putIfAbsent(Names.EXCHANGE, Value.of(message.route().exchange()));
        view.putIfAbsent(Names.ROUTING_KEY, Value.of(message.route().key()));
        return view;
    }

    /** As the AMQP JMS mapping spells one. */
    private static Value id(@Nullable Object id, String prefixOfPlainText) {
        if (id instanceof String text) {
            boolean looksTyped = LOOKS_TYPED.matcher(text).lookingAt();
            return Value.of(
                    looksTyped ? "ID:AMQP_STRING:" + text : text.startsWith(ID) ? text : prefixOfPlainText + text);
        } else if (id instanceof Binary bytes) {
            return Value.of("ID:AMQP_BINARY:" + HexFormat.of().withUpperCase().formatHex(AmqpValues.bytes(bytes)));
        }
        return id == null
                ? new Value.Null()
                : Value.of((id instanceof UnsignedLong ? "ID:AMQP_ULONG:" : "ID:AMQP_UUID:") + id);
    }
}

package io.quayside.mapping.amqp10;

import io.quayside.core.message.Value;
import io.quayside.mapping.content.MalformedException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.jspecify.annotations.Nullable;

/**
 * A request in HTTP over AMQP, the form that RabbitMQ's management node takes: the subject is the method, and {@code to}
 * is the target.
 *
 * @param id the request's message id, of any type
 */
public record HttpOverAmqp(@Nullable Object id, String method, String target, Value body) {
    /** @throws MalformedException if the message is no such request */
    public static HttpOverAmqp read(byte[] encoded) {
        Amqp10Sections sections = new Amqp10Sections(encoded);
        Properties properties = sections.properties();
        if (properties.getSubject() == null || properties.getTo() == null) {
            throw new MalformedException("a management request needs a method as its subject, and a path as its 'to'");
        }
        return new HttpOverAmqp(
                properties.getMessageId(), properties.getSubject(), properties.getTo(), sections.bodyValue());
    }

    /** @param content a {@link Value}, or a map or list whose leaves are values or Proton-J's own types */
    public byte[] response(int status, @Nullable Object content) {
        Properties properties = new Properties();
        properties.setCorrelationId(id);
        properties.setSubject(Integer.toString(status));
        return SectionCodec.encode(List.of(
                properties, new ApplicationProperties(Map.of("http:response", "1.1")), new AmqpValue(plain(content))));
    }

    private static @Nullable Object plain(@Nullable Object content) {
        if (content instanceof Map<?, ?> map) {
            Map<Object, @Nullable Object> fields = new LinkedHashMap<>();
            map.forEach((name, field) -> fields.put(name, plain(field)));
            return fields;
        } else if (content instanceof List<?> list) {
            return list.stream().map(HttpOverAmqp::plain).toList();
        }
        return content instanceof Value value ? Amqp10Values.toObject(value) : content;
    }
}

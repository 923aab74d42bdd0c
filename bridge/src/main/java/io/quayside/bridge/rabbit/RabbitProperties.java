package io.quayside.bridge.rabbit;

import com.rabbitmq.client.AMQP;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** A message's properties in the form that RabbitMQ and its client take. */
public final class RabbitProperties {
    private RabbitProperties() {}

    /** The client reads them only from a whole content header, which starts with a weight and the body's size. */
    public static AMQP.BasicProperties of(byte[] head) throws IOException {
        int before = Short.BYTES + Long.BYTES;
        return new AMQP.BasicProperties(new DataInputStream(new ByteArrayInputStream(
                ByteBuffer.allocate(before + head.length).put(before, head).array())));
    }

    /** RabbitMQ routes by the headers CC and BCC, so these go on under other names. */
    public static Map<String, Object> withoutCopies(Map<String, Object> headers) {
        return withCopiesRenamed(headers, value -> true);
    }

    /** The same, only where they are no arrays, such as somebody's address. RabbitMQ would refuse the message. */
    static Map<String, Object> withoutMalformedCopies(Map<String, Object> headers) {
        return withCopiesRenamed(headers, value -> !(value instanceof List));
    }

    private static Map<String, Object> withCopiesRenamed(Map<String, Object> headers, Predicate<Object> which) {
        Map<String, Object> renamed = new LinkedHashMap<>(headers);
        for (String name : List.of("CC", "BCC")) {
            if (renamed.containsKey(name) && which.test(renamed.get(name))) {
                renamed.put("x-" + name.toLowerCase(Locale.ROOT), renamed.remove(name));
            }
        }
        return renamed;
    }
}

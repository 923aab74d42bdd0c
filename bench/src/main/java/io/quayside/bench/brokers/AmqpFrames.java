package io.quayside.bench.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.stream.Stream;

/** Writes AMQP 0-9-1 frames. A field's Java type chooses its encoding, and a string is a short string. */
public final class AmqpFrames {
    static final int METHOD = 1;
    static final byte FRAME_END = (byte) 0xCE;

    private AmqpFrames() {}

    public static void method(ByteBuffer to, int channel, int method, Object... fields) {
        frame(
                to,
                METHOD,
                channel,
                Stream.concat(Stream.of(method), Stream.of(fields)).toArray());
    }

    public static void frame(ByteBuffer to, int type, int channel, Object... fields) {
        to.put((byte) type).putShort((short) channel);
        sized(to, () -> Stream.of(fields).forEach(field -> put(to, field)));
        to.put(FRAME_END);
    }

    private static void put(ByteBuffer to, Object field) {
        if (field instanceof String text) {
            to.put((byte) text.length()).put(text.getBytes(UTF_8));
        } else if (field instanceof Map<?, ?> table) {
            sized(to, () -> table.forEach((name, value) -> putEntry(to, name, value)));
        } else if (field instanceof byte[] bytes) {
            to.put(bytes);
        } else if (field instanceof Byte number) {
            to.put(number);
        } else if (field instanceof Short number) {
            to.putShort(number);
        } else if (field instanceof Integer number) {
            to.putInt(number);
        } else {
            to.putLong((Long) field);
        }
    }

    private static void putEntry(ByteBuffer to, Object name, Object value) {
        put(to, name);
        if (value instanceof String text) {
            to.put((byte) 'S').putInt(text.length()).put(text.getBytes(UTF_8));
        } else if (value instanceof Boolean flag) {
            to.put((byte) 't').put((byte) (flag ? 1 : 0));
        } else {
            to.put((byte) 'I').putInt((Integer) value);
        }
    }

    private static void sized(ByteBuffer to, Runnable content) {
        int start = to.putInt(0).position();
        content.run();
        to.putInt(start - Integer.BYTES, to.position() - start);
    }
}

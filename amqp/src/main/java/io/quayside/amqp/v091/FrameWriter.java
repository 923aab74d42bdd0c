package io.quayside.amqp.v091;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.quayside.amqp.transport.AmqpSocket;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.mapping.amqp091.FieldTables;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers outgoing frames into large buffers, so that a batch of results is one write. */
final class FrameWriter {
    static final int METHOD = 1;
    static final int HEADER = 2;
    static final int BODY = 3;
    static final int HEARTBEAT = 8;
    static final int FRAME_END = 0xCE;

    /** A frame starts with its type, channel and size. */
    static final int PREFIX_BYTES = 7;

    static final int OVERHEAD_BYTES = PREFIX_BYTES + 1;

    /** A content header starts with its class, weight and body size. */
    private static final int CONTENT_PREFIX_BYTES = 12;

    private static final int MIN_BUFFER_BYTES = 2048;
    private static final int BUFFER_BYTES = 64 * 1024;

    private final AmqpSocket socket;
    private final MethodWriter fields = new MethodWriter();
    private @Nullable ByteBuf buffer;
    private @Nullable String lastExchange;
    private @Nullable String lastKey;
    private byte[] lastRouteBytes = {};
    private int frameStart;

    /** Twice what the last buffer held, so that a busy connection's buffers need not grow. */
    private int nextBufferBytes = MIN_BUFFER_BYTES;

    private int frameMax = Amqp091Handshake.MIN_FRAME_MAX;

    /** Writes the fields of the current method frame. */
    final class MethodWriter {
        MethodWriter octet(int value) {
            out().writeByte(value);
            return this;
        }

        MethodWriter bit(boolean value) {
            return octet(value ? 1 : 0);
        }

        MethodWriter uint16(int value) {
            out().writeShort(value);
            return this;
        }

        /** A count that does not fit in 32 bits is written as the largest that does. */
        MethodWriter uint32(long value) {
            out().writeInt((int) Math.min(value, 0xFFFF_FFFFL));
            return this;
        }

        MethodWriter int64(long value) {
            out().writeLong(value);
            return this;
        }

        MethodWriter shortString(String value) {
            FieldTables.writeShortString(out(), value);
            return this;
        }

        MethodWriter longString(String value) {
            FieldTables.writeLongString(out(), value.getBytes(UTF_8));
            return this;
        }

        MethodWriter table(Map<String, Value> value) {
            FieldTables.write(out(), value);
            return this;
        }

        /** Consecutive messages mostly share their route. */
        MethodWriter route(Route route) {
            if (!route.exchange().equals(lastExchange) || !route.key().equals(lastKey)) {
                lastExchange = route.exchange();
                lastKey = route.key();
                lastRouteBytes = shortStrings(route.exchange(), route.key());
            }
            return encoded(lastRouteBytes);
        }

        MethodWriter encoded(byte[] fields) {
            out().writeBytes(fields);
            return this;
        }

        void end() {
            endFrame();
        }
    }

    FrameWriter(AmqpSocket socket) {
        this.socket = socket;
    }

    /** For fields that many frames repeat. */
    static byte[] shortStrings(String... texts) {
        ByteBuf encoded = Unpooled.buffer(64);
        for (String text : texts) {
            FieldTables.writeShortString(encoded, text);
        }
        return ByteBufUtil.getBytes(encoded);
    }

    void setFrameMax(int bytes) {
        frameMax = bytes;
    }

    /** The largest size of a message's properties that fits in one frame. */
    int maxHeadBytes() {
        return frameMax - OVERHEAD_BYTES - CONTENT_PREFIX_BYTES;
    }

    MethodWriter method(int channel, AmqpMethod method) {
        beginFrame(METHOD, channel).writeInt(method.id);
        return fields;
    }

    void content(int channel, byte[] head, byte[] body) {
        beginFrame(HEADER, channel)
                .writeShort(AmqpMethod.BASIC_CLASS)
                .writeShort(0)
                .writeLong(body.length)
                .writeBytes(head);
        endFrame();
        int perFrame = frameMax - OVERHEAD_BYTES;
        for (int sent = 0; sent < body.length; sent += perFrame) {
            beginFrame(BODY, channel).writeBytes(body, sent, Math.min(perFrame, body.length - sent));
            endFrame();
        }
    }

    void heartbeat() {
        beginFrame(HEARTBEAT, 0);
        endFrame();
    }

    void flush() {
        writeBuffer();
        socket.flush();
    }

    private ByteBuf beginFrame(int type, int channel) {
        if (buffer == null) {
            buffer = socket.buffer(nextBufferBytes);
        }
        frameStart = buffer.writerIndex();
        return buffer.writeByte(type).writeShort(channel).writeInt(0);
    }

    private void endFrame() {
        ByteBuf out = out();
        out.setInt(frameStart + PREFIX_BYTES - Integer.BYTES, out.writerIndex() - frameStart - PREFIX_BYTES)
                .writeByte(FRAME_END);
        if (out.writerIndex() >= BUFFER_BYTES * 7 / 8) {
            writeBuffer();
        }
    }

    private ByteBuf out() {
        return requireNonNull(buffer);
    }

    private void writeBuffer() {
        ByteBuf full = buffer;
        buffer = null;
        if (full != null) {
            nextBufferBytes = Math.max(MIN_BUFFER_BYTES, Math.min(BUFFER_BYTES, 2 * full.readableBytes()));
            socket.write(full);
        }
    }
}

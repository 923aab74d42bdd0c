package io.quayside.amqp.v091;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.quayside.core.message.Value;
import io.quayside.mapping.amqp091.FieldTables;
import java.util.Map;

/** Reads the fields of one method frame, in order. */
final class MethodReader {
    private final ByteBuf in;
    private int bits;
    private int bitsLeft;

    MethodReader(ByteBuf in) {
        this.in = in;
    }

    /** Consecutive bit fields share a byte. No method has two separate runs of bits, so the state needs no reset. */
    boolean bit() {
        if (bitsLeft == 0) {
            bits = in.readUnsignedByte();
            bitsLeft = Byte.SIZE;
        }
        boolean set = (bits & 1) != 0;
        bits >>= 1;
        bitsLeft--;
        return set;
    }

    /** Skips the two reserved bytes that held an access ticket in AMQP 0-8. */
    MethodReader skipTicket() {
        in.skipBytes(Short.BYTES);
        return this;
    }

    int uint16() {
        return in.readUnsignedShort();
    }

    long uint32() {
        return in.readUnsignedInt();
    }

    long int64() {
        return in.readLong();
    }

    /** Returns {@code likely} itself if that is the text. */
    String shortString(String likely) {
        int start = in.readerIndex() + 1;
        int length = in.getUnsignedByte(start - 1);
        boolean isSame = length == likely.length() && length < in.readableBytes();
        for (int i = 0; isSame && i < length; i++) {
            // A byte that is not ASCII is negative, and so equals no character.
            isSame = in.getByte(start + i) == likely.charAt(i);
        }
        if (!isSame) {
            return shortString();
        }
        in.skipBytes(1 + length);
        return likely;
    }

    String shortString() {
        int length = in.getUnsignedByte(in.readerIndex());
        if (length >= in.readableBytes() || !ByteBufUtil.isText(in, in.readerIndex() + 1, length, UTF_8)) {
            throw new Amqp091Exception(ReplyCode.FRAME_ERROR, "Malformed UTF-8 in shortstr");
        }
        return FieldTables.readShortString(in);
    }

    /** Reads a queue or exchange name in a topology method. As in RabbitMQ, line breaks are removed. */
    String resourceName() {
        return shortString().replace("\n", "").replace("\r", "");
    }

    byte[] longString() {
        return FieldTables.readLongString(in);
    }

    Map<String, Value> table() {
        return FieldTables.read(in);
    }
}

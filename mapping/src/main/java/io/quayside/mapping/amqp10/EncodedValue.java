package io.quayside.mapping.amqp10;

import io.quayside.mapping.content.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The position of one AMQP 1.0 value in an array. The first byte gives the value's kind and how to find its length, so
 * it can be skipped or copied without decoding.
 */
@SuppressWarnings("ArrayRecordComponent") // A view of a shared array, which is never compared.
record EncodedValue(byte[] bytes, int start, int end) {
    static final EncodedValue NULL = new EncodedValue(new byte[] {0x40}, 0, 1);

    /** The encoding of nearly every section's descriptor. */
    static final byte SMALL_ULONG = 0x53;

    private static final int LIST32 = 0xD0;
    private static final int MAP32 = 0xD1;

    enum Kind {
        NULL,
        ULONG,
        BINARY,
        STRING,
        LIST,
        MAP,
        OTHER
    }

    static EncodedValue at(byte[] bytes, int start) {
        ByteBuffer in = ByteBuffer.wrap(bytes).position(start);
        // A described value is a zero byte followed by two values.
        for (long valuesLeft = 1; valuesLeft > 0; valuesLeft--) {
            int code = Byte.toUnsignedInt(in.get());
            long length = switch (code >> 4) {
                case 0x0, 0x4 -> 0;
                case 0x5, 0x6, 0x7, 0x8, 0x9 -> 1 << ((code >> 4) - 0x5);
                case 0xA, 0xC, 0xE -> Byte.toUnsignedInt(in.get());
                case 0xB, 0xD, 0xF -> Integer.toUnsignedLong(in.getInt());
                default -> throw new MalformedException("there is no type 0x" + Integer.toHexString(code));
            };
            if (length > in.remaining()) {
                throw new MalformedException("a value is longer than the message");
            }
            in.position(in.position() + (int) length);
            valuesLeft += code == 0 ? 2 : 0;
        }
        return new EncodedValue(bytes, start, in.position());
    }

    static EncodedValue of(Object value) {
        return value instanceof EncodedValue encoded ? encoded : at(SectionCodec.encode(List.of(value)), 0);
    }

    Kind kind() {
        return switch (code()) {
            case 0x40 -> Kind.NULL;
            case 0x44, 0x53, 0x80 -> Kind.ULONG;
            case 0xA0, 0xB0 -> Kind.BINARY;
            case 0xA1, 0xB1 -> Kind.STRING;
            case 0x45, 0xC0, LIST32 -> Kind.LIST;
            case 0xC1, MAP32 -> Kind.MAP;
            default -> Kind.OTHER;
        };
    }

    /** The bytes of a binary or a string. Empty for null. */
    ByteBuffer content() {
        int from = start + 1 + sizeFieldBytes();
        return ByteBuffer.wrap(bytes, from, end - from);
    }

    /** The items of a list, or the alternating keys and values of a map. Empty for null. */
    List<EncodedValue> items() {
        List<EncodedValue> items = new ArrayList<>();
        for (int at = start + 1 + 2 * sizeFieldBytes(); at < end; at = items.get(items.size() - 1).end) {
            items.add(at(bytes, at));
        }
        return items;
    }

    /** One item of a list. It is null past the list's end. */
    EncodedValue item(int index) {
        int at = start + 1 + 2 * sizeFieldBytes();
        for (int skipped = 0; skipped < index && at < end; skipped++) {
            at = at(bytes, at).end;
        }
        return at < end ? at(bytes, at) : NULL;
    }

    /** Encodes a section whose value is a list or a map of {@code items}. */
    static byte[] section(int descriptor, Kind kind, List<EncodedValue> items) {
        int size = Integer.BYTES
                + items.stream().mapToInt(item -> item.end - item.start).sum();
        ByteBuffer out = ByteBuffer.allocate(2 * Integer.BYTES + size);
        out.put(new byte[] {0, SMALL_ULONG, (byte) descriptor, (byte) (kind == Kind.MAP ? MAP32 : LIST32)})
                .putInt(size)
                .putInt(items.size());
        items.forEach(item -> out.put(item.toBuffer()));
        return out.array();
    }

    ByteBuffer toBuffer() {
        return ByteBuffer.wrap(bytes, start, end - start);
    }

    private int code() {
        return Byte.toUnsignedInt(bytes[start]);
    }

    private int sizeFieldBytes() {
        if (code() < 0xA0) {
            return 0;
        }
        return (code() & 0x10) == 0 ? 1 : Integer.BYTES;
    }
}

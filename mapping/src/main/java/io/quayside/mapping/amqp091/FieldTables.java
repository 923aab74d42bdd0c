package io.quayside.mapping.amqp091;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.quayside.core.message.Value;
import io.quayside.core.message.Value.Width;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.content.TextEncoding;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Encodes and decodes AMQP 0-9-1 strings and field tables, with RabbitMQ's type letters. */
public final class FieldTables {
    static final int MAX_SHORT_STRING_BYTES = 255;

    /** A header that holds, as alternating names and values, the fields whose names are too long for a table. */
    private static final String LONG_NAMES = "x-long-names";

    private FieldTables() {}

    public static String readShortString(ByteBuf in) {
        return in.readCharSequence(in.readUnsignedByte(), UTF_8).toString();
    }

    /** Text that is too long is truncated at a character boundary. */
    public static void writeShortString(ByteBuf out, String text) {

        byte[] bytes = text.getBytes(UTF_8);
        int length = Math.min(bytes.length, MAX_SHORT_STRING_BYTES);
        while (length < bytes.length && (bytes[length] & 0xC0) == 0x80) {
            length--;
        }
        out.writeByte(length).writeBytes(bytes, 0, length);
    }

    public static byte[] readLongString(ByteBuf in) {
        return ByteBufUtil.getBytes(sized(in));
    }

    public static void writeLongString(ByteBuf out, byte[] bytes) {
        out.writeInt(bytes.length).writeBytes(bytes);
    }

    /** @throws IndexOutOfBoundsException if a length in the table points past its end */
    public static Map<String, Value> read(ByteBuf in) {
        return readTable(in, 0);
    }

    public static void write(ByteBuf out, Map<String, Value> table) {
        writeSized(out, () -> writeFields(out, table));
    }

    /** Copies the table in {@code original} byte for byte, except for the changed and the dropped fields. */
    static void writeChanged(ByteBuf out, ByteBuf original, Map<String, Value> changes, Set<String> dropped) {
        ByteBuf fields = sized(original);
        writeSized(out, () -> {
            while (fields.isReadable()) {
                int start = fields.readerIndex();
                String name = readShortString(fields);
                readValue(fields, 0);
                if (!changes.containsKey(name) && !dropped.contains(name)) {
                    out.writeBytes(fields, start, fields.readerIndex() - start);
                }
            }
            writeFields(out, changes);
        });
    }

    private static ByteBuf sized(ByteBuf in) {
        return in.readSlice((int) Math.min(in.readUnsignedInt(), Integer.MAX_VALUE));
    }

    private static void writeSized(ByteBuf out, Runnable content) {
        int start = out.writerIndex();
        out.writeInt(0);
        content.run();
        out.setInt(start, out.writerIndex() - start - Integer.BYTES);
    }

    private static Map<String, Value> readTable(ByteBuf in, int depth) {
        Map<String, Value> table = new LinkedHashMap<>();
        for (ByteBuf fields = sized(in); fields.isReadable(); ) {
            table.put(readShortString(fields), readValue(fields, depth));
        }
        if (table.get(LONG_NAMES) instanceof Value.Array pairs) {
            restoreLongNames(pairs.values(), table);
        }
        return table;
    }

    private static void restoreLongNames(List<Value> pairs, Map<String, Value> table) {
        Map<String, Value> restored = new LinkedHashMap<>();
        for (int i = 0; i + 1 < pairs.size(); i += 2) {
            if (pairs.get(i) instanceof Value.Text name && needsEscape(name.value())) {
                restored.put(name.value(), pairs.get(i + 1));
            }
        }
        if (!pairs.isEmpty() && 2 * restored.size() == pairs.size()) {
            table.remove(LONG_NAMES);
            table.putAll(restored);
        }
    }

    private static boolean needsEscape(String name) {
        return name.equals(LONG_NAMES) || ByteBufUtil.utf8Bytes(name) > MAX_SHORT_STRING_BYTES;
    }

    private static Value readValue(ByteBuf in, int depth) {
        int type = in.readUnsignedByte();
        return switch (type) {
            case 't' -> new Value.Bool(in.readBoolean());
            case 'b' -> new Value.Int(Width.BYTE, in.readByte());
            case 'B' -> new Value.Int(Width.UBYTE, in.readUnsignedByte());
            case 's', 'U' -> new Value.Int(Width.SHORT, in.readShort());
            case 'u' -> new Value.Int(Width.USHORT, in.readUnsignedShort());
            case 'I' -> new Value.Int(Width.INT, in.readInt());
            case 'i' -> new Value.Int(Width.UINT, in.readUnsignedInt());
            case 'l', 'L' -> new Value.Int(Width.LONG, in.readLong());
            case 'f' -> new Value.Float32(in.readFloat());
            case 'd' -> new Value.Float64(in.readDouble());
            case 'D' -> readDecimal(in);
            case 'S' -> TextEncoding.textOrBinary(readLongString(in));
            case 'x' -> new Value.Binary(readLongString(in));
            case 'T' -> readTimestamp(in);
            case 'A' -> readArray(in, MalformedException.deeper(depth));
            case 'F' -> new Value.Table(readTable(in, MalformedException.deeper(depth)));
            case 'V' -> new Value.Null();
            default ->
                throw new MalformedException("a field table holds the unknown type 0x" + Integer.toHexString(type));
        };
    }

    private static Value readDecimal(ByteBuf in) {
        int scale = in.readUnsignedByte();
        return new Value.Decimal(BigDecimal.valueOf(in.readInt(), scale));
    }

    /** Some clients write nanoseconds here. Such a value overflows as milliseconds, so it stays a plain number. */
    static Value readTimestamp(ByteBuf in) {
        long seconds = in.readLong();
        boolean fits = seconds > Long.MIN_VALUE / 1000 && seconds < Long.MAX_VALUE / 1000;
        return fits ? new Value.Timestamp(seconds * 1000) : Value.of(seconds);
    }

    private static Value readArray(ByteBuf in, int depth) {
        List<Value> values = new ArrayList<>();
        for (ByteBuf items = sized(in); items.isReadable(); ) {
            values.add(readValue(items, depth));
        }
        return new Value.Array(values);
    }

    private static void writeFields(ByteBuf out, Map<String, Value> table) {
        List<Value> escaped = new ArrayList<>();
        table.forEach((name, value) -> {
            if (needsEscape(name)) {
                escaped.addAll(List.of(Value.of(name), value));
            } else {
                writeShortString(out, name);
                writeValue(out, value);
            }
        });
        if (!escaped.isEmpty()) {
            writeShortString(out, LONG_NAMES);
            writeValue(out, new Value.Array(escaped));
        }
    }

    private static void writeValue(ByteBuf out, Value value) {
        if (value instanceof Value.Text text) {
            writeLongString(out.writeByte('S'), text.value().getBytes(UTF_8));
        } else if (value instanceof Value.Int number) {
            writeInt(out, number);
        } else if (value instanceof Value.Bool flag) {
            out.writeByte('t').writeBoolean(flag.value());
        } else if (value instanceof Value.Float32 number) {
            out.writeByte('f').writeFloat(number.value());
        } else if (value instanceof Value.Float64 number) {
            out.writeByte('d').writeDouble(number.value());
        } else if (value instanceof Value.Decimal number) {
            writeDecimal(out, number.value());
        } else if (value instanceof Value.Binary binary) {
            writeLongString(out.writeByte('x'), binary.value());
        } else if (value instanceof Value.Timestamp time) {
            // The timestamp type is unsigned, and some clients fail on a time before 1970 in it.
            out.writeByte(time.epochMillis() < 0 ? 'l' : 'T').writeLong(Math.floorDiv(time.epochMillis(), 1000));
        } else if (value instanceof Value.Array array) {
            writeSized(out.writeByte('A'), () -> array.values().forEach(item -> writeValue(out, item)));
        } else if (value instanceof Value.Table table) {
            write(out.writeByte('F'), table.fields());
        } else {
            out.writeByte('V');
        }
    }

    private static void writeInt(ByteBuf out, Value.Int number) {
        long value = number.value();
        if (number.width() == Width.ULONG && value < 0) {
            writeValue(out, Value.of(Long.toUnsignedString(value)));
            return;
        }
        switch (number.width()) {
            case BYTE -> out.writeByte('b').writeByte((int) value);
            case UBYTE -> out.writeByte('B').writeByte((int) value);
            case SHORT -> out.writeByte('s').writeShort((int) value);
            case USHORT -> out.writeByte('u').writeShort((int) value);
            case INT -> out.writeByte('I').writeInt((int) value);
            case UINT -> out.writeByte('i').writeInt((int) value);
            case LONG, ULONG -> out.writeByte('l').writeLong(value);
        }
    }

    private static void writeDecimal(ByteBuf out, BigDecimal number) {
        if (number.scale() >= 0
                && number.scale() <= 255
                && number.unscaledValue().bitLength() < Integer.SIZE) {
            out.writeByte('D')
                    .writeByte(number.scale())
                    .writeInt(number.unscaledValue().intValue());
        } else {
            writeValue(out, Value.of(number.toString()));
        }
    }
}

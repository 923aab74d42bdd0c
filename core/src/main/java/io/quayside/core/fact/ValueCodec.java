package io.quayside.core.fact;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.message.Value;
import io.quayside.core.message.Value.Width;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The stored form of typed values. */
final class ValueCodec {
    private static final StoredEnum<Width> WIDTHS = new StoredEnum<>(List.of(
            Width.BYTE, Width.UBYTE, Width.SHORT, Width.USHORT, Width.INT, Width.UINT, Width.LONG, Width.ULONG));

    private static final Variants<Value> VALUES = new Variants<Value>()
            .add(0, Value.Null.class, (out, v) -> {}, in -> new Value.Null())
            .add(1, Value.Bool.class, (out, v) -> out.flag(v.value()), in -> new Value.Bool(in.flag()))
            .add(2, Value.Text.class, (out, v) -> out.text(v.value()), in -> new Value.Text(in.text()))
            .add(3, Value.Binary.class, (out, v) -> out.bytes(v.value()), in -> new Value.Binary(in.bytes()))
            .add(
                    4,
                    Value.Int.class,
                    (out, v) -> out.number(WIDTHS.code(v.width())).number(v.value()),
                    in -> new Value.Int(WIDTHS.read(in), in.number()))
            .add(
                    5,
                    Value.Float32.class,
                    (out, v) -> out.number(Float.floatToRawIntBits(v.value())),
                    in -> new Value.Float32(Float.intBitsToFloat(in.smallNumber())))
            .add(
                    6,
                    Value.Float64.class,
                    (out, v) -> out.bits(Double.doubleToRawLongBits(v.value())),
                    in -> new Value.Float64(Double.longBitsToDouble(in.bits())))
            .add(
                    7,
                    Value.Decimal.class,
                    (out, v) -> out.text(v.value().toString()),
                    in -> new Value.Decimal(new BigDecimal(in.text())))
            .add(
                    8,
                    Value.Timestamp.class,
                    (out, v) -> out.number(v.epochMillis()),
                    in -> new Value.Timestamp(in.number()))
            .add(
                    9,
                    Value.Array.class,
                    (out, v) -> out.list(v.values(), ValueCodec::write),
                    in -> new Value.Array(in.list(ValueCodec::read)))
            .add(10, Value.Table.class, (out, v) -> writeTable(out, v.fields()), in -> new Value.Table(readTable(in)));

    private ValueCodec() {}

    static void writeTable(Encoder out, Map<String, Value> table) {
        out.list(table.entrySet(), (to, field) -> write(to.text(field.getKey()), field.getValue()));
    }

    static Map<String, Value> readTable(Decoder in) {
        Map<String, Value> table = new LinkedHashMap<>();
        for (long left = in.number(); left > 0; left--) {
            table.put(in.text(), read(in));
        }
        return table;
    }

    private static void write(Encoder out, Value value) {
        VALUES.write(out, value);
    }

    private static Value read(Decoder in) {
        return VALUES.read(in);
    }
}

package io.quayside.core.selector;

import io.quayside.core.message.Value;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The evaluation of one selector for one message. */
final class Evaluation {
    /** Limits the work, because selectors run on the vhost's writer, which every client waits for. */
    private static final int MAX_COMPARED_CHARACTERS = 10_000_000;

    private final Function<String, @Nullable Value> fields;
    private long compared;

    Evaluation(Function<String, @Nullable Value> fields) {
        this.fields = fields;
    }

    @Nullable
    Object field(String name) {
        Value value = fields.apply(name);
        if (value instanceof Value.Text text) {
            return text.value();
        } else if (value instanceof Value.Int number) {
            return wholeNumber(number);
        } else if (value instanceof Value.Bool flag) {
            return flag.value();
        } else if (value instanceof Value.Float32 number) {
            return number.value();
        } else if (value instanceof Value.Float64 number) {
            return number.value();
        } else if (value instanceof Value.Decimal number) {
            return number.value().doubleValue();
        } else if (value instanceof Value.Timestamp time) {
            return time.epochMillis();
        }
        return value instanceof Value.Null ? null : value;
    }

    /** The value as the message has it. */
    @Nullable
    Value value(String name) {
        return fields.apply(name);
    }

    /** An unsigned long that is too large for a long is held as a negative one. */
    private static Number wholeNumber(Value.Int number) {
        if (number.width() == Value.Width.ULONG && number.value() < 0) {
            return Double.valueOf(Long.toUnsignedString(number.value()));
        }
        return number.value();
    }

    boolean mayCompare(int characters) {
        compared += characters;
        return compared <= MAX_COMPARED_CHARACTERS;
    }
}

package io.quayside.core.topology;

import io.quayside.core.message.Value;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.OptionalLong;

/** Where a reader starts in a stream. */
public record StreamOffset(Kind kind, long value) {
    /** The name of the argument that says where to start, and of the annotation that gives a message's offset. */
    public static final String KEY = "x-stream-offset";

    public static final String DESCRIPTION =
            "first, last, next, an offset, a time such as 2027-01-31T22:00:00Z, or an age such as 12h";

    public static final StreamOffset FIRST = new StreamOffset(Kind.OFFSET, 0);
    public static final StreamOffset LAST = new StreamOffset(Kind.LAST, 0);
    public static final StreamOffset NEXT = new StreamOffset(Kind.NEXT, 0);

    public enum Kind {
        /** The next message that arrives. */
        NEXT,
        /** The latest message. */
        LAST,
        /** The message with this offset, or the oldest if retention has removed that. */
        OFFSET,
        /** The first message that arrived at or after this time, in milliseconds. */
        TIME,
        /** Like {@link #TIME}, counted back from now. */
        AGE
    }

    public static StreamOffset at(long offset) {
        return new StreamOffset(Kind.OFFSET, offset);
    }

    public static StreamOffset since(long epochMillis) {
        return new StreamOffset(Kind.TIME, epochMillis);
    }

    /** Empty if the value is none of {@link #DESCRIPTION}. */
    public static Optional<StreamOffset> parse(Value value) {
        if (value instanceof Value.Int offset) {
            return Optional.of(at(offset.value()));
        } else if (value instanceof Value.Timestamp time) {
            return Optional.of(since(time.epochMillis()));
        }
        OptionalLong age = AgeNotation.millis(value);
        if (age.isPresent()) {
            return Optional.of(new StreamOffset(Kind.AGE, age.getAsLong()));
        }
        return value instanceof Value.Text text ? parse(text.value()) : Optional.empty();
    }

    private static Optional<StreamOffset> parse(String text) {
        try {
            return Optional.of(
                    switch (text) {
                        case "first" -> FIRST;
                        case "last" -> LAST;
                        case "next" -> NEXT;
                        default -> since(OffsetDateTime.parse(text).toInstant().toEpochMilli());
                    });
        } catch (DateTimeParseException | ArithmeticException notATime) {
            return Optional.empty();
        }
    }
}

package io.quayside.core.topology;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Value;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** RabbitMQ's way of writing a length of time, such as {@code 7D} or {@code 90m}. */
public final class AgeNotation {
    public static final String DESCRIPTION = "a number and one of the units Y, M, D, h, m and s, such as 7D";

    private static final Pattern FORM = Pattern.compile("0*([1-9]\\d{0,17})([YMDhms])");
    private static final Map<String, Duration> UNITS = Map.of(
            "Y", Duration.ofDays(365),
            "M", Duration.ofDays(30),
            "D", Duration.ofDays(1),
            "h", Duration.ofHours(1),
            "m", Duration.ofMinutes(1),
            "s", Duration.ofSeconds(1));

    /** People write a huge age to mean "never". A time plus this much cannot overflow. */
    private static final long MAX_MILLIS = Duration.ofDays(365 * 1000).toMillis();

    private AgeNotation() {}

    /** Empty unless the value is a text in this notation. */
    public static OptionalLong millis(@Nullable Value value) {
        Matcher age = FORM.matcher(value instanceof Value.Text text ? text.value() : "");
        if (!age.matches()) {
            return OptionalLong.empty();
        }
        long unit = requireNonNull(UNITS.get(age.group(2))).toMillis();
        return OptionalLong.of(Math.min(Long.parseLong(age.group(1)), MAX_MILLIS / unit) * unit);
    }
}

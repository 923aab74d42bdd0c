package io.quayside.sqs.topic;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.core.api.ReplayOrder;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.JsonAttribute;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * A subscription's ReplayPolicy, with its times in milliseconds.
 *
 * @param text the policy as the client wrote it
 * @param until {@link ReplayOrder#NO_END} if it has no EndingPoint
 */
record ReplayPolicy(String text, long since, long until) {
    static final String ATTRIBUTE = "ReplayPolicy";

    private static final String TYPE = "PointType";
    private static final String START = "StartingPoint";
    private static final String END = "EndingPoint";

    /**
     * Empty for an empty string or an empty object, which both mean no replay.
     *
     * @param wrong turns a reason into the exception to throw
     */
    static Optional<ReplayPolicy> parse(String text, long now, Function<String, AwsException> wrong) {
        JsonNode json = JsonAttribute.object(text.isEmpty() ? "{}" : text, Set.of(TYPE, START, END), wrong);
        if (json.isEmpty()) {
            return Optional.empty();
        } else if (!json.has(TYPE) || !json.has(START)) {
            throw wrong.apply("JSON is missing required fields: " + TYPE + " and " + START);
        } else if (!json.path(TYPE).asText().equals("Timestamp")) {
            throw wrong.apply("Invalid " + TYPE + ". Must be Timestamp.");
        }
        long since = timeBetween(json.path(START), 0, now)
                .orElseThrow(() -> wrong.apply(
                        "Invalid " + START + " value. Must be a past time with a zone, such as 2026-01-31T22:00:00Z."));
        long until = json.hasNonNull(END)
                ? timeBetween(json.path(END), since, now)
                        .orElseThrow(() -> wrong.apply(
                                "Invalid " + END + " value. Must be a time from the " + START + " until now."))
                : ReplayOrder.NO_END;
        return Optional.of(new ReplayPolicy(text, since, until));
    }

    private static Optional<Long> timeBetween(JsonNode written, long earliest, long latest) {
        try {
            return Optional.of(
                            OffsetDateTime.parse(written.asText()).toInstant().toEpochMilli())
                    .filter(time -> time >= earliest && time <= latest);
        } catch (DateTimeParseException | ArithmeticException notATime) {
            return Optional.empty();
        }
    }
}

package io.quayside.sqs.action;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.mapping.content.PlainJson;
import java.util.Optional;
import java.util.stream.Stream;

/** Parsing and comparison for both queue and topic attributes. */
public final class AttributeParsing {
    /** The error message for a request that asks for encryption. */
    public static final String NOT_ENCRYPTED =
            "The server does not encrypt messages. Start it with --encryption-key-file, or with --encrypted-volume if its data directory is on one.";

    public static final int MAX_KEY_ID_LENGTH = 2048;

    private AttributeParsing() {}

    /** Parses "true" or "false", ignoring case. Empty for anything else. */
    public static Optional<Boolean> flag(String text) {
        return Stream.of(true, false)
                .filter(flag -> flag.toString().equalsIgnoreCase(text))
                .findFirst();
    }

    public static Optional<Long> number(String text, long least, long most) {
        return Optional.of(text)
                .filter(digits -> digits.matches("\\d{1,12}"))
                .map(Long::parseLong)
                .filter(number -> number >= least && number <= most);
    }

    /** Compares JSON documents by their content, and booleans ignoring case. */
    public static boolean same(String one, String other) {
        if (one.startsWith("{") || other.startsWith("{")) {
            return PlainJson.tryParse(one.getBytes(UTF_8)).equals(PlainJson.tryParse(other.getBytes(UTF_8)));
        }
        return one.equals(other) || (flag(one).isPresent() && one.equalsIgnoreCase(other));
    }
}

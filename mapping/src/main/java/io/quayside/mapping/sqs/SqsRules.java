package io.quayside.mapping.sqs;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.mapping.content.Decimals;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** SQS's rules for the content of a message. */
public final class SqsRules {
    public static final int MAX_ATTRIBUTES = 10;

    private static final int MAX_NAME_LENGTH = 256;
    private static final int MAX_DIGITS = 38;
    private static final BigDecimal LARGEST_NUMBER = BigDecimal.ONE.scaleByPowerOfTen(126);
    private static final BigDecimal SMALLEST_NUMBER = BigDecimal.ONE.scaleByPowerOfTen(-128);
    private static final Pattern NAME = Pattern.compile("(?!(?i:aws\\.|amazon\\.)|\\.|.*\\.\\.)[\\p{L}\\w.-]+(?<!\\.)");
    private static final Pattern GROUP_ID = Pattern.compile("[!-~]{1,128}");

    private SqsRules() {}

    public static boolean allowsText(String text) {
        // Nearly all text ends in this first loop, which is several times faster than the second.
        int i = 0;
        while (i < text.length() && (char) (text.charAt(i) - ' ') < Character.MIN_SURROGATE - ' ') {
            i++;
        }
        while (i < text.length()) {
            int character = text.codePointAt(i);
            if (!allowsCharacter(character)) {
                return false;
            }
            i += Character.charCount(character);
        }
        return true;
    }

    /** SQS allows the characters of XML 1.0. */
    public static boolean allowsCharacter(int c) {
        return c < ' '
                ? c == '\t' || c == '\n' || c == '\r'
                : c < 0xD800 || (c >= 0xE000 && c != 0xFFFE && c != 0xFFFF);
    }

    public static boolean allows(SqsMessage message) {
        return message.attributes().size() <= MAX_ATTRIBUTES && !message.body().isEmpty() && allowsText(message.body());
    }

    public static boolean allowsName(String name) {
        return name.length() <= MAX_NAME_LENGTH && NAME.matcher(name).matches();
    }

    /** The rule for a group id and for a deduplication id. */
    public static boolean allowsId(String id) {
        return GROUP_ID.matcher(id).matches();
    }

    /** Pads to twenty digits, as AWS does, so that sequence numbers also sort correctly as text. */
    public static String sequenceNumber(long sequence) {
        String digits = Long.toString(sequence);
        return "1" + "0".repeat(19 - digits.length()) + digits;
    }

    /** Writes JSON with U+FFFE and U+FFFF escaped. JSON allows them unescaped, but SQS does not. */
    public static String json(JsonNode node) {
        return node.toString()
                .replace(Character.toString(0xFFFE), "\\ufffe")
                .replace(Character.toString(0xFFFF), "\\uffff");
    }

    /** Returns what is wrong with an attribute, worded to follow its name in a sentence. */
    public static Optional<String> objection(SqsAttribute attribute) {
        String base = attribute.baseType();
        String text = attribute.text();
        if (!Set.of("String", "Number", "Binary").contains(base)
                || attribute.dataType().equals(base + ".")
                || attribute.dataType().length() > MAX_NAME_LENGTH
                || !allowsText(attribute.dataType())) {
            return Optional.of(
                    "has an invalid message attribute type, the set of supported type prefixes is Binary, Number, and String.");
        }
        if (base.equals("Binary") != (text == null) || attribute.bytes().length == 0) {
            return Optional.of("must contain a non-empty value of type '" + base + "'.");
        }
        if (text != null && !allowsText(text)) {
            return Optional.of("contains characters outside the allowed set.");
        }
        if (text != null
                && base.equals("Number")
                && Decimals.parse(text).filter(SqsRules::allowsNumber).isEmpty()) {
            return Optional.of("must be a number of at most 38 digits, between 10^-128 and 10^126.");
        }
        return Optional.empty();
    }

    private static boolean allowsNumber(BigDecimal number) {
        BigDecimal size = number.abs();
        return size.signum() == 0
                || (size.stripTrailingZeros().precision() <= MAX_DIGITS
                        && size.compareTo(SMALLEST_NUMBER) >= 0
                        && size.compareTo(LARGEST_NUMBER) <= 0);
    }
}

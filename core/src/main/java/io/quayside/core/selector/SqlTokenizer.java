package io.quayside.core.selector;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Value;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An SQL filter's text, read a token at a time. */
final class SqlTokenizer extends TokenCursor {
    /** Also bounds the parser's depth. */
    private static final int MAX_TOKENS = 200;

    private static final Set<String> KEYWORDS =
            Set.of("AND", "OR", "NOT", "LIKE", "IN", "IS", "NULL", "ESCAPE", "TRUE", "FALSE", "UTC");
    private static final Set<String> RESERVED =
            Set.of("EXISTS", "NAN", "INF", "LOWER", "UPPER", "LEFT", "RIGHT", "SUBSTRING", "DATE");
    private static final Pattern TOKEN = Pattern.compile("0x(?<binary>(?:[0-9A-F]{2})++)"
            + "|(?<fraction>\\d++\\.\\d++(?:E[+-]?\\d++)?+)"
            + "|(?<whole>\\d++)"
            + "|(?<string>'(?:[^']|'')*+'|\"(?:[^\"]|\"\")*+\")"
            + "|(?<section>[a-zA-Z][a-zA-Z_-]*+)\\.(?<field>[a-zA-Z]\\w*+)"
            + "|(?<word>[a-zA-Z]\\w*+)"
            + "|\\[(?<delimited>(?:[^\\[\\]\\p{Cntrl}]|\\[\\[|]])*+)]"
            + "|<>|!=|<=|>=|[=<>+*/%(),-]");

    enum Kind {
        /** An operator, a bracket or a keyword. */
        SYMBOL,
        /** One of the {@link FilterFields}. */
        FIELD,
        STRING,
        /** A number or bytes. */
        OTHER_LITERAL,
        END
    }

    private final Matcher matcher;

    private int count;
    private Kind kind = Kind.END;
    private Object value = "";

    SqlTokenizer(String text) {
        super(text);
        this.matcher = TOKEN.matcher(text);
        advance();
    }

    Kind kind() {
        return kind;
    }

    /** How many tokens have been read, with the one that is next to take. */
    int count() {
        return count;
    }

    @Override
    @Nullable
    String nextSymbol() {
        return kind == Kind.SYMBOL ? value.toString() : null;
    }

    String takeString() {
        if (kind != Kind.STRING) {
            throw expected("a string in quotes");
        }
        return take().toString();
    }

    /** A literal is given as an operand of {@link SqlOperators}. */
    Object take() {
        Object taken = value;
        advance();
        return taken;
    }

    @Override
    void advance() {
        start = end;
        while (start < text.length() && " \t\f\n\r".indexOf(text.charAt(start)) >= 0) {
            start++;
        }
        if (start == text.length()) {
            set(Kind.END, "");
        } else if (++count > MAX_TOKENS) {
            throw new SelectorException("it has more than " + MAX_TOKENS + " tokens");
        } else if (matcher.region(start, text.length()).lookingAt()) {
            end = matcher.end();
            read(matcher.group());
        } else {
            throw expected("a name, a value or an operator");
        }
    }

    private void read(String written) {
        if (matcher.group("binary") != null) {
            Value bytes = new Value.Binary(HexFormat.of().parseHex(matcher.group("binary")));
            set(Kind.OTHER_LITERAL, requireNonNull(SqlOperators.operand(bytes)));
        } else if (matcher.group("fraction") != null) {
            set(Kind.OTHER_LITERAL, fraction(written));
        } else if (matcher.group("whole") != null) {
            set(Kind.OTHER_LITERAL, new BigInteger(written));
        } else if (matcher.group("string") != null) {
            String quote = written.substring(0, 1);
            set(Kind.STRING, written.substring(1, written.length() - 1).replace(quote + quote, quote));
        } else if (matcher.group("section") != null) {
            set(Kind.FIELD, fieldOf(matcher.group("section"), matcher.group("field")));
        } else if (matcher.group("delimited") != null) {
            String name = matcher.group("delimited").replace("[[", "[").replace("]]", "]");
            set(Kind.FIELD, FilterFields.applicationProperty(name));
        } else if (matcher.group("word") != null && !KEYWORDS.contains(written)) {
            set(Kind.FIELD, FilterFields.applicationProperty(unreserved(written)));
        } else {
            set(Kind.SYMBOL, written.equals("!=") ? "<>" : written);
        }
    }

    private void set(Kind newKind, Object newValue) {
        kind = newKind;
        value = newValue;
    }

    private static double fraction(String written) {
        double number = Double.parseDouble(written);
        if (Double.isInfinite(number)) {
            throw new SelectorException(written + " is too large");
        }
        return number;
    }

    private static String unreserved(String word) {
        String capitals = word.toUpperCase(Locale.ROOT);
        if (KEYWORDS.contains(capitals) || RESERVED.contains(capitals)) {
            throw new SelectorException(
                    "'" + word + "' is reserved. Write a keyword in capitals, and a name as [" + word + "]");
        }
        return word;
    }

    private static String fieldOf(String section, String name) {
        if (section.equals("a") || section.equals("application_properties")) {
            return FilterFields.applicationProperty(name);
        } else if ((section.equals("p") || section.equals("properties")) && FilterFields.PROPERTIES.contains(name)) {
            return FilterFields.property(name);
        } else if ((section.equals("h") || section.equals("header")) && name.equals("priority")) {
            return FilterFields.PRIORITY;
        }
        throw new SelectorException("the field " + section + "." + name + " is not supported");
    }
}

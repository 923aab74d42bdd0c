package io.quayside.core.selector;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A selector's text, read a token at a time. */
final class Tokenizer extends TokenCursor {
    private static final Set<String> KEYWORDS =
            Set.of("NULL", "TRUE", "FALSE", "NOT", "AND", "OR", "BETWEEN", "LIKE", "IN", "IS", "ESCAPE");
    private static final Pattern TOKEN = Pattern.compile("(?<whole>(?:0[xX]\\p{XDigit}++|\\d++(?![.eEfFdD]))[lL]?+)"
            + "|(?<fraction>(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?+\\d++)?+[fFdD]?+)"
            + "|(?<word>\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*+)"
            + "|<>|<=|>=|[=<>+*/(),-]");

    enum Kind {
        /** An operator, a bracket, or a keyword in capitals. */
        SYMBOL,
        NAME,
        STRING,
        WHOLE_NUMBER,
        FRACTION,
        END
    }

    private final Matcher matcher;

    private Kind kind = Kind.END;
    private String value = "";

    Tokenizer(String text) {
        super(text);
        this.matcher = TOKEN.matcher(text);
        advance();
    }

    Kind kind() {
        return kind;
    }

    @Override
    @Nullable
    String nextSymbol() {
        return kind == Kind.SYMBOL ? value : null;
    }

    String takeString() {
        if (kind != Kind.STRING) {
            throw expected("a string in single quotes");
        }
        return take();
    }

    String take() {
        String taken = value;
        advance();
        return taken;
    }

    @Override
    void advance() {
        start = end;
        while (start < text.length() && Character.isWhitespace(text.charAt(start))) {
            start++;
        }
        if (start == text.length()) {
            kind = Kind.END;
        } else if (text.charAt(start) == '\'' || text.charAt(start) == '"') {
            readQuoted(text.substring(start, start + 1));
        } else if (matcher.region(start, text.length()).lookingAt()) {
            readMatched();
        } else {
            throw new SelectorException("'" + Character.toString(text.codePointAt(start)) + "' at character "
                    + (start + 1) + " has no meaning");
        }
    }

    private void readMatched() {
        end = matcher.end();
        value = matcher.group();
        String capitals = value.toUpperCase(Locale.ROOT);
        if (matcher.group("whole") != null) {
            kind = Kind.WHOLE_NUMBER;
        } else if (matcher.group("fraction") != null) {
            kind = Kind.FRACTION;
        } else if (matcher.group("word") != null && !KEYWORDS.contains(capitals)) {
            kind = Kind.NAME;
        } else {
            kind = Kind.SYMBOL;
            value = capitals;
        }
    }

    /** A quote inside is written twice. Double quotes are for names that are no Java identifiers. */
    private void readQuoted(String quote) {
        do {
            end = text.indexOf(quote, Math.max(start, end) + 1) + 1;
            if (end == 0) {
                throw new SelectorException("the quote at character " + (start + 1) + " is never closed");
            }
        } while (text.startsWith(quote, end));
        kind = quote.equals("'") ? Kind.STRING : Kind.NAME;
        value = text.substring(start + 1, end - 1).replace(quote + quote, quote);
    }
}

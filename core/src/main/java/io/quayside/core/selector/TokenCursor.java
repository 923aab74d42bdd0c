package io.quayside.core.selector;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a tokenizer that does not depend on its language: where the next token is, and taking it if it is a symbol. */
abstract sealed class TokenCursor permits Tokenizer, SqlTokenizer {
    final String text;

    /** Where the next token starts in the text. */
    int start;

    int end;

    TokenCursor(String text) {
        this.text = text;
    }

    /** Null unless the next token is an operator, a bracket or a keyword. */
    abstract @Nullable String nextSymbol();

    abstract void advance();

    /** Takes the next token if it is one of these symbols. */
    final @Nullable String takeAny(String... symbols) {
        String symbol = nextSymbol();
        if (symbol == null || !List.of(symbols).contains(symbol)) {
            return null;
        }
        advance();
        return symbol;
    }

    final boolean takeIf(String symbol) {
        return takeAny(symbol) != null;
    }

    final void expect(String symbol) {
        if (!takeIf(symbol)) {
            throw expected(symbol);
        }
    }

    final SelectorException expected(String what) {
        return new SelectorException(
                what + " is expected " + (start == text.length() ? "at the end" : "at character " + (start + 1)));
    }
}

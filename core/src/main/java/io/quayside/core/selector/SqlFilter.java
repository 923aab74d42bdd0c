package io.quayside.core.selector;

import io.quayside.core.message.Value;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An SQL filter on a stream, in RabbitMQ's subset of OASIS's Filter Expressions. It differs from a {@link Selector} in its
 * names, its literals and the types that it compares. Two are equal if their texts are.
 */
public final class SqlFilter {
    private static final int MAX_CHARACTERS = 4096;

    private final String text;
    private final Expression condition;

    /** @throws SelectorException if it is not well formed */
    public SqlFilter(String text) {
        if (text.codePointCount(0, text.length()) > MAX_CHARACTERS) {
            throw new SelectorException("it is longer than " + MAX_CHARACTERS + " characters");
        }
        this.text = text;
        this.condition = new SqlFilterParser(new SqlTokenizer(text)).filter();
    }

    public String text() {
        return text;
    }

    /** @param fields the message's values, by the names in {@link FilterFields} */
    public boolean selects(Map<String, Value> fields, long now) {
        return Boolean.TRUE.equals(condition.evaluate(
                new Evaluation(name -> name.equals(FilterFields.NOW) ? Value.of(now) : fields.get(name))));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SqlFilter that && text.equals(that.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }
}

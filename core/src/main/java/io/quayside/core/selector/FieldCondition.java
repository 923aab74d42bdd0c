package io.quayside.core.selector;

import io.quayside.core.message.Value;
import java.util.Map;

/**
 * What one part of a message must be, for a stream's consumer to get the message.
 *
 * @param field one of the {@link FilterFields}
 * @param operand a text, unless the test is {@link Test#EQUALS}
 */
public record FieldCondition(String field, Test test, Value operand) {
    public enum Test {
        /** Numbers of different types may be equal. A null operand equals any value that the message has. */
        EQUALS,
        STARTS_WITH,
        ENDS_WITH
    }

    public boolean holdsFor(Map<String, Value> fields) {
        if (operand instanceof Value.Null) {
            return fields.containsKey(field);
        }
        Object actual = SqlOperators.operand(fields.get(field));
        return switch (test) {
            case EQUALS -> SqlOperators.areEqual(actual, SqlOperators.operand(operand));
            case STARTS_WITH -> actual instanceof String text && text.startsWith(operand.show());
            case ENDS_WITH -> actual instanceof String text && text.endsWith(operand.show());
        };
    }
}

package io.quayside.core.selector;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a selector's operators mean. As JMS says, an unknown operand gives unknown, and unlike types compare false. */
final class Operators {
    private Operators() {}

    /** @param decisive the value of one operand that settles the whole: true for OR, false for AND */
    static Expression junction(boolean decisive, List<Expression> operands) {
        return evaluation -> {
            boolean unknown = false;
            for (Expression operand : operands) {
                if (!(operand.evaluate(evaluation) instanceof Boolean truth)) {
                    unknown = true;
                } else if (truth == decisive) {
                    return decisive;
                }
            }
            return unknown ? null : !decisive;
        };
    }

    static Expression not(Expression operand) {
        return evaluation -> operand.evaluate(evaluation) instanceof Boolean truth ? !truth : null;
    }

    static Expression in(Expression operand, Set<String> choices) {
        return evaluation -> {
            Object value = operand.evaluate(evaluation);
            return value == null ? null : choices.contains(value);
        };
    }

    static Expression comparison(Expression left, String operator, Expression right) {
        return evaluation -> {
            Object one = left.evaluate(evaluation);
            Object other = right.evaluate(evaluation);
            if (one == null
                    || other == null
                    || (one instanceof String text
                            && other instanceof String same
                            && text.length() == same.length()
                            && !evaluation.mayCompare(text.length()))) {
                return null;
            }
            return compare(one, operator, other);
        };
    }

    private static boolean compare(Object one, String operator, Object other) {
        if (one instanceof Long a && other instanceof Long b) {
            return holds(Long.compare(a, b), operator, 0);
        } else if (one instanceof Number a && other instanceof Number b) {
            return holds(a.doubleValue(), operator, b.doubleValue());
        }
        boolean alike = (one instanceof String || one instanceof Boolean) && one.getClass() == other.getClass();
        return alike && operator.equals(one.equals(other) ? "=" : "<>");
    }

    private static boolean holds(double one, String operator, double other) {
        return switch (operator) {
            case "=" -> one == other;
            case "<>" -> one != other;
            case "<" -> one < other;
            case "<=" -> one <= other;
            case ">" -> one > other;
            default -> one >= other;
        };
    }

    /** From left to right, with one operator fewer than operands. */
    static Expression arithmetic(List<Expression> operands, List<String> operators) {
        return evaluation -> {
            Object result = operands.get(0).evaluate(evaluation);
            for (int i = 0; i < operators.size(); i++) {
                result = calculate(result, operators.get(i), operands.get(i + 1).evaluate(evaluation));
            }
            return result;
        };
    }

    private static @Nullable Object calculate(@Nullable Object one, String operator, @Nullable Object other) {
        if (one instanceof Long a && other instanceof Long b) {
            return switch (operator) {
                case "+" -> a + b;
                case "-" -> a - b;
                case "*" -> a * b;
                default -> b == 0 ? null : a / b;
            };
        } else if (one instanceof Number a && other instanceof Number b) {
            return switch (operator) {
                case "+" -> a.doubleValue() + b.doubleValue();
                case "-" -> a.doubleValue() - b.doubleValue();
                case "*" -> a.doubleValue() * b.doubleValue();
                default -> a.doubleValue() / b.doubleValue();
            };
        }
        return null;
    }
}

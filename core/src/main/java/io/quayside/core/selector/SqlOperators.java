package io.quayside.core.selector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.message.Value;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an SQL filter's operators mean. As in RabbitMQ, whole numbers never overflow, a division gives a fraction, a timestamp
 * is a number, and a text is the same as its bytes.
 */
final class SqlOperators {
    private SqlOperators() {}

    /** A BigInteger, Double, Boolean or String, or else the value itself. Null for unknown. */
    static @Nullable Object operand(@Nullable Value value) {
        if (value instanceof Value.Text text) {
            return text.value();
        } else if (value instanceof Value.Int number) {
            return number.width() == Value.Width.ULONG
                    ? new BigInteger(Long.toUnsignedString(number.value()))
                    : BigInteger.valueOf(number.value());
        } else if (value instanceof Value.Timestamp time) {
            return BigInteger.valueOf(time.epochMillis());
        } else if (value instanceof Value.Bool flag) {
            return flag.value();
        } else if (value instanceof Value.Float32 number) {
            return (double) number.value();
        } else if (value instanceof Value.Float64 number) {
            return number.value();
        } else if (value instanceof Value.Decimal number) {
            return number.value().doubleValue();
        } else if (value instanceof Value.Binary bytes) {
            String text = new String(bytes.value(), UTF_8);
            return Arrays.equals(text.getBytes(UTF_8), bytes.value()) ? text : bytes;
        }
        return value instanceof Value.Null ? null : value;
    }

    static boolean areEqual(@Nullable Object one, @Nullable Object other) {
        if (one instanceof Number && other instanceof Number) {
            return difference(one, other) == 0;
        }
        return one != null && one.equals(other);
    }

    static Expression comparison(Expression left, String operator, Expression right) {
        return evaluation -> {
            Object one = left.evaluate(evaluation);
            Object other = right.evaluate(evaluation);
            if (one == null || other == null) {
                return null;
            }
            return switch (operator) {
                case "=" -> areEqual(one, other);
                case "<>" -> !areEqual(one, other);
                case "<" -> difference(one, other) < 0;
                case "<=" -> difference(one, other) <= 0;
                case ">" -> difference(one, other) > 0;
                default -> difference(one, other) >= 0;
            };
        };
    }

    /** Only the sign counts. NaN, with which every comparison is false, if the two have no order. */
    private static double difference(Object one, Object other) {
        if (one instanceof BigInteger a && other instanceof BigInteger b) {
            return a.compareTo(b);
        } else if (one instanceof Number a && other instanceof Number b) {
            return a.doubleValue() == b.doubleValue() ? 0 : a.doubleValue() - b.doubleValue();
        }
        byte[] a = bytesOf(one);
        byte[] b = bytesOf(other);
        return a == null || b == null ? Double.NaN : Arrays.compareUnsigned(a, b);
    }

    private static byte @Nullable [] bytesOf(Object operand) {
        if (operand instanceof String text) {
            return text.getBytes(UTF_8);
        }
        return operand instanceof Value.Binary bytes ? bytes.value() : null;
    }

    static Expression in(Expression operand, List<Expression> choices) {
        return evaluation -> {
            Object value = operand.evaluate(evaluation);
            return value == null
                    ? null
                    : choices.stream().anyMatch(choice -> areEqual(value, choice.evaluate(evaluation)));
        };
    }

    /** Unknown unless both operands are numbers and the result is finite. */
    static Expression arithmetic(Expression left, String operator, Expression right) {
        return evaluation -> {
            if (!(left.evaluate(evaluation) instanceof Number one)
                    || !(right.evaluate(evaluation) instanceof Number other)) {
                return null;
            } else if (one instanceof BigInteger a && other instanceof BigInteger b && !operator.equals("/")) {
                return calculateWhole(a, operator, b);
            }
            double result = calculateApproximate(one.doubleValue(), operator, other.doubleValue());
            return Double.isFinite(result) ? result : null;
        };
    }

    private static @Nullable BigInteger calculateWhole(BigInteger one, String operator, BigInteger other) {
        return switch (operator) {
            case "+" -> one.add(other);
            case "-" -> one.subtract(other);
            case "*" -> one.multiply(other);
            default -> other.signum() == 0 ? null : one.remainder(other);
        };
    }

    private static double calculateApproximate(double one, String operator, double other) {
        return switch (operator) {
            case "+" -> one + other;
            case "-" -> one - other;
            case "*" -> one * other;
            case "/" -> one / other;
            default -> Double.NaN;
        };
    }
}

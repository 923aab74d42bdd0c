package io.quayside.core.selector;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The grammar of SQL filters, one method for each level of precedence. Types are checked only against a message. */
final class SqlFilterParser {
    private final SqlTokenizer tokens;

    SqlFilterParser(SqlTokenizer tokens) {
        this.tokens = tokens;
    }

    Expression filter() {
        Expression whole = disjunction();
        if (tokens.kind() != SqlTokenizer.Kind.END) {
            throw tokens.expected("an operator");
        }
        return whole;
    }

    private Expression disjunction() {
        return junction("OR", () -> junction("AND", this::negation));
    }

    private Expression junction(String keyword, Supplier<Expression> operand) {
        List<Expression> operands = separatedBy(keyword, operand);
        return operands.size() == 1 ? operands.get(0) : Operators.junction(keyword.equals("OR"), operands);
    }

    private List<Expression> separatedBy(String symbol, Supplier<Expression> item) {
        List<Expression> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (tokens.takeIf(symbol));
        return items;
    }

    private Expression negation() {
        return tokens.takeIf("NOT") ? Operators.not(negation()) : comparison();
    }

    private Expression comparison() {
        boolean startsWithField = tokens.kind() == SqlTokenizer.Kind.FIELD;
        int before = tokens.count();
        Expression left = sum();
        boolean isLoneField = startsWithField && tokens.count() == before + 1;
        String operator = tokens.takeAny("=", "<>", "<", "<=", ">", ">=");
        if (operator != null) {
            return SqlOperators.comparison(left, operator, sum());
        } else if (isLoneField && tokens.takeIf("IS")) {
            boolean wantsNull = !tokens.takeIf("NOT");
            tokens.expect("NULL");
            return evaluation -> (left.evaluate(evaluation) == null) == wantsNull;
        }
        boolean negated = tokens.takeIf("NOT");
        String test = tokens.takeAny("IN", "LIKE");
        if (test == null && negated) {
            throw tokens.expected("IN or LIKE");
        } else if (test == null) {
            return left;
        }
        Expression passes = test.equals("IN") ? in(left) : like(left);
        return negated ? Operators.not(passes) : passes;
    }

    private Expression in(Expression operand) {
        tokens.expect("(");
        List<Expression> choices = separatedBy(",", this::sum);
        tokens.expect(")");
        return SqlOperators.in(operand, choices);
    }

    private Expression like(Expression operand) {
        String written = tokens.takeString();
        if (written.chars().anyMatch(character -> character < ' ' || character == 0x7F)) {
            throw new SelectorException("a LIKE pattern has a control character");
        }
        boolean hasEscape = tokens.takeIf("ESCAPE");
        String escape = hasEscape ? tokens.takeString() : "";
        if (hasEscape && escape.codePoints().count() != 1) {
            throw new SelectorException("ESCAPE takes one character");
        }
        LikePattern pattern = new LikePattern(written, escape);
        return evaluation ->
                operand.evaluate(evaluation) instanceof String text ? pattern.matches(text, evaluation) : null;
    }

    private Expression sum() {
        return arithmetic(() -> arithmetic(this::signed, "*", "/", "%"), "+", "-");
    }

    private Expression arithmetic(Supplier<Expression> operand, String... symbols) {
        Expression result = operand.get();
        for (String next = tokens.takeAny(symbols); next != null; next = tokens.takeAny(symbols)) {
            result = SqlOperators.arithmetic(result, next, operand.get());
        }
        return result;
    }

    private Expression signed() {
        String sign = tokens.takeAny("+", "-");
        return sign == null ? primary() : SqlOperators.arithmetic(literal(BigInteger.ZERO), sign, primary());
    }

    private Expression primary() {
        return switch (tokens.kind()) {
            case FIELD -> field(tokens.take().toString());
            case STRING, OTHER_LITERAL -> literal(tokens.take());
            case SYMBOL, END -> keywordOrBracketed();
        };
    }

    private Expression keywordOrBracketed() {
        String truth = tokens.takeAny("TRUE", "FALSE");
        if (truth != null) {
            return literal(truth.equals("TRUE"));
        }
        boolean isTime = tokens.takeIf("UTC");
        if (!tokens.takeIf("(")) {
            throw tokens.expected(isTime ? "(" : "a name or a value");
        }
        Expression inside = isTime ? field(FilterFields.NOW) : disjunction();
        tokens.expect(")");
        return inside;
    }

    private static Expression field(String name) {
        return evaluation -> SqlOperators.operand(evaluation.value(name));
    }

    private static Expression literal(Object value) {
        return evaluation -> value;
    }
}

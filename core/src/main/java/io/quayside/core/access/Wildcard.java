package io.quayside.core.access;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A pattern in which {@code *} matches any text. No pattern takes more than one pass over a name. */
public final class Wildcard {
    /** The texts before, between and after the asterisks. */
    private final List<String> literals;

    private Wildcard(List<String> literals) {
        this.literals = literals;
    }

    /** @param decoder turns the text between two asterisks into the text that it stands for */
    public static Wildcard of(String pattern, UnaryOperator<String> decoder) {
        return new Wildcard(Stream.of(pattern.split("\\*", -1)).map(decoder).toList());
    }

    public boolean matches(String name) {
        String first = literals.get(0);
        if (literals.size() == 1) {
            return name.equals(first);
        } else if (!name.startsWith(first)) {
            return false;
        }
        int position = first.length();
        for (String literal : literals.subList(1, literals.size() - 1)) {
            int found = name.indexOf(literal, position);
            if (found < 0) {
                return false;
            }
            position = found + literal.length();
        }
        String last = literals.get(literals.size() - 1);
        return name.length() - last.length() >= position && name.endsWith(last);
    }
}

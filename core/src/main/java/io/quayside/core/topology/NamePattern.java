package io.quayside.core.topology;

import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** A regular expression that is looked for anywhere in a name, as policies and permissions do. */
public final class NamePattern {
    /** Far more than a sound pattern needs for 255 characters, and a few milliseconds for one that backtracks. */
    private static final int MAX_STEPS = 200_000;

    private static final Pattern POSIX_CLASS = Pattern.compile("\\[:([a-z]+):]");

    private final String source;
    private final Pattern pattern;
    private final boolean matchesAll;

    /** @throws IllegalArgumentException if it is no regular expression */
    public NamePattern(String source) {
        this.source = source;
        this.matchesAll = source.equals(".*") || source.equals("^.*");
        try {
            this.pattern = Pattern.compile(withJavaClasses(source));
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(
                    "'" + source + "' is not a regular expression: " + e.getDescription(), e);
        }
    }

    /** The JDK would read {@code [[:digit:]]} as a list of letters. */
    private static String withJavaClasses(String source) {
        return POSIX_CLASS.matcher(source).replaceAll(found -> {
            String name = found.group(1);
            return name.equals("word")
                    ? "\\\\w"
                    : "\\\\p{"
                            + (name.equals("xdigit")
                                    ? "XDigit"
                                    : Character.toUpperCase(name.charAt(0)) + name.substring(1))
                            + "}";
        });
    }

    public String source() {
        return source;
    }

    /** False, too, if finding out takes too long. */
    public boolean isFoundIn(String name) {
        try {
            return matchesAll || pattern.matcher(new Metered(name)).find();
        } catch (OutOfSteps e) {
            return false;
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NamePattern that && source.equals(that.source);
    }

    @Override
    public int hashCode() {
        return source.hashCode();
    }

    /** Patterns from RabbitMQ use look-ahead, which engines with linear time lack, so the JDK's is cut short. */
    private static final class Metered implements CharSequence {
        private final String text;
        private int steps;

        Metered(String text) {
            this.text = text;
        }

        @Override
        public char charAt(int index) {
            if (++steps > MAX_STEPS) {
                throw new OutOfSteps();
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }

    private static final class OutOfSteps extends RuntimeException {
        private static final long serialVersionUID = 1;

        OutOfSteps() {
            super(null, null, false, false);
        }
    }
}

package io.quayside.core.report;

/** A value, and how fast it has been changing. */
public record Figure(long value, double perSecond) {
    public static final Figure ZERO = new Figure(0, 0);

    public Figure plus(Figure other) {
        return new Figure(value + other.value, perSecond + other.perSecond);
    }
}

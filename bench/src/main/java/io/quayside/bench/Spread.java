package io.quayside.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** The median of some measurements, and their range. */
record Spread(double median, double least, double most) {
    static <T> Spread of(List<T> items, ToDoubleFunction<T> value) {
        double[] sorted = items.stream().mapToDouble(value).sorted().toArray();
        return new Spread(
                (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2,
                sorted[0],
                sorted[sorted.length - 1]);
    }

    /** Its range is the widest that the two allow. */
    Spread over(Spread other) {
        return new Spread(median / other.median, least / other.most, most / other.least);
    }

    /** To three digits. */
    static String show(double value) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
        return String.format(
                Locale.ROOT, "%,." + Math.max(0, rounded.stripTrailingZeros().scale()) + "f", rounded);
    }

    String shortly() {
        return show(median);
    }

    @Override
    public String toString() {
        return show(median) + " (" + show(least) + " to " + show(most) + ")";
    }
}

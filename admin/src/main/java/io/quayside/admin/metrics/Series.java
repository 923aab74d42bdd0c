package io.quayside.admin.metrics;

import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * One Prometheus metric of objects of one kind.
 *
 * @param name ends with {@code _total} if, and only if, the metric is a counter
 * @param value NaN for an object that has no value
 */
record Series<T>(String name, String help, ToDoubleFunction<T> value) {
    String type() {
        return name.endsWith("_total") ? "counter" : "gauge";
    }

    /** The same metric, of objects that each have a {@code T}. */
    <U> Series<U> of(String prefix, Function<U, T> part) {
        return new Series<>(prefix + name, help, whole -> value.applyAsDouble(part.apply(whole)));
    }
}

package io.quayside.examples;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Stops the scenario when something is not as promised. */
final class Check {
    private Check() {}

    static void same(Object what, @Nullable Object expected, @Nullable Object actual) {
        if (!Objects.deepEquals(expected, actual)) {
            throw new IllegalStateException(what + ": expected " + expected + " but got " + actual);
        }
    }
}

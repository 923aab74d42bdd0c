package io.quayside.mapping.sns.delivery;

import java.util.Locale;

/**
 * How retry delays rise from the shortest to the longest. AWS publishes only a graph, so the formulas are fitted to
 * delays that were recorded from SNS.
 */
public enum BackoffFunction {
    LINEAR,
    ARITHMETIC,
    GEOMETRIC,
    EXPONENTIAL;

    /** Keeps a result that should be whole, such as 256 to the power of 1/8, from being rounded down to one less. */
    private static final double ROUNDING_ERROR = 1e-9;

    String jsonName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The whole seconds that retry number {@code step} adds to the shortest delay. Steps count from zero. */
    int addedSeconds(int step, int lastStep, int rangeSeconds) {
        if (step == 0 || rangeSeconds == 0) {
            return 0;
        } else if (step == lastStep) {
            return rangeSeconds;
        }
        double progress = (double) step / lastStep;
        double seconds = switch (this) {
            case LINEAR -> rangeSeconds * progress;
            case ARITHMETIC -> rangeSeconds * progress * (step + 1) / (lastStep + 1);
            case GEOMETRIC -> Math.pow(step, Math.log(rangeSeconds) / Math.log(lastStep));
            case EXPONENTIAL -> Math.pow(rangeSeconds + 1, progress) - 1;
        };
        return (int) (seconds + ROUNDING_ERROR);
    }
}

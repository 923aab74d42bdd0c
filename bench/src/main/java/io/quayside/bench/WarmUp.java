package io.quayside.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Runs a load until its rate is steady, which is when three windows in a row are within 5% of each other, and the last is
 * at most 2% above the first of them. The second condition keeps a rate that still climbs slowly from passing for steady.
 */
record WarmUp(int leastSeconds, int mostSeconds) {
    static final int WINDOW_SECONDS = 10;
    private static final int WINDOWS = 3;
    private static final double MAX_SPREAD = 0.05;
    private static final double MAX_GAIN = 0.02;

    interface Meter {
        /** Runs the load for about that long. */
        Reading read(int seconds) throws Exception;
    }

    /** @param seconds how long the window really took */
    record Reading(double seconds, double perSecond) {}

    record Outcome(long seconds, boolean isSteady) {
        @Override
        public String toString() {
            return seconds + " s, " + (isSteady ? "steady" : "**not steady**");
        }
    }

    Outcome run(Meter meter) throws Exception {
        List<Double> rates = new ArrayList<>();
        double elapsed = 0;
        while (true) {
            Reading reading = meter.read(Math.min(WINDOW_SECONDS, mostSeconds));
            rates.add(reading.perSecond());
            elapsed += reading.seconds();
            long seconds = Math.round(elapsed);
            boolean isSteady = seconds >= leastSeconds && isSteady(rates);
            if (isSteady || seconds >= mostSeconds) {
                return new Outcome(seconds, isSteady);
            }
        }
    }

    private static boolean isSteady(List<Double> rates) {
        if (rates.size() < WINDOWS) {
            return false;
        }
        List<Double> latest = rates.subList(rates.size() - WINDOWS, rates.size());
        Spread spread = Spread.of(latest, rate -> rate);
        return spread.least() > 0
                && spread.most() <= spread.least() * (1 + MAX_SPREAD)
                && latest.get(WINDOWS - 1) <= latest.get(0) * (1 + MAX_GAIN);
    }

    WarmUp times(int factor) {
        return new WarmUp(factor * leastSeconds, factor * mostSeconds);
    }

    /** The rule, for the head of a report. */
    String describe() {
        return String.format(
                Locale.ROOT,
                "Each broker is warmed for %d to %d s, until its rate is steady: the last %d windows of %d s are within %.0f%%"
                        + " of each other, and the last is at most %.0f%% above the first of them.",
                leastSeconds,
                mostSeconds,
                WINDOWS,
                WINDOW_SECONDS,
                100 * MAX_SPREAD,
                100 * MAX_GAIN);
    }
}

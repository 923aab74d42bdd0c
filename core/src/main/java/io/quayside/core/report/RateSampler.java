package io.quayside.core.report;

/**
 * Finds a value's rate of change by comparing readings that are at least five seconds apart, so that it costs nothing
 * while nobody reads. The rate is 0 until there are two such readings. Not thread-safe.
 */
public final class RateSampler {
    private long sampledAt = Long.MIN_VALUE;
    private long sampled;
    private double perSecond;

    public Figure read(long value, long now) {
        boolean isFirst = sampledAt == Long.MIN_VALUE || now < sampledAt;
        if (isFirst || now - sampledAt >= EventCounter.WINDOW_MILLIS) {
            perSecond = isFirst ? 0 : (value - sampled) * 1000.0 / (now - sampledAt);
            sampledAt = now;
            sampled = value;
        }
        return new Figure(value, perSecond);
    }
}

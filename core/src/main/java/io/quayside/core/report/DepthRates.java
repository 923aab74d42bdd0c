package io.quayside.core.report;

/** By how many messages a second the ready and the leased messages grow. Negative while they shrink. */
public record DepthRates(double ready, double leased) {
    public static final DepthRates NONE = new DepthRates(0, 0);

    public DepthRates plus(DepthRates other) {
        return new DepthRates(ready + other.ready, leased + other.leased);
    }

    /** Not thread-safe. */
    public static final class Sampler {
        private final RateSampler ready = new RateSampler();
        private final RateSampler leased = new RateSampler();

        public DepthRates read(long readyNow, long leasedNow, long now) {
            DepthRates rates = new DepthRates(
                    ready.read(readyNow, now).perSecond(),
                    leased.read(leasedNow, now).perSecond());
            return rates.equals(NONE) ? NONE : rates;
        }
    }
}

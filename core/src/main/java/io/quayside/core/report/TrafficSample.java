package io.quayside.core.report;

/**
 * The depth of a queue or a vhost at the end of an interval, and its traffic during the interval. An exchange has no
 * depth, and its deliveries are the copies that it has routed to queues.
 */
public record TrafficSample(
        long ready, long leased, long delayed, long published, long delivered, long redelivered, long acknowledged) {
    public static final TrafficSample ZERO = ofDepth(0, 0, 0);

    public static TrafficSample ofDepth(long ready, long leased, long delayed) {
        return new TrafficSample(ready, leased, delayed, 0, 0, 0, 0);
    }

    public TrafficSample plus(TrafficSample other) {
        return plus(other, 1);
    }

    public TrafficSample minus(TrafficSample other) {
        return plus(other, -1);
    }

    private TrafficSample plus(TrafficSample other, int sign) {
        return new TrafficSample(
                ready + sign * other.ready,
                leased + sign * other.leased,
                delayed + sign * other.delayed,
                published + sign * other.published,
                delivered + sign * other.delivered,
                redelivered + sign * other.redelivered,
                acknowledged + sign * other.acknowledged);
    }

    public TrafficSample depth() {
        return ofDepth(ready, leased, delayed);
    }

    public TrafficSample traffic() {
        return new TrafficSample(0, 0, 0, published, delivered, redelivered, acknowledged);
    }

    /** One sample for this interval and the next together. */
    public TrafficSample followedBy(TrafficSample later) {
        return traffic().plus(later);
    }
}

package io.quayside.core.history;

import io.quayside.core.report.TrafficSample;
import io.quayside.core.rpc.RpcRequest;
import io.quayside.core.topology.Resource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for the intervals of one series that end after {@code afterSecond}, and at or before {@code untilSecond}.
 *
 * @param resource null for the vhost's totals
 * @param stepSeconds the length of an interval. Whole minutes reach back for a day, and other lengths for an hour
 */
public record HistoryQuery(
        String vhost, @Nullable Resource resource, long afterSecond, long untilSecond, int stepSeconds)
        implements RpcRequest<List<HistoryQuery.Point>> {
    /** @param sampledAt the second of the interval's last sample */
    public record Point(long sampledAt, TrafficSample sample) {
        /** One point for two parts of an interval, which different nodes may have recorded. */
        public Point merge(Point other) {
            return sampledAt > other.sampledAt
                    ? other.merge(this)
                    : new Point(other.sampledAt, sample.followedBy(other.sample));
        }
    }

    /** When the interval ends that has this second. */
    public long intervalOf(long epochSecond) {
        return Math.floorDiv(epochSecond + stepSeconds - 1, stepSeconds) * stepSeconds;
    }

    boolean isByMinute() {
        return stepSeconds % HistoryRecords.SECONDS_PER_MINUTE == 0;
    }
}

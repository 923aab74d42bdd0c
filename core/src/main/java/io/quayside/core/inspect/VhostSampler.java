package io.quayside.core.inspect;

import static java.util.Objects.requireNonNull;

import io.quayside.core.dispatch.TrafficMonitor;
import io.quayside.core.report.SeriesTracker;
import io.quayside.core.report.TrafficSample;
import io.quayside.core.report.VhostSample;
import io.quayside.core.state.TopologyState;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Samples the queues and exchanges that have changed, for the history. It keeps the vhost's depth as a running sum. */
public final class VhostSampler {
    private final TopologyState topology;
    private final SeriesTracker tracker;
    private final SeriesTracker.Series totals;
    private TrafficSample depth = TrafficSample.ZERO;

    VhostSampler(TopologyState topology, SeriesTracker tracker, TrafficMonitor monitor) {
        this.topology = topology;
        this.tracker = tracker;
        this.totals = new SeriesTracker.Series(null, () -> depth.plus(monitor.totalTraffic()));
    }

    /** @param everyQueue also lists the queues that hold messages and have not changed */
    public VhostSample sample(boolean everyQueue) {
        boolean isComplete = everyQueue || !tracker.isOn();
        List<SeriesTracker.Series> due = tracker.takeChanged();
        if (isComplete) {
            due = Stream.concat(
                            due.stream(),
                            topology.listedQueues().stream().flatMap(queue -> Stream.ofNullable(queue.series())))
                    .distinct()
                    .toList();
            due.forEach(SeriesTracker.Series::forgetDepth);
            totals.forgetDepth();
            depth = TrafficSample.ZERO;
        }
        List<VhostSample.Change> changes = new ArrayList<>();
        for (SeriesTracker.Series series : due) {
            TrafficSample before = series.lastDepth();
            TrafficSample sample = series.sample();
            if (sample != null) {
                depth = depth.plus(sample.depth().minus(before));
                changes.add(new VhostSample.Change(requireNonNull(series.resource()), sample));
            }
        }
        return new VhostSample(isComplete, totals.sample(), changes);
    }
}

package io.quayside.core.report;

import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Knows which of a vhost's queues and exchanges have changed since they were last sampled, so that idle ones cost nothing.
 * It is off until the first sample, because nobody samples a follower's copy. Only {@link #hasChanges} is thread-safe.
 */
public final class SeriesTracker {
    /** A changed series keeps its deleted queue in memory until the next sample. */
    private static final int MAX_DELETED = 5000;

    private final List<Series> changed = new ArrayList<>();
    private volatile boolean hasChanges = true;
    private boolean isOn;
    private int deleted;

    /** The state of one queue, exchange or vhost from one sample to the next. */
    public static final class Series {
        private final @Nullable Resource resource;
        private final Supplier<TrafficSample> totals;
        private TrafficSample last = TrafficSample.ZERO;
        private boolean isChanged;

        /**
         * @param resource null for a vhost's totals
         * @param totals reads the present depth, and all traffic since the writer started
         */
        public Series(@Nullable Resource resource, Supplier<TrafficSample> totals) {
            this.resource = resource;
            this.totals = totals;
        }

        public @Nullable Resource resource() {
            return resource;
        }

        public TrafficSample lastDepth() {
            return last.depth();
        }

        public void forgetDepth() {
            last = last.traffic();
        }

        /** Null if nothing has happened since the last sample. */
        public @Nullable TrafficSample sample() {
            TrafficSample before = last;
            last = totals.get();
            return last.equals(before) ? null : last.minus(before.traffic());
        }
    }

    public boolean isOn() {
        return isOn;
    }

    public boolean hasChanges() {
        return hasChanges;
    }

    public void noteChange(Series series) {
        if (isOn && !series.isChanged) {
            series.isChanged = true;
            changed.add(series);
            hasChanges = true;
        }
    }

    /** Turns the tracker off if samples have stopped coming. The next one is then a complete one. */
    public void noteDeletion() {
        if (isOn && ++deleted > MAX_DELETED) {
            takeChanged().forEach(Series::forgetDepth);
            isOn = false;
            hasChanges = true;
        }
    }

    /** Turns the tracker on. */
    public List<Series> takeChanged() {
        List<Series> taken = List.copyOf(changed);
        taken.forEach(series -> series.isChanged = false);
        changed.clear();
        deleted = 0;
        isOn = true;
        hasChanges = false;
        return taken;
    }
}

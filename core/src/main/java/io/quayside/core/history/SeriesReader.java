package io.quayside.core.history;

import io.quayside.core.binary.Decoder;
import io.quayside.core.history.HistoryQuery.Point;
import io.quayside.core.history.HistoryRecords.Coverage;
import io.quayside.core.report.TrafficSample;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Replays blocks in order for one series. It gives no point for a time at which it cannot know the depth. */
final class SeriesReader {
    private final HistoryQuery query;
    private final long seriesKey;
    private final long coverageKey;
    private final NavigableMap<Long, Point> points = new TreeMap<>();
    private @Nullable TrafficSample depth;

    SeriesReader(HistoryQuery query) {
        this.query = query;
        this.seriesKey = HistoryRecords.seriesKey(query.vhost(), query.resource());
        this.coverageKey = HistoryRecords.coverageKey(query.vhost());
    }

    boolean needs(long key) {
        return key == seriesKey || key == coverageKey;
    }

    List<Point> read(Collection<HistoryBlock> blocks) {
        for (HistoryBlock block : blocks) {
            try {
                read(block);
            } catch (IOException damagedOrDeleted) {
                depth = null;
            }
        }
        return List.copyOf(points.values());
    }

    private void read(HistoryBlock block) throws IOException {
        byte[] covered = block.minutes().get(coverageKey);
        if (covered == null) {
            return;
        }
        Coverage coverage = Coverage.decode(covered);
        byte[] changed = block.minutes().get(seriesKey);
        if (changed == null && coverage.lacksSeries() && query.resource() != null) {
            depth = null;
            return;
        }
        depth = coverage.isComplete() ? TrafficSample.ZERO : depth;
        TrafficSample whole = changed == null ? depth : HistoryRecords.read(new Decoder(changed));
        long minute = HistoryRecords.minuteOf(block.firstSecond());
        long lastSecond = HistoryRecords.epochSecond(minute, coverage.lastSecond());
        if (query.isByMinute()) {
            add(lastSecond, whole);
        } else if (lastSecond > query.afterSecond()) {
            byte[] seconds = changed == null ? new byte[0] : block.seconds().get(seriesKey);
            if (seconds != null) {
                readSeconds(minute, coverage, HistoryRecords.readSeconds(seconds));
            }
        }
        depth = whole == null ? null : whole.depth();
    }

    private void readSeconds(long minute, Coverage coverage, Map<Integer, TrafficSample> changes) {
        for (int second = 0; second <= coverage.lastSecond(); second++) {
            TrafficSample sample = changes.getOrDefault(second, depth);
            if (sample != null && coverage.has(second)) {
                add(HistoryRecords.epochSecond(minute, second), sample);
                depth = sample.depth();
            }
        }
    }

    private void add(long epochSecond, @Nullable TrafficSample sample) {
        long interval = query.intervalOf(epochSecond);
        if (sample != null && interval > query.afterSecond() && interval <= query.untilSecond()) {
            points.merge(interval, new Point(epochSecond, sample), Point::merge);
        }
    }
}

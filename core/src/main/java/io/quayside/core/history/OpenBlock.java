package io.quayside.core.history;

import static java.util.Objects.requireNonNull;

import io.quayside.core.binary.Encoder;
import io.quayside.core.history.HistoryRecords.Coverage;
import io.quayside.core.report.TrafficSample;
import io.quayside.core.report.VhostSample;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/** The block that is being recorded. When memory runs short, series first lose their seconds, and are then left out. */
final class OpenBlock {
    private static final int SERIES_BYTES = 200;
    private static final int DETAIL_BYTES = 1200;

    final long firstSecond;
    private final long maxBytes;
    private final Map<Long, Coverage> coverage = new HashMap<>();
    private final Map<Long, TrafficSample> minutes = new HashMap<>();
    private final Map<Long, Encoder> seconds = new HashMap<>();

    OpenBlock(long firstSecond, long maxBytes) {
        this.firstSecond = firstSecond;
        this.maxBytes = maxBytes;
    }

    long bytes() {
        return (long) minutes.size() * SERIES_BYTES + (long) seconds.size() * DETAIL_BYTES;
    }

    boolean covers(String vhost) {
        return coverage.containsKey(HistoryRecords.coverageKey(vhost));
    }

    /** Returns false if a change had to be left out. A vhost's totals never are. */
    boolean add(long epochSecond, String vhost, VhostSample sample) {
        int second = HistoryRecords.secondOfMinute(epochSecond);
        if (sample.totals() != null) {
            add(second, HistoryRecords.seriesKey(vhost, null), sample.totals(), true);
        }
        boolean isWhole = true;
        for (VhostSample.Change change : sample.changes()) {
            long key = HistoryRecords.seriesKey(vhost, change.resource());
            if (minutes.containsKey(key) || bytes() < maxBytes) {
                add(second, key, change.sample(), (long) seconds.size() * DETAIL_BYTES < maxBytes / 2);
            } else {
                isWhole = false;
            }
        }
        coverage.merge(
                HistoryRecords.coverageKey(vhost),
                new Coverage(1L << second, sample.isComplete(), !isWhole),
                (old, added) -> new Coverage(
                        old.seconds() | added.seconds(), old.isComplete(), old.lacksSeries() || added.lacksSeries()));
        return isWhole;
    }

    private void add(int second, long key, TrafficSample sample, boolean mayHaveSeconds) {
        if (mayHaveSeconds && !minutes.containsKey(key)) {
            seconds.put(key, new Encoder());
        }
        minutes.merge(key, sample, TrafficSample::followedBy);
        Encoder detail = seconds.get(key);
        if (detail != null) {
            HistoryRecords.write(detail.number(second), sample);
        }
    }

    Map<Long, byte[]> minuteRecords(Predicate<Long> wanted) {
        Map<Long, byte[]> records = encode(
                minutes,
                wanted,
                sample -> HistoryRecords.write(new Encoder(), sample).toArray());
        records.putAll(encode(coverage, wanted, Coverage::encode));
        return records;
    }

    Map<Long, byte[]> secondRecords(Predicate<Long> wanted) {
        return encode(seconds, wanted, Encoder::toArray);
    }

    private static <T> Map<Long, byte[]> encode(
            Map<Long, T> values, Predicate<Long> wanted, Function<T, byte[]> encoding) {
        Map<Long, byte[]> records = new HashMap<>();
        values.keySet().stream()
                .filter(wanted)
                .forEach(key -> records.put(key, encoding.apply(requireNonNull(values.get(key)))));
        return records;
    }
}

package io.quayside.core.history;

import io.quayside.core.binary.Encoder;
import io.quayside.core.history.HistoryRecords.Coverage;
import io.quayside.core.report.TrafficSample;
import io.quayside.core.report.VhostSample;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The block that is being recorded. Half of its memory is for series, beyond which they are left out. The other half is for
 * the seconds of series that have several samples, beyond which they keep only their minute.
 */
final class OpenBlock {
    private static final int SERIES_BYTES = 200;
    private static final int DETAIL_BYTES = 1200;

    final long firstSecond;
    private final long maxBytes;
    private final Map<Long, Coverage> coverage = new HashMap<>();
    private final Map<Long, Series> series = new HashMap<>();
    private long detailBytes;

    /** A single sample needs no detail, so the idle queues of a complete sample take no seconds from busy ones. */
    private static final class Series {
        final int firstSecond;
        TrafficSample whole;
        boolean isSingle = true;

        @Nullable
        Encoder detail;

        Series(int firstSecond, TrafficSample first) {
            this.firstSecond = firstSecond;
            this.whole = first;
        }

        @Nullable
        Encoder seconds() {
            return isSingle ? HistoryRecords.write(new Encoder().number(firstSecond), whole) : detail;
        }
    }

    OpenBlock(long firstSecond, long maxBytes) {
        this.firstSecond = firstSecond;
        this.maxBytes = maxBytes;
    }

    long bytes() {
        return seriesBytes() + detailBytes;
    }

    private long seriesBytes() {
        return (long) series.size() * SERIES_BYTES;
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
            if (series.containsKey(key) || seriesBytes() < maxBytes / 2) {
                add(second, key, change.sample(), detailBytes < maxBytes / 2);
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

    private void add(int second, long key, TrafficSample sample, boolean mayHaveDetail) {
        Series known = series.get(key);
        if (known == null) {
            series.put(key, new Series(second, sample));
            return;
        }
        if (known.isSingle && mayHaveDetail) {
            known.detail = known.seconds();
            detailBytes += DETAIL_BYTES;
        }
        known.isSingle = false;
        known.whole = known.whole.followedBy(sample);
        if (known.detail != null) {
            HistoryRecords.write(known.detail.number(second), sample);
        }
    }

    Map<Long, byte[]> minuteRecords(Predicate<Long> wanted) {
        Map<Long, byte[]> records = encode(wanted, each -> HistoryRecords.write(new Encoder(), each.whole));
        coverage.forEach((key, covered) -> {
            if (wanted.test(key)) {
                records.put(key, covered.encode());
            }
        });
        return records;
    }

    Map<Long, byte[]> secondRecords(Predicate<Long> wanted) {
        return encode(wanted, Series::seconds);
    }

    private Map<Long, byte[]> encode(Predicate<Long> wanted, Function<Series, @Nullable Encoder> encoding) {
        Map<Long, byte[]> records = new HashMap<>();
        series.forEach((key, each) -> {
            Encoder encoded = wanted.test(key) ? encoding.apply(each) : null;
            if (encoded != null) {
                records.put(key, encoded.toArray());
            }
        });
        return records;
    }
}

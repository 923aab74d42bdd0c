package io.quayside.core.history;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.report.TrafficSample;
import io.quayside.core.topology.Resource;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The keys and values of the history's tables. A key is a hash of names, so that a record is small. */
final class HistoryRecords {
    static final int SECONDS_PER_MINUTE = 60;

    /**
     * When a vhost was sampled in one block.
     *
     * @param seconds has a bit for each second of the minute
     * @param isComplete the first of its samples was complete
     * @param lacksSeries some of its changes were left out for want of memory
     */
    record Coverage(long seconds, boolean isComplete, boolean lacksSeries) {
        static Coverage decode(byte[] bytes) {
            Decoder in = new Decoder(bytes);
            return new Coverage(in.bits(), in.flag(), in.flag());
        }

        byte[] encode() {
            return new Encoder()
                    .bits(seconds)
                    .flag(isComplete)
                    .flag(lacksSeries)
                    .toArray();
        }

        boolean has(int second) {
            return (seconds & (1L << second)) != 0;
        }

        int lastSecond() {
            return Long.SIZE - 1 - Long.numberOfLeadingZeros(seconds);
        }
    }

    private HistoryRecords() {}

    /** @param resource null for the vhost's totals */
    static long seriesKey(String vhost, @Nullable Resource resource) {
        return resource == null
                ? hash(vhost, "totals", "")
                : hash(vhost, resource.kind().name(), resource.name());
    }

    static long coverageKey(String vhost) {
        return hash(vhost, "coverage", "");
    }

    private static long hash(String vhost, String kind, String name) {
        UUID hash = UUID.nameUUIDFromBytes(
                new Encoder().text(vhost).text(kind).text(name).toArray());
        return hash.getMostSignificantBits() ^ hash.getLeastSignificantBits();
    }

    /** A sample that is taken at a time covers the second before it, so a minute ends with its sample at :00. */
    static long minuteOf(long epochSecond) {
        return Math.floorDiv(epochSecond - 1, SECONDS_PER_MINUTE);
    }

    static int secondOfMinute(long epochSecond) {
        return Math.floorMod(epochSecond - 1, SECONDS_PER_MINUTE);
    }

    static long epochSecond(long minute, int second) {
        return minute * SECONDS_PER_MINUTE + second + 1;
    }

    static Encoder write(Encoder out, TrafficSample sample) {
        return out.number(sample.ready())
                .number(sample.leased())
                .number(sample.delayed())
                .number(sample.published())
                .number(sample.delivered())
                .number(sample.redelivered())
                .number(sample.acknowledged());
    }

    static TrafficSample read(Decoder in) {
        return new TrafficSample(
                in.number(), in.number(), in.number(), in.number(), in.number(), in.number(), in.number());
    }

    /** A queue that was deleted and declared again in one second has two samples in it. */
    static Map<Integer, TrafficSample> readSeconds(byte[] bytes) {
        Map<Integer, TrafficSample> bySecond = new HashMap<>();
        for (Decoder in = new Decoder(bytes); in.hasMore(); ) {
            bySecond.merge(in.smallNumber(), read(in), TrafficSample::followedBy);
        }
        return bySecond;
    }
}

package io.quayside.core.report;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The counts of each {@link Event} since the server started, and their rates. */
@SuppressWarnings({"EnumOrdinal", "ArrayRecordComponent"}) // The arrays are a tally's.
public record Flows(long[] totals, long[] inLastWindow) {
    public static final Flows NONE = new Tally().read(0);

    public long total(List<Event> events) {
        return sum(totals, events);
    }

    public double perSecond(List<Event> events) {
        return sum(inLastWindow, events) * 1000.0 / Tally.WINDOW_MILLIS;
    }

    public boolean isEmpty() {
        return Arrays.stream(totals).allMatch(total -> total == 0);
    }

    public Flows plus(Flows other) {
        return new Flows(plus(totals, other.totals), plus(inLastWindow, other.inLastWindow));
    }

    private static long sum(long[] counts, List<Event> events) {
        return events.stream().mapToLong(event -> counts[event.ordinal()]).sum();
    }

    private static long[] plus(long[] one, long[] other) {
        return IntStream.range(0, one.length).mapToLong(i -> one[i] + other[i]).toArray();
    }
}

package io.quayside.core.report;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts events. Its rates are those of the last complete five-second window, so it needs no timer. Not thread-safe.
 */
@SuppressWarnings("EnumOrdinal") // Arrays, because this runs for every message.
public final class EventCounter {
    static final long WINDOW_MILLIS = 5000;

    private static final long RECENT_MILLIS = Duration.ofMinutes(10).toMillis();
    private static final int EVENTS = MessageEvent.values().length;

    private final long[] totals = new long[EVENTS];
    private final long[] beforeWindow = new long[EVENTS];
    private final long[] inLastWindow = new long[EVENTS];
    private long window;
    private long lastEventAt;

    /** Null until a queue's depth is first reported. */
    private DepthRates.@Nullable Sampler depth;

    /** A chain, because it nearly always has one or two items and is searched for every message. */
    private @Nullable LastSeen lastSeen;

    private static final class LastSeen {
        final Protocol protocol;
        final @Nullable LastSeen next;
        long producingAt;
        long consumingAt;

        LastSeen(Protocol protocol, @Nullable LastSeen next) {
            this.protocol = protocol;
            this.next = next;
        }
    }

    public void count(MessageEvent event, int times, long now) {
        roll(now);
        totals[event.ordinal()] += times;
        lastEventAt = now;
    }

    /** The time of the last event, if there has been none for a whole window. Otherwise 0. */
    public long idleSince(long now) {
        return now - lastEventAt >= WINDOW_MILLIS ? lastEventAt : 0;
    }

    public DepthRates depthRates(long ready, long leased, long now) {
        depth = depth == null ? new DepthRates.Sampler() : depth;
        return depth.read(ready, leased, now);
    }

    public void noteProducer(Protocol protocol, long now) {
        lastSeen(protocol).producingAt = now;
    }

    public void noteConsumer(Protocol protocol, long now) {
        lastSeen(protocol).consumingAt = now;
    }

    private LastSeen lastSeen(Protocol protocol) {
        for (LastSeen seen = lastSeen; seen != null; seen = seen.next) {
            if (seen.protocol.equals(protocol)) {
                return seen;
            }
        }
        lastSeen = new LastSeen(protocol, lastSeen);
        return lastSeen;
    }

    private Stream<LastSeen> allSeen() {
        return Stream.iterate(lastSeen, Objects::nonNull, seen -> seen.next);
    }

    public EventCounts read(long now) {
        roll(now);
        return new EventCounts(totals.clone(), inLastWindow.clone());
    }

    /** The totals of a queue or of a protocol. */
    public TrafficSample clientTraffic() {
        return new TrafficSample(
                0,
                0,
                0,
                total(MessageEvent.PUBLISH),
                total(MessageEvent.DELIVER)
                        + total(MessageEvent.DELIVER_SETTLED)
                        + total(MessageEvent.GET)
                        + total(MessageEvent.GET_SETTLED),
                total(MessageEvent.REDELIVER),
                total(MessageEvent.ACKNOWLEDGE));
    }

    public TrafficSample exchangeTraffic() {
        return new TrafficSample(0, 0, 0, total(MessageEvent.PUBLISH), total(MessageEvent.ROUTE), 0, 0);
    }

    private long total(MessageEvent event) {
        return totals[event.ordinal()];
    }

    public List<Protocol> recentProducers(long now) {
        return recent(seen -> seen.producingAt, now);
    }

    public List<Protocol> recentConsumers(long now) {
        return recent(seen -> seen.consumingAt, now);
    }

    private List<Protocol> recent(ToLongFunction<LastSeen> time, long now) {
        return allSeen()
                .filter(seen -> now - time.applyAsLong(seen) < RECENT_MILLIS)
                .map(seen -> seen.protocol)
                .sorted(Protocol.BY_LABEL)
                .toList();
    }

    private void roll(long now) {
        long current = now / WINDOW_MILLIS;
        if (current != window) {
            for (int i = 0; i < EVENTS; i++) {
                inLastWindow[i] = current == window + 1 ? totals[i] - beforeWindow[i] : 0;
                beforeWindow[i] = totals[i];
            }
            window = current;
        }
    }

    /** When a client last polled for a message, or 0. */
    public long lastPolledAt() {
        return allSeen().mapToLong(seen -> seen.consumingAt).max().orElse(0);
    }
}

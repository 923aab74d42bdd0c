package io.quayside.core.report;

import io.quayside.core.message.Death;
import java.util.EnumMap;
import java.util.Map;

/** Counts each {@link VhostEvent} since the vhost's writer started. Thread-safe. */
public final class VhostEventCounter {
    private final Map<VhostEvent, Count> counts = new EnumMap<>(VhostEvent.class);

    private static final class Count {
        final RateSampler rate = new RateSampler();
        long total;
    }

    public synchronized void count(VhostEvent event) {
        countOf(event).total++;
    }

    public void countDeath(Death.Reason reason) {
        switch (reason) {
            case EXPIRED -> count(VhostEvent.MESSAGE_EXPIRED);
            case REJECTED -> count(VhostEvent.MESSAGE_REJECTED);
            case MAXLEN -> count(VhostEvent.MESSAGE_PUSHED_OUT);
            case DELIVERY_LIMIT -> count(VhostEvent.DELIVERY_LIMIT_REACHED);
            case UNROUTABLE, TARGET_FULL -> {} // The message was counted when it first died.
        }
    }

    /** Has an entry for every event. */
    public synchronized Map<VhostEvent, Figure> read(long now) {
        Map<VhostEvent, Figure> figures = new EnumMap<>(VhostEvent.class);
        for (VhostEvent event : VhostEvent.values()) {
            Count count = countOf(event);
            figures.put(event, count.rate.read(count.total, now));
        }
        return figures;
    }

    private Count countOf(VhostEvent event) {
        return counts.computeIfAbsent(event, first -> new Count());
    }
}

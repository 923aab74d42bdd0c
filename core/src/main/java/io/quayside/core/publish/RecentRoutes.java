package io.quayside.core.publish;

import io.quayside.core.message.Route;
import org.jspecify.annotations.Nullable;

/**
 * The destinations of the last few routes, for as long as the topology stays the same. A producer mostly repeats its route.
 */
final class RecentRoutes {
    /** Enough for a few producers whose batches alternate, and few enough to search one by one. */
    private static final int CAPACITY = 4;

    private final @Nullable Known[] known = new Known[CAPACITY];
    private int next;

    private record Known(Route route, long topologyVersion, Destinations destinations) {}

    @Nullable
    Destinations find(Route route, long topologyVersion) {
        for (Known each : known) {
            if (each != null
                    && each.topologyVersion() == topologyVersion
                    && each.route().equals(route)) {
                return each.destinations();
            }
        }
        return null;
    }

    void remember(Route route, long topologyVersion, Destinations destinations) {
        known[next] = new Known(route, topologyVersion, destinations);
        next = (next + 1) % CAPACITY;
    }
}

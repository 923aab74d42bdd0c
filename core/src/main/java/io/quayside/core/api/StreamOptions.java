package io.quayside.core.api;

import io.quayside.core.topology.StreamOffset;
import java.util.Set;

/**
 * How a consumer reads a stream.
 *
 * @param filterValues if there are any, it gets only the messages whose {@link #FILTER_VALUE} is one of them
 * @param matchesUnfiltered with filter values, it also gets the messages that have none
 */
public record StreamOptions(StreamOffset start, Set<String> filterValues, boolean matchesUnfiltered) {
    /** The header in which a producer states a message's filter value. */
    public static final String FILTER_VALUE = "x-stream-filter-value";

    public static final StreamOptions DEFAULT = from(StreamOffset.NEXT);

    public static StreamOptions from(StreamOffset start) {
        return new StreamOptions(start, Set.of(), false);
    }
}

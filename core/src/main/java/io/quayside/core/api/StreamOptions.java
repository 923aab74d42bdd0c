package io.quayside.core.api;

import io.quayside.core.selector.FieldCondition;
import io.quayside.core.selector.SqlFilter;
import io.quayside.core.topology.StreamOffset;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a consumer reads a stream.
 *
 * @param filterValues if there are any, it gets only the messages whose {@link #FILTER_VALUE} is one of them
 * @param matchesUnfiltered with filter values, it also gets the messages that have none
 * @param conditions it gets only the messages that meet all of these, and that pass {@code sqlFilter}
 */
public record StreamOptions(
        StreamOffset start,
        Set<String> filterValues,
        boolean matchesUnfiltered,
        List<FieldCondition> conditions,
        @Nullable SqlFilter sqlFilter) {
    /** The header in which a producer states a message's filter value. */
    public static final String FILTER_VALUE = "x-stream-filter-value";

    public static final StreamOptions DEFAULT = from(StreamOffset.NEXT);

    public StreamOptions(StreamOffset start, Set<String> filterValues, boolean matchesUnfiltered) {
        this(start, filterValues, matchesUnfiltered, List.of(), null);
    }

    public boolean filtersFields() {
        return !conditions.isEmpty() || sqlFilter != null;
    }

    public static StreamOptions from(StreamOffset start) {
        return new StreamOptions(start, Set.of(), false);
    }
}

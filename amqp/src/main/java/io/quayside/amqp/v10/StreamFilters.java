package io.quayside.amqp.v10;

import io.quayside.core.api.StreamOptions;
import io.quayside.core.selector.FieldCondition;
import io.quayside.core.selector.SelectorException;
import io.quayside.core.selector.SqlFilter;
import io.quayside.core.topology.StreamOffset;
import io.quayside.mapping.amqp10.FilterView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.DescribedType;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.jspecify.annotations.Nullable;

/** Collects those of a source's filters that say how to read a stream. */
final class StreamFilters {
    private final Set<Kind> stated = EnumSet.noneOf(Kind.class);
    private final List<FieldCondition> conditions = new ArrayList<>();
    private StreamOffset start = StreamOffset.NEXT;
    private Set<String> filterValues = Set.of();
    private boolean matchesUnfiltered;
    private @Nullable SqlFilter sql;

    private enum Kind {
        OFFSET("rabbitmq:stream-offset-spec", 0),
        VALUES("rabbitmq:stream-filter", 0),
        MATCH_UNFILTERED("rabbitmq:stream-match-unfiltered", 0),
        PROPERTIES("amqp:properties-filter", 0x173),
        APPLICATION_PROPERTIES("amqp:application-properties-filter", 0x174),
        SQL("amqp:sql-filter", 0x120);

        private final String descriptor;

        /** The descriptor as a number, or 0 if it has none. */
        private final long code;

        Kind(String descriptor, long code) {
            this.descriptor = descriptor;
            this.code = code;
        }

        /** Older clients name RabbitMQ's own filters by their key, and leave the value undescribed. */
        static Optional<Kind> of(Map.Entry<?, ?> filter) {
            Object written =
                    filter.getValue() instanceof DescribedType described ? described.getDescriptor() : filter.getKey();
            return Stream.of(values())
                    .filter(kind -> filter.getValue() != null && kind.isDescribedBy(written))
                    .findFirst();
        }

        private boolean isDescribedBy(@Nullable Object written) {
            return written instanceof UnsignedLong number
                    ? code != 0 && number.longValue() == code
                    : descriptor.equals(String.valueOf(written));
        }
    }

    static boolean includes(Map.Entry<?, ?> filter) {
        return Kind.of(filter).isPresent();
    }

    /** @param filter one that {@link #includes} accepts */
    void add(Map.Entry<?, ?> filter) {
        Kind kind = Kind.of(filter).orElseThrow();
        if (!stated.add(kind)) {
            throw invalid(kind, "it is stated twice");
        }
        Object value =
                filter.getValue() instanceof DescribedType described ? described.getDescribed() : filter.getValue();
        switch (kind) {
            case OFFSET -> start = offset(value);
            case VALUES -> filterValues = texts(value);
            case MATCH_UNFILTERED -> matchesUnfiltered = flag(value);
            case PROPERTIES -> conditions.addAll(PropertyFilters.onProperties(value));
            case APPLICATION_PROPERTIES -> conditions.addAll(PropertyFilters.onApplicationProperties(value));
            case SQL -> sql = sql(value);
        }
    }

    /** Null if no filter was added. */
    @Nullable
    StreamOptions toOptions() {
        return stated.isEmpty()
                ? null
                : new StreamOptions(start, filterValues, matchesUnfiltered, List.copyOf(conditions), sql);
    }

    private static StreamOffset offset(@Nullable Object value) {
        return Optional.ofNullable(value)
                .filter(any -> any instanceof String
                        || any instanceof Symbol
                        || any instanceof Date
                        || (any instanceof Number number && number.longValue() >= 0))
                .flatMap(simple -> StreamOffset.parse(FilterView.valueOf(simple)))
                .orElseThrow(() -> invalid(Kind.OFFSET, "expected " + StreamOffset.DESCRIPTION));
    }

    private static Set<String> texts(@Nullable Object value) {
        List<?> items = value instanceof List<?> several ? several : Collections.singletonList(value);
        if (!items.stream().allMatch(String.class::isInstance)) {
            throw invalid(Kind.VALUES, "expected a string or a list of strings");
        }
        return items.stream().map(String::valueOf).collect(Collectors.toSet());
    }

    private static boolean flag(@Nullable Object value) {
        if (!(value instanceof Boolean flag)) {
            throw invalid(Kind.MATCH_UNFILTERED, "expected a boolean");
        }
        return flag;
    }

    private static SqlFilter sql(@Nullable Object value) {
        if (!(value instanceof String text)) {
            throw invalid(Kind.SQL, "expected a string");
        }
        try {
            return new SqlFilter(text);
        } catch (SelectorException e) {
            throw invalid(Kind.SQL, e.why);
        }
    }

    private static Amqp10Exception invalid(Kind kind, String why) {
        return Amqp10Exception.invalid("filter", "invalid " + kind.descriptor + ": " + why);
    }
}

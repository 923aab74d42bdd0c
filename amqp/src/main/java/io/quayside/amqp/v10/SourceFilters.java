package io.quayside.amqp.v10;

import static java.util.Objects.requireNonNullElse;

import io.quayside.core.api.StreamOptions;
import io.quayside.core.selector.Selector;
import io.quayside.core.selector.SelectorException;
import io.quayside.core.topology.TopicConsumerSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.qpid.proton.amqp.DescribedType;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnknownDescribedType;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.jspecify.annotations.Nullable;

/**
 * The filters that a receiver asks for. They are recognised by their descriptors, not by their names.
 *
 * @param stream null unless a filter is one for streams
 */
record SourceFilters(
        @Nullable Selector selector,
        boolean noLocal,
        @Nullable StreamOptions stream) {
    private static final List<Object> SELECTOR =
            List.of(UnsignedLong.valueOf(0x468C_0000_0004L), Symbol.valueOf("apache.org:selector-filter:string"));
    private static final List<Object> NO_LOCAL =
            List.of(UnsignedLong.valueOf(0x468C_0000_0003L), Symbol.valueOf("apache.org:no-local-filter:list"));

    static SourceFilters of(Source source) {
        Map<?, ?> filters = requireNonNullElse((Map<?, ?>) source.getFilter(), Map.of());
        Selector selector = null;
        boolean noLocal = false;
        StreamFilters stream = new StreamFilters();
        for (Map.Entry<?, ?> named : filters.entrySet()) {
            if (is(NO_LOCAL, named.getValue())) {
                noLocal = true;
            } else if (StreamFilters.includes(named)) {
                stream.add(named);
            } else if (selector == null
                    && is(SELECTOR, named.getValue())
                    && ((DescribedType) named.getValue()).getDescribed() instanceof String text) {
                selector = parse(text);
            } else if (named.getValue() != null) {
                throw new Amqp10Exception(
                        AmqpError.NOT_IMPLEMENTED,
                        "the filter '" + named.getKey()
                                + "' is not supported: a source may have one selector, no-local, and the filters of streams");
            }
        }
        return new SourceFilters(selector, noLocal, stream.toOptions());
    }

    static boolean hasStreamFilter(Source source) {
        Map<?, ?> filters = requireNonNullElse((Map<?, ?>) source.getFilter(), Map.of());
        return filters.entrySet().stream().anyMatch(StreamFilters::includes);
    }

    /** The total length of the filters' values, as text. */
    static int charactersIn(Source source) {
        Map<?, ?> filters = requireNonNullElse((Map<?, ?>) source.getFilter(), Map.of());
        return filters.values().stream()
                .map(filter -> filter instanceof DescribedType described ? described.getDescribed() : filter)
                .mapToInt(value -> String.valueOf(value).length())
                .sum();
    }

    /**
     * The reply to an attach lists the filters in force. A queue does not record who sent a message, so no-local is
     * not.
     */
    static void removeNoLocal(Source source) {
        if (source.getFilter() != null) {
            Map<?, ?> filters = new HashMap<>((Map<?, ?>) source.getFilter());
            filters.values().removeIf(filter -> is(NO_LOCAL, filter));
            source.setFilter(filters);
        }
    }

    static Map<Symbol, Object> describing(TopicConsumerSettings interest) {
        Map<Symbol, Object> filters = new HashMap<>();
        if (!interest.selector().isEmpty()) {
            filters.put(Symbol.valueOf("jms-selector"), new UnknownDescribedType(SELECTOR.get(0), interest.selector()));
        }
        if (!interest.excludedClientId().isEmpty()) {
            filters.put(Symbol.valueOf("no-local"), new UnknownDescribedType(NO_LOCAL.get(0), List.of()));
        }
        return filters;
    }

    private static boolean is(List<Object> descriptors, @Nullable Object filter) {
        return filter instanceof DescribedType described
                && descriptors.stream().anyMatch(known -> known.equals(described.getDescriptor()));
    }

    private static @Nullable Selector parse(String text) {
        try {
            return text.isBlank() ? null : new Selector(text);
        } catch (SelectorException e) {
            throw Amqp10Exception.invalid("selector", e.text());
        }
    }
}

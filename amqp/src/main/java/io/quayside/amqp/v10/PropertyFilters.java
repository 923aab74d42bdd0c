package io.quayside.amqp.v10;

import io.quayside.core.message.Value;
import io.quayside.core.selector.FieldCondition;
import io.quayside.core.selector.FilterFields;
import io.quayside.mapping.amqp10.FilterView;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.DescribedType;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.jspecify.annotations.Nullable;

/** Reads the filters on a message's properties and application properties, from OASIS's Filter Expressions. */
final class PropertyFilters {
    /** RabbitMQ's limit. */
    private static final int MAX_FIELDS = 16;

    private static final List<Class<?>> ID = List.of(String.class, UnsignedLong.class, UUID.class, Binary.class);
    private static final Map<String, List<Class<?>>> TYPES = Map.ofEntries(
            Map.entry("message-id", ID),
            Map.entry("user-id", List.of(Binary.class)),
            Map.entry("to", List.of(String.class)),
            Map.entry("subject", List.of(String.class)),
            Map.entry("reply-to", List.of(String.class)),
            Map.entry("correlation-id", ID),
            Map.entry("content-type", List.of(Symbol.class)),
            Map.entry("content-encoding", List.of(Symbol.class)),
            Map.entry("absolute-expiry-time", List.of(Date.class)),
            Map.entry("creation-time", List.of(Date.class)),
            Map.entry("group-id", List.of(String.class)),
            Map.entry("group-sequence", List.of(UnsignedInteger.class)),
            Map.entry("reply-to-group-id", List.of(String.class)));

    private PropertyFilters() {}

    static List<FieldCondition> onProperties(@Nullable Object filter) {
        return fieldsOf(filter).entrySet().stream()
                .map(field -> onProperty(String.valueOf(field.getKey()), field.getValue()))
                .toList();
    }

    static List<FieldCondition> onApplicationProperties(@Nullable Object filter) {
        return fieldsOf(filter).entrySet().stream()
                .map(field -> onApplicationProperty(String.valueOf(field.getKey()), field.getValue()))
                .toList();
    }

    private static Map<?, ?> fieldsOf(@Nullable Object filter) {
        if (!(filter instanceof Map<?, ?> fields) || fields.isEmpty() || fields.size() > MAX_FIELDS) {
            throw invalid("it must be a map of 1 to " + MAX_FIELDS + " fields");
        }
        return fields;
    }

    private static FieldCondition onProperty(String name, @Nullable Object reference) {
        List<Class<?>> types = TYPES.get(name);
        if (types == null) {
            throw invalid("a message has no property '" + name + "'");
        } else if (types.stream().noneMatch(type -> type.isInstance(reference))) {
            throw invalid("the value for '" + name + "' does not have that property's type");
        }
        return condition(FilterFields.property(name.replace('-', '_')), reference);
    }

    private static FieldCondition onApplicationProperty(String name, @Nullable Object reference) {
        if (reference instanceof Map
                || reference instanceof List
                || reference instanceof DescribedType
                || (reference != null && reference.getClass().isArray())) {
            throw invalid("the value for '" + name + "' must have a simple type");
        }
        return condition(FilterFields.applicationProperty(name), reference);
    }

    private static FieldCondition condition(String field, @Nullable Object reference) {
        if (!(reference instanceof String text) || !text.startsWith("&")) {
            return new FieldCondition(field, FieldCondition.Test.EQUALS, FilterView.valueOf(reference));
        } else if (text.startsWith("&p:")) {
            return new FieldCondition(field, FieldCondition.Test.STARTS_WITH, Value.of(text.substring(3)));
        } else if (text.startsWith("&s:")) {
            return new FieldCondition(field, FieldCondition.Test.ENDS_WITH, Value.of(text.substring(3)));
        } else if (text.startsWith("&&")) {
            return new FieldCondition(field, FieldCondition.Test.EQUALS, Value.of(text.substring(1)));
        }
        throw invalid("a string that starts with & must start with &p:, &s: or &&");
    }

    private static Amqp10Exception invalid(String why) {
        return Amqp10Exception.invalid("filter", "invalid property filter: " + why);
    }
}

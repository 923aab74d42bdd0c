package io.quayside.core.routing;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.MessageReader.Property;
import io.quayside.core.message.Value;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Resource;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Spreads messages over the bindings, whose keys are weights, so that equal routing keys reach the same destination. It
 * uses rendezvous hashing: each destination gets a score for the routing key, and the best score wins. A new binding
 * therefore takes keys only for itself, and neither the order of binding nor a restart moves any key.
 */
final class HashRouter implements Router {
    private static final String BY_HEADER = "hash-header";
    private static final String BY_PROPERTY = "hash-property";

    private final Function<Message, String> hashed;

    /** Of several bindings to one destination, only the first counts. */
    private final Map<Resource, Set<Binding>> byDestination = new LinkedHashMap<>();

    HashRouter(ExchangeDefinition definition, MessageReader reader) {
        String header = definition.text(BY_HEADER);
        Property property = property(definition).orElse(null);
        if (header != null) {
            hashed = message -> text(reader.headers(message).get(header));
        } else if (property != null) {
            hashed = message -> text(reader.property(message, property));
        } else {
            hashed = message -> String.join("\n", message.route().keys());
        }
    }

    static Optional<String> objection(ExchangeDefinition definition) {
        Value header = definition.arguments().get(BY_HEADER);
        Value property = definition.arguments().get(BY_PROPERTY);
        if (header != null && property != null) {
            return Optional.of("hash-header and hash-property are mutually exclusive");
        }
        if (header != null && !(header instanceof Value.Text)) {
            return Optional.of("hash-header is not a string");
        }
        return property != null && property(definition).isEmpty()
                ? Optional.of("Unsupported property: " + property.show())
                : Optional.empty();
    }

    @Override
    public Optional<String> objection(Binding binding) {
        if (!binding.key().matches("[+-]?\\d{1,18}")) {
            return Optional.of("The binding key must be an integer: '" + binding.key() + "'");
        }
        return weight(binding) < 1 ? Optional.of("The binding key must be greater than 0") : Optional.empty();
    }

    @Override
    public void add(Binding binding) {
        byDestination
                .computeIfAbsent(binding.destination(), first -> new LinkedHashSet<>())
                .add(binding);
    }

    @Override
    public void remove(Binding binding) {
        Set<Binding> same = requireNonNull(byDestination.get(binding.destination()));
        same.remove(binding);
        if (same.isEmpty()) {
            byDestination.remove(binding.destination());
        }
    }

    @Override
    public void route(Message message, List<Resource> matched) {
        long key = StableHash.of(0, hashed.apply(message));
        Resource winner = null;
        double best = Double.NEGATIVE_INFINITY;
        for (Set<Binding> same : byDestination.values()) {
            Binding binding = same.iterator().next();
            double draw = ((StableHash.of(key, binding.destination().name()) >>> 11) + 1) * 0x1p-53;
            double lot = StrictMath.log(draw) / (double) weight(binding);
            if (lot > best) {
                best = lot;
                winner = binding.destination();
            }
        }
        if (winner != null) {
            matched.add(winner);
        }
    }

    private static long weight(Binding binding) {
        return Long.parseLong(binding.key());
    }

    private static Optional<Property> property(ExchangeDefinition definition) {
        return Stream.of(Property.values())
                .filter(property -> property.name().toLowerCase(Locale.ROOT).equals(definition.text(BY_PROPERTY)))
                .findFirst();
    }

    private static String text(@Nullable Value value) {
        return value == null ? "" : value.show();
    }
}

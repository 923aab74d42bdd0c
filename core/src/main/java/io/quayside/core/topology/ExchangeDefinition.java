package io.quayside.core.topology;

import io.quayside.core.message.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * @param autoDelete the exchange is deleted when its last binding is
 * @param internal clients may not publish to the exchange
 */
public record ExchangeDefinition(
        String name,
        ExchangeType type,
        boolean durable,
        boolean autoDelete,
        boolean internal,
        Map<String, Value> arguments) {
    /** The exchange of the firehose. */
    public static final String TRACE = "amq.rabbitmq.trace";

    /** The exchange of audit events. */
    public static final String EVENTS = "amq.rabbitmq.event";

    /** The exchanges that every vhost starts with. */
    public static final List<ExchangeDefinition> BUILT_IN = List.of(
            durable("amq.direct", ExchangeType.DIRECT),
            durable("amq.fanout", ExchangeType.FANOUT),
            durable("amq.topic", ExchangeType.TOPIC),
            durable("amq.headers", ExchangeType.HEADERS),
            durable("amq.match", ExchangeType.HEADERS),
            new ExchangeDefinition(TRACE, ExchangeType.TOPIC, true, false, true, Map.of()),
            new ExchangeDefinition(EVENTS, ExchangeType.TOPIC, true, false, true, Map.of()));

    public static final String ALTERNATE = "alternate-exchange";
    public static final String DELAYED_TYPE = "x-delayed-type";

    /**
     * Marks a topic that was later declared as transient. It stays durable, so that its subscriptions survive a
     * restart.
     */
    public static final String KEPT_DURABLE = "x-kept-durable";

    public static ExchangeDefinition durable(String name, ExchangeType type) {
        return new ExchangeDefinition(name, type, true, false, false, Map.of());
    }

    public Resource resource() {
        return Resource.exchange(name);
    }

    public @Nullable String text(String argument) {
        return arguments.get(argument) instanceof Value.Text text ? text.value() : null;
    }

    /** The type that matches the bindings. {@code DELAYED} only for a delaying exchange that names no valid type. */
    public ExchangeType routingType() {
        return switch (type) {
            case DELAYED ->
                Optional.ofNullable(text(DELAYED_TYPE))
                        .flatMap(ExchangeType::named)
                        .orElse(type);
            case UNDECIDED -> ExchangeType.TOPIC;
            default -> type;
        };
    }
}

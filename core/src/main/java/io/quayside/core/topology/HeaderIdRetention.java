package io.quayside.core.topology;

import io.quayside.core.message.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How long a deduplicating exchange remembers an id. The settings are those of RabbitMQ's deduplication plugin, and have
 * the same names as arguments and in policies.
 *
 * @param maxIds an id is forgotten once this many later ids have been remembered
 * @param ttlMillis {@link QueueRules#NO_LIMIT} if ids do not expire
 */
public record HeaderIdRetention(long maxIds, long ttlMillis) {
    /** A message may state its own time to live in a header of this name. */
    public static final String TTL = "x-cache-ttl";

    private static final String SIZE = "x-cache-size";

    /** Has no effect, because a durable exchange always stores its ids. */
    private static final String PERSISTENCE = "x-cache-persistence";

    static final List<String> KEYS = List.of(SIZE, TTL, PERSISTENCE);

    static HeaderIdRetention of(Map<String, Value> settings) {
        return new HeaderIdRetention(
                positive(settings.get(SIZE)).orElse(0),
                positive(settings.get(TTL)).orElse(QueueRules.NO_LIMIT));
    }

    public static Optional<String> objection(ExchangeDefinition exchange) {
        return exchange.arguments().containsKey(SIZE)
                ? objection(exchange.arguments())
                : Optional.of("Missing argument, '" + SIZE + "' must be an integer greater than 0");
    }

    static Optional<String> objection(Map<String, Value> settings) {
        if (!Set.of("disk", "memory")
                .contains(settings.getOrDefault(PERSISTENCE, Value.of("disk")).show())) {
            return Optional.of("Invalid argument, '" + PERSISTENCE + "' must be either 'disk' or 'memory'");
        }
        return Stream.of(SIZE, TTL)
                .filter(key ->
                        settings.containsKey(key) && positive(settings.get(key)).isEmpty())
                .map(key -> "Invalid argument, '" + key + "' must be an integer greater than 0")
                .findFirst();
    }

    /** The plugin takes a number as an integer or as text. */
    public static OptionalLong positive(@Nullable Value value) {
        return value != null && value.show().matches("[1-9]\\d{0,17}")
                ? OptionalLong.of(Long.parseLong(value.show()))
                : OptionalLong.empty();
    }
}

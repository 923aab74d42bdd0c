package io.quayside.core.topology;

import io.quayside.core.message.Value;
import java.util.Map;

/**
 * @param autoDelete whether the exchange goes when its last binding does
 * @param internal whether clients are kept from publishing to it
 */
public record ExchangeDefinition(
        String name,
        ExchangeType type,
        boolean durable,
        boolean autoDelete,
        boolean internal,
        Map<String, Value> arguments) {

    public static ExchangeDefinition durable(String name, ExchangeType type) {
        return new ExchangeDefinition(name, type, true, false, false, Map.of());
    }
}

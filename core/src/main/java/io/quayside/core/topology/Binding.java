package io.quayside.core.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.message.Value;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

public record Binding(String exchange, Resource destination, String key, Map<String, Value> arguments)
        implements ExchangeRoute {
    /** The argument that makes a binding match every message, whatever the exchange's type is. */
    public static final String TAKES_ALL = "x-takes-all";

    /** Many bindings have the same ends and no arguments, so they share those objects. */
    public Binding {
        exchange = exchange.intern();
        destination = new Resource(destination.kind(), destination.name().intern());
        arguments = arguments.isEmpty() ? Map.of() : arguments;
    }

    public static Binding toQueue(String exchange, String queue, String key, Map<String, Value> arguments) {
        return new Binding(exchange, Resource.queue(queue), key, arguments);
    }

    @Override
    public UUID id() {
        return UUID.nameUUIDFromBytes(String.join("\0", destination.name(), key, new TreeMap<>(arguments).toString())
                .getBytes(UTF_8));
    }

    public boolean takesAll() {
        return arguments.get(TAKES_ALL) instanceof Value.Bool flag && flag.value();
    }

    public Resource source() {
        return Resource.exchange(exchange);
    }

    public String describeIn(String vhost) {
        return "the binding '" + key + "' from " + source() + " to " + destination.describeIn(vhost);
    }
}

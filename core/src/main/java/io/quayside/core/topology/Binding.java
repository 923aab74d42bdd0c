package io.quayside.core.topology;

import io.quayside.core.message.Value;
import java.util.Map;

public record Binding(String exchange, Resource destination, String key, Map<String, Value> arguments) {
    public static Binding toQueue(String exchange, String queue, String key, Map<String, Value> arguments) {
        return new Binding(exchange, Resource.queue(queue), key, arguments);
    }

    public Resource source() {
        return Resource.exchange(exchange);
    }

    public String describeIn(String vhost) {
        return "the binding '" + key + "' from " + source() + " to " + destination.describeIn(vhost);
    }
}

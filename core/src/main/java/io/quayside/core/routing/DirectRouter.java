package io.quayside.core.routing;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Message;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Resource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A binding matches when its key is a routing key. */
final class DirectRouter implements Router {
    private final Map<String, FanoutRouter> byKey = new HashMap<>();

    @Override
    public void add(Binding binding) {
        byKey.computeIfAbsent(binding.key(), key -> new FanoutRouter()).add(binding);
    }

    @Override
    public void remove(Binding binding) {
        FanoutRouter sameKey = requireNonNull(byKey.get(binding.key()));
        sameKey.remove(binding);
        if (sameKey.isEmpty()) {
            byKey.remove(binding.key());
        }
    }

    @Override
    public void route(Message message, List<Resource> matched) {
        for (String key : message.route().keys()) {
            FanoutRouter sameKey = byKey.get(key);
            if (sameKey != null) {
                sameKey.route(message, matched);
            }
        }
    }
}

package io.quayside.core.routing;

import io.quayside.core.message.Message;
import io.quayside.core.topology.Binding;
import java.util.LinkedHashSet;
import java.util.Set;

/** Every binding matches. The other routers keep one of these for each set of bindings that match together. */
final class FanoutRouter implements Router {
    private final Set<Binding> bindings = new LinkedHashSet<>();

    @Override
    public void add(Binding binding) {
        bindings.add(binding);
    }

    @Override
    public void remove(Binding binding) {
        bindings.remove(binding);
    }

    @Override
    public void route(Message message, Set<String> queues) {
        for (Binding binding : bindings) {
            queues.add(binding.queue());
        }
    }

    boolean isEmpty() {
        return bindings.isEmpty();
    }
}

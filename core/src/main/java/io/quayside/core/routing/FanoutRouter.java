package io.quayside.core.routing;

import io.quayside.core.message.Message;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Resource;
import java.util.LinkedHashSet;
import java.util.List;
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
    public void route(Message message, List<Resource> matched) {
        for (Binding binding : bindings) {
            matched.add(binding.destination());
        }
    }

    boolean isEmpty() {
        return bindings.isEmpty();
    }
}

package io.quayside.core.routing;

import io.quayside.core.message.Message;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Resource;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every binding matches. The other routers keep one of these for each set of bindings that match together. */
final class FanoutRouter implements Router {
    /** Most of these routers have one binding, for which an immutable set takes a sixth of the memory. */
    private Set<Binding> bindings = Set.of();

    /** Worked out for the first message after a change. */
    private Resource @Nullable [] destinations;

    @Override
    public void add(Binding binding) {
        if (bindings.isEmpty()) {
            bindings = Set.of(binding);
        } else {
            modifiableBindings().add(binding);
        }
        destinations = null;
    }

    @Override
    public void remove(Binding binding) {
        modifiableBindings().remove(binding);
        destinations = null;
    }

    @Override
    public void route(Message message, List<Resource> matched) {
        if (destinations == null) {
            destinations = bindings.stream().map(Binding::destination).toArray(Resource[]::new);
        }
        Collections.addAll(matched, destinations);
    }

    private Set<Binding> modifiableBindings() {
        bindings = bindings instanceof LinkedHashSet ? bindings : new LinkedHashSet<>(bindings);
        return bindings;
    }

    boolean isEmpty() {
        return bindings.isEmpty();
    }
}

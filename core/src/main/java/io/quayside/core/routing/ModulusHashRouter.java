package io.quayside.core.routing;

import io.quayside.core.message.Message;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Gives each routing key to one binding, by the key's hash modulo the number of bindings. Binding keys are ignored, so
 * a destination that is bound with two keys gets twice the share.
 */
final class ModulusHashRouter implements Router {
    private static final Comparator<Resource> BY_NAME =
            Comparator.comparing(Resource::name).thenComparing(Resource::kind);

    /** One element for each binding. They are sorted, so that neither the order of binding nor a restart moves a key. */
    private final List<Resource> destinations = new ArrayList<>();

    @Override
    public void add(Binding binding) {
        int found = Collections.binarySearch(destinations, binding.destination(), BY_NAME);
        destinations.add(found < 0 ? -found - 1 : found, binding.destination());
    }

    @Override
    public void remove(Binding binding) {
        destinations.remove(Collections.binarySearch(destinations, binding.destination(), BY_NAME));
    }

    @Override
    public void route(Message message, List<Resource> matched) {
        if (!destinations.isEmpty()) {
            long hash = StableHash.of(0, String.join("\n", message.route().keys())) >>> Integer.SIZE;
            matched.add(destinations.get((int) (hash % destinations.size())));
        }
    }
}

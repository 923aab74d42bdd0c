package io.quayside.core.routing;

import io.quayside.core.message.Message;
import io.quayside.core.topology.Binding;
import java.util.Set;

/** The bindings of one exchange, arranged for its type. */
interface Router {
    void add(Binding binding);

    void remove(Binding binding);

    void route(Message message, Set<String> queues);
}

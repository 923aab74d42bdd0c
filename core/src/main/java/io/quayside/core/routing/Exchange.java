package io.quayside.core.routing;

import io.quayside.core.message.HeaderReader;
import io.quayside.core.message.Message;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;

/** An exchange with its bindings. */
public final class Exchange {
    private final ExchangeDefinition definition;
    private final Set<Binding> bindings = new LinkedHashSet<>();
    private final Router router;

    public Exchange(ExchangeDefinition definition, HeaderReader headers) {
        this.definition = definition;
        this.router = switch (definition.type()) {
            case DIRECT -> new DirectRouter();
            case FANOUT -> new FanoutRouter();
            case TOPIC -> new TopicRouter();
            case HEADERS -> new HeadersRouter(headers);
        };
    }

    public ExchangeDefinition definition() {
        return definition;
    }

    public Set<Binding> bindings() {
        return Collections.unmodifiableSet(bindings);
    }

    /** False for a headers binding whose {@code x-match} is none of the four modes. */
    public boolean understands(Binding binding) {
        return definition.type() != ExchangeType.HEADERS || HeadersRouter.understands(binding);
    }

    public void bind(Binding binding) {
        if (bindings.add(binding)) {
            router.add(binding);
        }
    }

    public void unbind(Binding binding) {
        if (bindings.remove(binding)) {
            router.remove(binding);
        }
    }

    /** The names of the queues that take {@code message}, each once. */
    public Set<String> route(Message message) {
        Set<String> queues = new LinkedHashSet<>();
        router.route(message, queues);
        return queues;
    }
}

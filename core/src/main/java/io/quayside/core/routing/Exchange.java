package io.quayside.core.routing;

import io.quayside.core.message.HeaderReader;
import io.quayside.core.message.Message;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An exchange with the bindings that lead from it. */
public final class Exchange {
    private final ExchangeDefinition definition;
    private final Set<Binding> bindings = new LinkedHashSet<>();
    private final Router router;
    private @Nullable String alternate;

    /** There must be no {@link #objection(ExchangeDefinition) objection} to the definition. */
    public Exchange(ExchangeDefinition definition, HeaderReader headers) {
        this.definition = definition;
        this.router = switch (definition.routingType()) {
            case DIRECT -> new DirectRouter();
            case FANOUT -> new FanoutRouter();
            case TOPIC -> new TopicRouter();
            case HEADERS -> new HeadersRouter(headers);
            case CONSISTENT_HASH -> new HashRouter(definition, headers);
            case DELAYED -> throw new IllegalArgumentException("no type to route by");
        };
    }

    /** Why the definition's arguments do not suit its type, if they do not. */
    public static Optional<String> objection(ExchangeDefinition definition) {
        return switch (definition.routingType()) {
            case DELAYED -> Optional.of("Invalid argument, 'x-delayed-type' must be an existing exchange type");
            case CONSISTENT_HASH -> HashRouter.objection(definition);
            default -> Optional.empty();
        };
    }

    public Optional<String> objection(Binding binding) {
        return router.objection(binding);
    }

    public ExchangeDefinition definition() {
        return definition;
    }

    public Set<Binding> bindings() {
        return Collections.unmodifiableSet(bindings);
    }

    /** Names the exchange that takes what no binding matches. */
    public void setAlternate(@Nullable String name) {
        alternate = name;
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

    /** Where {@code message} goes next. A destination comes once for each match. */
    public List<Resource> route(Message message) {
        List<Resource> matched = new ArrayList<>();
        router.route(message, matched);
        return matched.isEmpty() && alternate != null ? List.of(Resource.exchange(alternate)) : matched;
    }
}

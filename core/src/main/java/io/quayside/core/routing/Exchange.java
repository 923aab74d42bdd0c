package io.quayside.core.routing;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.report.EventCounter;
import io.quayside.core.report.SeriesTracker;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeRoute;
import io.quayside.core.topology.HeaderIdRetention;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.StreamRetention;
import io.quayside.core.topology.TopicSubscription;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An exchange with the bindings that lead from it. */
public final class Exchange {
    private final ExchangeDefinition definition;
    private final Set<Binding> bindings = new LinkedHashSet<>();
    private final Router router;
    private final FanoutRouter takingAll = new FanoutRouter();
    private final MessageReader reader;
    private final TopicSubscriptions subscriptions;
    private final EventCounter counter = new EventCounter();
    private final SeriesTracker.Series series;
    private @Nullable String alternate;
    private @Nullable HeaderIdRetention idRetention;
    private @Nullable StreamRetention archiveRetention;

    /** Built when a client first lists the routes, so that other exchanges do not pay for it. */
    private @Nullable NavigableMap<UUID, ExchangeRoute> routes;

    /** There must be no {@link #objection(ExchangeDefinition) objection} to the definition. */
    public Exchange(ExchangeDefinition definition, MessageReader reader) {
        this.definition = definition;
        this.series = new SeriesTracker.Series(definition.resource(), counter::exchangeTraffic);
        this.reader = reader;
        this.subscriptions = new TopicSubscriptions(reader);
        this.router = switch (definition.routingType()) {
            case DIRECT -> new DirectRouter();
            case FANOUT, DEDUPLICATING -> new FanoutRouter();
            case TOPIC, UNDECIDED -> new TopicRouter();
            case HEADERS -> new HeadersRouter(reader);
            case CONSISTENT_HASH -> new HashRouter(definition, reader);
            case MODULUS_HASH -> new ModulusHashRouter();
            case DELAYED -> throw new IllegalArgumentException("no type to route by");
        };
    }

    /** Why the definition's arguments do not suit its type, if they do not. */
    public static Optional<String> objection(ExchangeDefinition definition) {
        return switch (definition.routingType()) {
            case DELAYED -> Optional.of("Invalid argument, 'x-delayed-type' must be an existing exchange type");
            case CONSISTENT_HASH -> HashRouter.objection(definition);
            case DEDUPLICATING -> HeaderIdRetention.objection(definition);
            default -> Optional.empty();
        };
    }

    public Optional<String> objection(Binding binding) {
        return routerOf(binding).objection(binding);
    }

    public ExchangeDefinition definition() {
        return definition;
    }

    public Set<Binding> bindings() {
        return Collections.unmodifiableSet(bindings);
    }

    /** A new exchange with another definition, and no bindings. */
    public Exchange as(ExchangeDefinition other) {
        return new Exchange(other, reader);
    }

    public TopicSubscriptions subscriptions() {
        return subscriptions;
    }

    /** True if all messages with the same routing keys match the same bindings, and there is no subscription. */
    public boolean routesByKeyAlone() {
        return subscriptions.isEmpty()
                && switch (definition.routingType()) {
                    case DIRECT, FANOUT, TOPIC, UNDECIDED -> true;
                    case HEADERS, CONSISTENT_HASH, MODULUS_HASH, DEDUPLICATING, DELAYED -> false;
                };
    }

    public boolean isUnused() {
        return bindings.isEmpty() && subscriptions.isEmpty();
    }

    /** The exchange's subscriptions and its bindings to queues, by their ids. */
    public NavigableMap<UUID, ExchangeRoute> routes() {
        if (routes == null) {
            routes = new TreeMap<>();
            bindings.forEach(this::list);
            subscriptions.all().forEach(this::list);
        }
        return Collections.unmodifiableNavigableMap(routes);
    }

    public void subscribe(TopicSubscription subscription) {
        subscriptions.put(subscription);
        list(subscription);
    }

    public void unsubscribe(String queue) {
        unlist(requireNonNull(subscriptions.of(queue)));
        subscriptions.remove(queue);
    }

    /** Names the exchange that takes the messages which no binding matches. */
    public void setAlternate(@Nullable String name) {
        alternate = name;
    }

    public @Nullable String alternate() {
        return alternate;
    }

    public void setIdRetention(@Nullable HeaderIdRetention retention) {
        idRetention = retention;
    }

    /** Null unless the exchange deduplicates. */
    public @Nullable HeaderIdRetention idRetention() {
        return idRetention;
    }

    public void setArchiveRetention(@Nullable StreamRetention retention) {
        archiveRetention = retention;
    }

    /** Null unless the exchange archives its messages. */
    public @Nullable StreamRetention archiveRetention() {
        return archiveRetention;
    }

    public SeriesTracker.Series series() {
        return series;
    }

    public EventCounter counter() {
        return counter;
    }

    /**
     * The bindings that match. Slower than {@link #route}, which does not say through which binding a destination is
     * reached.
     */
    public Set<Binding> matching(Message message) {
        List<Resource> reached = new ArrayList<>();
        router.route(message, reached);
        Set<Resource> candidates = new HashSet<>(reached);
        return bindings.stream()
                .filter(binding -> binding.takesAll()
                        || (candidates.contains(binding.destination()) && matchesAlone(binding, message)))
                .collect(Collectors.toSet());
    }

    private boolean matchesAlone(Binding binding, Message message) {
        Exchange alone = as(definition);
        alone.bind(binding);
        return !alone.route(message).isEmpty();
    }

    public void bind(Binding binding) {
        if (bindings.add(binding)) {
            routerOf(binding).add(binding);
            list(binding);
        }
    }

    public void unbind(Binding binding) {
        if (bindings.remove(binding)) {
            routerOf(binding).remove(binding);
            unlist(binding);
        }
    }

    /** The destinations of the matching bindings. A destination is listed once for each match. */
    public List<Resource> route(Message message) {
        List<Resource> matched = new ArrayList<>();
        router.route(message, matched);
        if (matched.isEmpty() && alternate != null) {
            matched.add(Resource.exchange(alternate));
        }
        // These bindings are added last, so that a consumer that only listens in keeps no message from the alternate
        // exchange.
        takingAll.route(message, matched);
        return matched;
    }

    private Router routerOf(Binding binding) {
        return binding.takesAll() ? takingAll : router;
    }

    private void list(ExchangeRoute route) {
        if (routes != null && route.destination().isQueue()) {
            routes.put(route.id(), route);
        }
    }

    private void unlist(ExchangeRoute route) {
        if (routes != null && route.destination().isQueue()) {
            routes.remove(route.id());
        }
    }
}

package io.quayside.core.declare;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.routing.Exchange;
import io.quayside.core.routing.TopicSubscriptions;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.ExchangeRoute;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.TopicSubscription;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Adds, finds and removes topic subscriptions. */
public record SubscriptionManager(
        TopologyState topology,
        FactRecorder recorder,
        ResourceLookup lookup,
        ExchangeManager exchanges,
        QueueManager queues) {
    /** AWS's limit, which also bounds the time that compiling an exchange's filters takes. */
    private static final int MAX_FILTERS = 200;

    /** Each HTTP endpoint takes a thread. */
    private static final int MAX_ENDPOINTS = 500;

    public boolean subscribe(Request.Subscribe request, SessionState session) {
        boolean wasCurrent = replace(request.from(), request.to(), session);
        if (wasCurrent) {
            declareBufferIfMissing(request.to(), session);
        }
        return wasCurrent;
    }

    /**
     * An HTTP endpoint that has confirmed needs its queue before the next publish. The queue is classic, since a quorum
     * queue would sort by priority.
     */
    void declareBufferIfMissing(TopicSubscription subscription, SessionState session) {
        if (!subscription.isPending()) {
            declareBufferEvenIfPending(subscription, session);
        }
    }

    /** A replay needs its destination from the start. */
    public void declareBufferEvenIfPending(TopicSubscription subscription, SessionState session) {
        if (subscription.endpoint() != null && !topology.has(subscription.destination())) {
            queues.declare(
                    QueueDefinition.durable(subscription.queue(), QueuePreset.DECLARED, QueueSetting.CLASSIC_SETTINGS),
                    session);
        }
    }

    /** Returns false, and does nothing, unless {@code current} is the subscription that the queue has now. */
    boolean replace(@Nullable TopicSubscription current, TopicSubscription subscription, SessionState session) {
        TopicSubscriptions others = lookup.exchange(subscription.exchange()).subscriptions();
        if (!Objects.equals(others.of(subscription.queue()), current)) {
            return false;
        }
        lookup.refuseIfPosition(topology.queue(subscription.queue()));
        lookup.refuseIfPosition(topology.queue(subscription.redriveQueue()));
        if (subscription.filter().isPresent()
                && others.all().stream()
                                .filter(other -> other.filter().isPresent()
                                        && !other.queue().equals(subscription.queue()))
                                .count()
                        >= MAX_FILTERS) {
            throw new Refusal(Refusal.Reason.CONFLICT, "a topic can have at most " + MAX_FILTERS + " filter policies");
        }
        if (subscription.endpoint() != null && current == null && endpoints().size() >= MAX_ENDPOINTS) {
            throw new Refusal(
                    Refusal.Reason.CONFLICT,
                    "a vhost can have at most " + MAX_ENDPOINTS + " subscriptions by http and https");
        }
        if (current == null) {
            topology.memory().admit(subscription, session.connection.principal);
        }
        recorder.subscribe(subscription);
        return true;
    }

    public void unsubscribe(TopicSubscription subscription) {
        if (lookup.exchange(subscription.exchange()).subscriptions().of(subscription.queue()) != null) {
            recorder.unsubscribe(subscription);
            exchanges.autoDeleteUnused(List.of(subscription));
        }
        if (subscription.endpoint() != null) {
            Optional.ofNullable(topology.queue(subscription.queue())).ifPresent(queues::delete);
        }
    }

    public Optional<TopicSubscription> find(Request.FindSubscription request) {
        return Optional.ofNullable(
                lookup.exchange(request.exchange()).subscriptions().of(request.queue()));
    }

    public Optional<ExchangeRoute> find(Request.FindRoute request) {
        return Optional.ofNullable(topology.exchange(request.exchange()))
                .flatMap(exchange -> Optional.ofNullable(exchange.routes().get(request.id()))
                        .or(() -> findByIdOfAlias(exchange, request.id())))
                .filter(this::isShown);
    }

    /**
     * A subscription's id follows from its queue's name. If {@link AliasMerger} has renamed the queue, clients know the
     * old id.
     */
    private Optional<ExchangeRoute> findByIdOfAlias(Exchange exchange, UUID id) {
        return exchange.subscriptions().all().stream()
                .filter(each -> TopicSubscription.idFor(
                                topology.directories().queues.displayName(each.queue()))
                        .equals(id))
                .map(ExchangeRoute.class::cast)
                .findFirst();
    }

    public Request.RouteCounts count(String exchange) {
        Exchange topic = lookup.exchange(exchange);
        long pending = topic.subscriptions().all().stream()
                .filter(TopicSubscription::isPending)
                .count();
        return new Request.RouteCounts(
                topic.routes().values().stream().filter(this::isShown).count() - pending, pending);
    }

    public List<TopicSubscription> endpoints() {
        return topology.exchanges().stream()
                .flatMap(exchange -> exchange.subscriptions().all().stream())
                .filter(each -> each.endpoint() != null)
                .toList();
    }

    public List<ExchangeRoute> list(Request.ListRoutes request) {
        List<ExchangeRoute> found = new ArrayList<>();
        for (String name : request.andLaterExchanges()
                ? topology.directories().exchanges.ownNamesFrom(request.exchange())
                : List.of(request.exchange())) {
            NavigableMap<UUID, ExchangeRoute> feeds = lookup.exchange(name).routes();
            UUID after = name.equals(request.exchange()) ? request.after() : null;
            (after == null ? feeds : feeds.tailMap(after, false))
                    .values().stream()
                            .filter(this::isShown)
                            .limit(request.limit() - found.size())
                            .forEach(found::add);
            if (found.size() == request.limit()) {
                break;
            }
        }
        return found;
    }

    private boolean isShown(ExchangeRoute route) {
        return route instanceof TopicSubscription
                || topology.sharedQueue(route.destination().name()) != null;
    }
}

package io.quayside.core.vhost;

import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import io.quayside.core.routing.Exchange;
import io.quayside.core.routing.Subscriptions;
import io.quayside.core.topology.Feed;
import io.quayside.core.topology.TopicSubscription;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/** Decides on requests about subscriptions. */
record Topics(Namespace names, Ledger ledger, Lookup lookup, Exchanges exchanges) {
    /** AWS's limit, which also bounds the time that it takes to compile them. */
    private static final int MAX_FILTERS = 200;

    boolean subscribe(Request.Subscribe request) {
        TopicSubscription subscription = request.to();
        Subscriptions others = lookup.exchange(subscription.exchange()).subscriptions();
        if (!Objects.equals(others.of(subscription.queue()), request.from())) {
            return false;
        }
        if (subscription.filter().isPresent()
                && others.all().stream()
                                .filter(other -> other.filter().isPresent()
                                        && !other.queue().equals(subscription.queue()))
                                .count()
                        >= MAX_FILTERS) {
            throw new Refusal(Refusal.Reason.CONFLICT, "A topic can have at most " + MAX_FILTERS + " filter policies.");
        }
        ledger.subscribe(subscription);
        return true;
    }

    void unsubscribe(TopicSubscription subscription) {
        if (lookup.exchange(subscription.exchange()).subscriptions().of(subscription.queue()) != null) {
            ledger.unsubscribe(subscription);
            exchanges.deleteIfAbandoned(List.of(subscription));
        }
    }

    Optional<Feed> find(Request.FindFeed request) {
        return Optional.ofNullable(names.exchange(request.exchange()))
                .flatMap(exchange -> Optional.ofNullable(exchange.feeds().get(request.id()))
                        .or(() -> madeUnderAlias(exchange, request.id())))
                .filter(this::isShown);
    }

    /** A subscription's id follows from its queue's name, which was the alias if the queue has been adopted since. */
    private Optional<Feed> madeUnderAlias(Exchange exchange, UUID id) {
        return exchange.subscriptions().all().stream()
                .filter(each -> TopicSubscription.idFor(names.aws().queues.shownName(each.queue()))
                        .equals(id))
                .map(Feed.class::cast)
                .findFirst();
    }

    long count(String exchange) {
        return lookup.exchange(exchange).feeds().values().stream()
                .filter(this::isShown)
                .count();
    }

    List<Feed> list(Request.ListFeeds request) {
        List<Feed> found = new ArrayList<>();
        for (String name : request.andLaterExchanges()
                ? names.aws().exchanges.ownNamesFrom(request.exchange())
                : List.of(request.exchange())) {
            NavigableMap<UUID, Feed> feeds = lookup.exchange(name).feeds();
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

    private boolean isShown(Feed feed) {
        return feed instanceof TopicSubscription
                || names.sharedQueue(feed.destination().name()) != null;
    }
}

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

    /** Each has a thread. */
    private static final int MAX_ENDPOINTS = 500;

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
        if (subscription.endpoint() != null
                && request.from() == null
                && endpoints().size() >= MAX_ENDPOINTS) {
            throw new Refusal(
                    Refusal.Reason.CONFLICT,
                    "An account can have at most " + MAX_ENDPOINTS + " subscriptions by http and https.");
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

    Request.FeedCounts count(String exchange) {
        Exchange topic = lookup.exchange(exchange);
        long pending = topic.subscriptions().all().stream()
                .filter(TopicSubscription::isPending)
                .count();
        return new Request.FeedCounts(
                topic.feeds().values().stream().filter(this::isShown).count() - pending, pending);
    }

    List<TopicSubscription> endpoints() {
        return names.exchanges().stream()
                .flatMap(exchange -> exchange.subscriptions().all().stream())
                .filter(each -> each.endpoint() != null)
                .toList();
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

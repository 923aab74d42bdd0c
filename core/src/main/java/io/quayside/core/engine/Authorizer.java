package io.quayside.core.engine;

import static io.quayside.core.access.Access.CONFIGURE;
import static io.quayside.core.access.Access.READ;
import static io.quayside.core.access.Access.WRITE;

import io.quayside.core.access.Access;
import io.quayside.core.access.Principal;
import io.quayside.core.api.PublishOptions.Target;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.ReplayOrder;
import io.quayside.core.api.Request;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeRoute;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.PeerQueues;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks one request against its user's permissions. Each method throws a {@link Refusal} if the user lacks one.
 *
 * @param granted the resources whose access policies allow the request, whatever the user's permissions are
 */
record Authorizer(TopologyState topology, ResourceLookup lookup, Principal user, Set<Resource> granted) {

    void require(Access access, Resource named) {
        if (named.isQueue() && PeerQueues.includes(named.name())) {
            beServer();
        }
        if (!named.isQueue() && named.name().equals(ExchangeDefinition.EVENTS) && !user.isAdministrator()) {
            throw new Refusal(
                    Refusal.Reason.FORBIDDEN,
                    Refusal.accessRefused(access, lookup.describe(named), user).text()
                            + ", because it needs the tag administrator");
        }
        Resource resource = named.isQueue() || !named.name().isEmpty() ? named : Resource.DEFAULT_EXCHANGE;
        if (!user.may(access, resource.name()) && !granted.contains(resource)) {
            requireVhostPermission();
            throw Refusal.accessRefused(access, lookup.describe(resource), user);
        }
    }

    /** An access policy that grants anything also lets the user into the vhost. */
    void accessVhost() {
        if (granted.isEmpty()) {
            requireVhostPermission();
        }
    }

    /** Always refuses, because the server's own requests are never checked. */
    @SuppressWarnings("DoNotCallSuggester") // Refusing is its purpose.
    void beServer() {
        throw new Refusal(Refusal.Reason.FORBIDDEN, "only the server itself may ask that");
    }

    void publish(Request.Publish request) {
        Target target = request.options().target();
        if (target instanceof Target.Routed) {
            Route route = request.message().route();
            require(WRITE, Resource.exchange(route.exchange()));
            if (isTopic(route.exchange())) {
                route.keys().forEach(key -> requireTopic(WRITE, route.exchange(), key));
            }
        } else if (target instanceof Target.SingleQueue queue) {
            sendTo(queue.name());
        } else {
            beServer();
        }
    }

    void consumeTopic(Request.ConsumeTopic request) {
        declare(request.queue());
        bind(request.binding());
        require(READ, request.queue().resource());
    }

    void ensureExists(Request.EnsureExists request) {
        if (topology.has(request.resource()) || request.resource().isReserved()) {
            requireVhostPermission();
        } else {
            require(CONFIGURE, request.resource());
        }
    }

    void declare(QueueDefinition queue) {
        if (queue.isDirectReplyQueue()) {
            requireVhostPermission();
            return;
        }
        require(CONFIGURE, queue.resource());
        Queue existing = topology.queue(queue.name());
        if (existing == null || existing.definition().stated(QueueSetting.DEAD_LETTER_EXCHANGE) == null) {
            forwardToExchange(queue.resource(), queue.text(QueueSetting.DEAD_LETTER_EXCHANGE));
        }
        forwardToRedriveQueue(queue.name(), queue.settings());
        readSource(queue.name(), queue.settings());
    }

    void declare(ExchangeDefinition exchange) {
        require(CONFIGURE, exchange.resource());
        Exchange existing = topology.exchange(exchange.name());
        if (existing == null || existing.definition().type() == ExchangeType.UNDECIDED) {
            forwardToExchange(exchange.resource(), exchange.text(ExchangeDefinition.ALTERNATE));
        }
    }

    void updateMetadata(Request.UpdatesMetadata request) {
        updateMetadata(request, Map.of());
    }

    /** @param queueSettings the settings that the request also gives its queue */
    void updateMetadata(Request.UpdatesMetadata request, Map<String, Value> queueSettings) {
        require(CONFIGURE, request.resource());
        forwardToRedriveQueue(request.resource().name(), queueSettings);
        readSource(request.resource().name(), queueSettings);
        // A user who can write the access policy can grant themselves anything.
        if (request.change().changesAccessPolicy()) {
            require(READ, request.resource());
            require(WRITE, request.resource());
        }
    }

    void bind(Binding binding) {
        addRoute(binding, binding.takesAll() ? "#" : binding.key());
    }

    void subscribe(Request.Subscribe request) {
        addRoute(request.to(), "#");
        if (!request.to().redriveQueue().isEmpty()) {
            sendTo(request.to().redriveQueue());
        }
    }

    void unsubscribe(Request.Unsubscribe request) {
        changeRoute(request.subscription());
    }

    void startRedrive(Request.StartRedrive request) {
        require(READ, Resource.queue(request.queue()));
        if (!request.destination().isEmpty()) {
            sendTo(request.destination());
        } else if (request.queue().equals(QueueDefinition.PARKED)) {
            // A parked message may have come from any queue.
            require(WRITE, Resource.DEFAULT_EXCHANGE);
        } else {
            topology.deadLetterSources(request.queue()).forEach(this::sendTo);
        }
    }

    /** Moving a queue purges it, and gives it messages of its stream that it may never have had. */
    void seekPosition(Request.SeekPosition request) {
        require(READ, Resource.queue(request.queue()));
        Optional.ofNullable(topology.queue(request.queue()))
                .map(queue -> queue.definition().text(QueueSetting.STREAM_SOURCE))
                .ifPresent(stream -> require(READ, Resource.queue(stream)));
    }

    /** An archive has messages with every routing key. */
    void replay(ReplayOrder order) {
        String name = order.source().name();
        Exchange exchange = order.source().isQueue() ? null : topology.exchange(name);
        TopicSubscription subscription =
                exchange == null ? null : exchange.subscriptions().of(order.destination());
        if (order.scope() == ReplayOrder.Scope.SUBSCRIPTION && subscription != null) {
            addRoute(subscription, "#");
            return;
        }
        require(READ, order.source());
        if (!order.source().isQueue() && (exchange == null || isTopic(name))) {
            requireTopic(READ, name, "#");
        }
        sendTo(order.destination());
    }

    void cancelReplay(Request.CancelReplay request) {
        accessVhost();
        Optional.ofNullable(topology.streams().replay(request.id())).ifPresent(task -> replay(task.order()));
    }

    private void readSource(String queue, Map<String, Value> settings) {
        Queue existing = topology.queue(queue);
        if (settings.get(QueueSetting.STREAM_SOURCE.key()) instanceof Value.Text stream
                && (existing == null || !stream.equals(existing.definition().stated(QueueSetting.STREAM_SOURCE)))) {
            require(READ, Resource.queue(stream.value()));
            require(WRITE, Resource.queue(queue));
        }
    }

    private void sendTo(String queue) {
        if (PeerQueues.includes(queue) || !user.may(WRITE, Resource.DEFAULT_EXCHANGE.name())) {
            require(WRITE, Resource.queue(queue));
        }
    }

    /** Naming a dead-letter or alternate exchange amounts to reading the messages here and publishing them there. */
    private void forwardToExchange(Resource from, @Nullable String exchange) {
        if (exchange != null) {
            require(READ, from);
            require(WRITE, Resource.exchange(exchange));
        }
    }

    private void forwardToRedriveQueue(String from, Map<String, Value> settings) {
        Queue existing = topology.queue(from);
        if (settings.get(QueueSetting.REDRIVE_QUEUE.key()) instanceof Value.Text to
                && (existing == null || !to.value().equals(existing.rules().redriveQueue()))) {
            require(READ, Resource.queue(from));
            sendTo(to.value());
        }
    }

    private void addRoute(ExchangeRoute route, String key) {
        changeRoute(route);
        if (isTopic(route.exchange())) {
            requireTopic(READ, route.exchange(), key);
        }
    }

    private void changeRoute(ExchangeRoute route) {
        // The queue of an HTTP endpoint belongs to the server, so no user has a permission on it.
        if (!(route instanceof TopicSubscription subscription && subscription.endpoint() != null)) {
            require(WRITE, route.destination());
        }
        require(READ, Resource.exchange(route.exchange()));
    }

    private boolean isTopic(String name) {
        Exchange exchange = topology.exchange(name);
        return exchange != null && exchange.definition().routingType() == ExchangeType.TOPIC;
    }

    private void requireTopic(Access access, String exchange, String key) {
        if (!user.mayUseTopic(access, exchange, key)) {
            throw Refusal.accessRefused(
                    access, "topic '" + key + "' in " + lookup.describe(Resource.exchange(exchange)), user);
        }
    }

    private void requireVhostPermission() {
        user.refusalReason().ifPresent(why -> {
            throw new Refusal(Refusal.Reason.FORBIDDEN, why);
        });
    }
}

package io.quayside.bridge.migration.topology;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.quayside.bridge.migration.remote.HelperNames;
import io.quayside.bridge.migration.remote.RabbitQueue;
import io.quayside.bridge.migration.remote.RabbitVhost;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.api.Request;
import io.quayside.core.message.Value;
import io.quayside.core.report.Protocol;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicConsumerSettings;
import io.quayside.core.topology.UnsupportedArguments;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each broker the queues and exchanges that have been declared on the other. It deletes only a copy that it has
 * made, and only if the original is gone and the copy is not in use.
 */
record DeclarationFollower(Brokers brokers) {
    /** Removes the proxy of an exclusive queue if Quayside does not come back. */
    private static final long PROXY_EXPIRY_MILLIS = Duration.ofMinutes(30).toMillis();

    void followQueues() throws IOException {
        Set<String> names = new HashSet<>(brokers.here.queues().keySet());
        names.addAll(brokers.there.queues().keySet());
        names.removeIf(HelperNames::includes);
        for (String name : names) {
            followQueue(name);
        }
    }

    private void followQueue(String name) throws IOException {
        Resource resource = Resource.queue(name);
        QueueDefinition here = brokers.here.queues().get(name);
        RabbitQueue there = brokers.there.queues().get(name);
        Agreement.Origin origin = brokers.agreement.originOf(resource);
        if (here != null && there != null && !brokers.isPaired(resource) && !there.isProxy()) {
            brokers.unfollowed.add(resource, "it is exclusive or a stream on one broker, so its halves stay apart");
        } else if (there != null && there.isProxy()) {
            if (!brokers.isPaired(resource)) {
                brokers.unfollowed.attempt(resource, () -> removeIfUnused(there));
            }
            if (here != null && !brokers.there.has(resource)) {
                followQueue(name);
            }
        } else if (here != null && there == null && isForQuaysideAlone(here)) {
            brokers.agreement.remove(resource);
        } else if (here != null && there == null && needsProxy(here, origin)) {
            brokers.unfollowed.attempt(resource, () -> brokers.declareThere(proxyOf(here)));
            if (brokers.agreement.isNew()) {
                brokers.agreement.put(resource, Agreement.Origin.BEFORE_START, here.survivesRestart());
            }
        } else if (here != null || isCopyable(requireNonNull(there))) {
            follow(resource);
            if (here != null && there != null && differ(here, there.definition())) {
                brokers.unfollowed.add(resource, "each broker has other arguments");
            }
        }
    }

    /** Compares the arguments that decide which messages a queue keeps, and in which order. */
    private static boolean differ(QueueDefinition here, QueueDefinition there) {
        return here.has(QueuePreset.Option.DECLARED_IN_FULL)
                && Stream.of(
                                QueueSetting.MESSAGE_TTL,
                                QueueSetting.MAX_LENGTH,
                                QueueSetting.MAX_LENGTH_BYTES,
                                QueueSetting.MAX_PRIORITY,
                                QueueSetting.DEAD_LETTER_EXCHANGE,
                                QueueSetting.DEAD_LETTER_ROUTING_KEY)
                        .anyMatch(setting -> !shown(here, setting).equals(shown(there, setting)));
    }

    private static Optional<String> shown(QueueDefinition queue, QueueSetting setting) {
        return Optional.ofNullable(queue.stated(setting)).map(Value::show);
    }

    /** No client sends to these by name. */
    private boolean isForQuaysideAlone(QueueDefinition queue) {
        return queue.name().startsWith("quayside.")
                || queue.name().equals(brokers.parkingQueue)
                || TopicConsumerSettings.of(queue).isPresent();
    }

    private boolean needsProxy(QueueDefinition queue, Agreement.@Nullable Origin origin) {
        return queue.exclusive()
                || queue.autoDelete()
                || queue.resource().isReserved()
                || !queue.has(QueuePreset.Option.DECLARED_IN_FULL)
                || origin == Agreement.Origin.BEFORE_START
                || brokers.agreement.isNew();
    }

    /** A client on RabbitMQ may declare the same queue, and must then find the properties that it states. */
    private static QueueDefinition proxyOf(QueueDefinition queue) {
        boolean isDeclarable =
                !queue.exclusive() && !queue.isStream() && queue.has(QueuePreset.Option.DECLARED_IN_FULL);
        Map<String, Value> arguments = new HashMap<>(isDeclarable ? queue.settings() : Map.of());
        arguments.put(HelperNames.PROXY_ARGUMENT, new Value.Bool(queue.exclusive()));
        if (queue.exclusive() || queue.isStream()) {
            arguments.putAll(QueueSetting.CLASSIC_SETTINGS);
        }
        if (queue.exclusive()) {
            arguments.put(QueueSetting.EXPIRES.key(), Value.of(PROXY_EXPIRY_MILLIS));
        }
        return new QueueDefinition(
                HelperNames.proxyOf(queue.name()),
                QueuePreset.DECLARED,
                !isDeclarable || queue.durable(),
                false,
                isDeclarable && queue.autoDelete(),
                arguments);
    }

    static boolean isCopyable(RabbitQueue queue) {
        return queue.isShareable()
                && !queue.definition().autoDelete()
                && !queue.definition().resource().isReserved();
    }

    private void removeIfUnused(RabbitQueue queue) throws IOException {
        if (queue.isProxyOfExclusive() || isUnused(queue)) {
            brokers.deleteThere(Resource.queue(HelperNames.nameOnQuayside(queue.name())));
        }
    }

    /** RabbitMQ counts no consumers of a stream, and its messages only after a while. */
    private boolean isUnused(RabbitQueue queue) throws IOException {
        if (queue.isStream()) {
            return false;
        }
        RabbitVhost.LiveCounts counts = brokers.countOthers(queue);
        return counts.consumers() == 0
                && (counts.ready() == 0 || queue.definition().autoDelete());
    }

    void followExchanges() throws IOException {
        Set<String> names = new HashSet<>(brokers.here.exchanges().keySet());
        names.addAll(brokers.there.exchanges().keySet());
        names.removeAll(brokers.there.foreignExchanges().keySet());
        brokers.there
                .foreignExchanges()
                .forEach((name, type) ->
                        brokers.unfollowed.add(Resource.exchange(name), "the type '" + type + "' is not supported"));
        for (String name : names) {
            Resource exchange = Resource.exchange(name);
            if (!exchange.isReserved() && !HelperNames.includes(name)) {
                follow(exchange);
                if (brokers.isPaired(exchange)
                        && !exchangeHere(name).type().equals(exchangeThere(name).type())) {
                    brokers.unfollowed.add(exchange, "each broker has another type");
                }
            }
        }
    }

    private void follow(Resource resource) throws IOException {
        boolean isHere = brokers.here.has(resource);
        boolean isThere = brokers.there.has(resource);
        Agreement.Origin origin = brokers.agreement.originOf(resource);
        if (!isHere && !isThere) {
            brokers.agreement.remove(resource);
        } else if (isHere && isThere) {
            agree(resource, requireNonNullElse(origin, Agreement.Origin.BOTH));
        } else if (origin == null && brokers.agreement.isNew() && (isHere || brokers.phase != BridgeSpec.Phase.START)) {
            // Only start copies what was there before the migration, and only from RabbitMQ.
            brokers.agreement.put(resource, Agreement.Origin.BOTH, true);
        } else {
            brokers.unfollowed.attempt(resource, () -> followOneSided(resource, isHere, origin));
        }
    }

    private void followOneSided(Resource resource, boolean isHere, Agreement.@Nullable Origin origin)
            throws IOException {
        boolean hasLostOriginal = origin == (isHere ? Agreement.Origin.THERE : Agreement.Origin.HERE);
        if (hasLostOriginal && (isHere ? deleteHereIfUnused(resource) : deleteThereIfUnused(resource))) {
            brokers.agreement.remove(resource);
        } else if (origin == null || isStillNeeded(resource, isHere, origin)) {
            copy(resource, isHere);
        } else {
            agree(resource, Agreement.Origin.BOTH);
        }
    }

    /** Whether a broker may have deleted the resource by itself, though the other broker's clients go on using it. */
    private boolean isStillNeeded(Resource resource, boolean isHere, Agreement.Origin origin) throws IOException {
        if (isHere) {
            return !brokers.isLasting(resource) && (origin == Agreement.Origin.HERE || isUsedHere(resource));
        }
        return !resource.isQueue() && exchangeThere(resource.name()).autoDelete();
    }

    private void copy(Resource resource, boolean isHere) throws IOException {
        String name = resource.name();
        boolean wasTopic =
                !resource.isQueue() && !isHere && brokers.here.exchanges().containsKey(name);
        if (isHere && resource.isQueue()) {
            brokers.declareThere(brokers.queueHere(name));
        } else if (isHere) {
            ExchangeDefinition exchange = asDeclared(exchangeHere(name));
            brokers.rabbit.declare(exchange);
            brokers.there.exchanges().put(name, exchange);
        } else if (resource.isQueue()) {
            brokers.session.ask(new Request.DeclareQueue(
                    UnsupportedArguments.removedFrom(brokers.queueThere(name).definitionWithType())));
        } else {
            brokers.session.ask(new Request.DeclareExchange(exchangeThere(name)));
        }
        agree(resource, wasTopic ? Agreement.Origin.BOTH : isHere ? Agreement.Origin.HERE : Agreement.Origin.THERE);
    }

    /** A topic that a client has declared as transient stays durable here, but RabbitMQ would refuse that client. */
    private static ExchangeDefinition asDeclared(ExchangeDefinition exchange) {
        Map<String, Value> arguments = new HashMap<>(exchange.arguments());
        boolean durable = arguments.remove(ExchangeDefinition.KEPT_DURABLE) == null && exchange.durable();
        return new ExchangeDefinition(
                exchange.name(), exchange.type(), durable, exchange.autoDelete(), exchange.internal(), arguments);
    }

    private boolean deleteHereIfUnused(Resource resource) throws IOException {
        if (isUsedHere(resource)) {
            return false;
        }
        if (resource.isQueue()) {
            brokers.session.ask(new Request.DeleteQueue(resource.name(), false, true));
        } else {
            brokers.session.ask(new Request.DeleteExchange(resource.name(), true));
        }
        return true;
    }

    private boolean isUsedHere(Resource resource) throws IOException {
        if (resource.isQueue()) {
            return brokers.session.ask(new Request.ReportQueues(resource.name(), false)).stream()
                    .anyMatch(queue -> queue.ready() + queue.leased() + queue.delayed() > 0
                            || queue.definition().isStream()
                            || queue.polledAt() > 0
                            || !List.of(Protocol.BRIDGE).containsAll(queue.consumerProtocols()));
        }
        return Stream.concat(brokers.here.bindings().values().stream(), brokers.here.subscriptions().stream())
                .anyMatch(route -> route.exchange().equals(resource.name()));
    }

    private boolean deleteThereIfUnused(Resource resource) throws IOException {
        boolean isUnused = resource.isQueue()
                ? isUnused(brokers.queueThere(resource.name()))
                : brokers.there.bindings().keySet().stream()
                        .noneMatch(binding -> binding.exchange().equals(resource.name()));
        if (isUnused) {
            brokers.deleteThere(resource);
        }
        return isUnused;
    }

    private void agree(Resource resource, Agreement.Origin origin) {
        brokers.agreement.put(resource, origin, brokers.isLasting(resource));
    }

    private ExchangeDefinition exchangeHere(String name) {
        return requireNonNull(brokers.here.exchanges().get(name));
    }

    private ExchangeDefinition exchangeThere(String name) {
        return requireNonNull(brokers.there.exchanges().get(name));
    }
}

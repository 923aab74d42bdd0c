package io.quayside.bridge.migration;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.quayside.bridge.local.LocalSource;
import io.quayside.bridge.local.LocalTarget;
import io.quayside.bridge.migration.remote.HelperNames;
import io.quayside.bridge.migration.remote.RabbitApi;
import io.quayside.bridge.migration.topology.MigrationContext;
import io.quayside.bridge.migration.topology.QueuePairing;
import io.quayside.bridge.migration.topology.TopologyFollower;
import io.quayside.bridge.pump.BridgeSource;
import io.quayside.bridge.pump.BridgeTarget;
import io.quayside.bridge.pump.DuplicateGuard;
import io.quayside.bridge.pump.Pump;
import io.quayside.bridge.pump.PumpLimits;
import io.quayside.bridge.pump.SendResult;
import io.quayside.bridge.rabbit.MultiQueueSource;
import io.quayside.bridge.rabbit.RabbitConnector;
import io.quayside.bridge.rabbit.RabbitProperties;
import io.quayside.bridge.rabbit.RabbitSource;
import io.quayside.bridge.rabbit.RabbitTarget;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.topology.PeerQueues;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.MessageRewriter;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.content.DeathHeaders;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Plans the pumps of a migration. A message moves from queue to queue, keeps its routing key, and is not routed again.
 *
 * @param rulesOf the rules of a queue on Quayside, by its name
 */
record MigrationPumps(
        MigrationContext migration,
        TopologyFollower follower,
        Supplier<RabbitApi.ServerTraits> traits,
        Function<String, Optional<QueueRules>> rulesOf,
        CrossingCounts counts) {
    private static final int PREFETCH = 1000;

    Pump.Plan inwards(String queue, long quota) {
        return plan(
                fromThere(pairing().nameThere(queue), quota),
                toHere(new Request.InspectQueue(queue), delivery -> put(queue, delivery)),
                false,
                quota);
    }

    private Request.Publish put(String queue, Delivery delivery) {
        return new Request.Publish(
                CarriedHistory.aged(arriving(delivery), queue, rulesOf, migration.now()),
                PublishOptions.DEFAULT
                        .to(new PublishOptions.Target.SingleQueue(queue, CarriedHistory.failures(delivery)))
                        .whenFull(PublishOptions.WhenFull.REFUSE));
    }

    /** Moves the tap's messages. They are routed on Quayside, but only to the queues that RabbitMQ could not serve. */
    Pump.Plan fromTap() {
        return plan(
                fromThere(HelperNames.TAP, Long.MAX_VALUE),
                toHere(
                        new Request.Barrier(),
                        delivery ->
                                LocalTarget.relay(arriving(delivery), pairing().owedByTap(delivery.message()))),
                true,
                Long.MAX_VALUE);
    }

    /** Moves the messages of all proxies. A full queue's message is parked, since a retry would hold up every reply. */
    Pump.Plan fromProxies() {
        Function<Delivery, Collection<String>> queueOf = delivery -> List.of(HelperNames.nameOnQuayside(
                delivery.message().route().blindCopies().get(0)));
        BridgeTarget.Opener target = toHere(
                new Request.Barrier(),
                delivery -> new Request.Publish(
                        arriving(delivery),
                        PublishOptions.DEFAULT.to(
                                new PublishOptions.Target.ListedQueues(Set.copyOf(queueOf.apply(delivery))))));
        return plan(
                MultiQueueSource.opener(migration.connector(), migration.drained()),
                loop -> counts.counting(target.open(loop), true, queueOf),
                true,
                Long.MAX_VALUE);
    }

    Pump.Plan outwards(QueueDefinition from, long quota) {
        String queue = pairing().nameThere(from.name());
        String inlet = HelperNames.inletOf(queue);
        RabbitTarget.Preparation preparation = inletTo(queue);
        Function<Delivery, Optional<RabbitTarget.Address>> addressing =
                delivery -> Optional.of(new RabbitTarget.Address(
                        new Route(inlet, delivery.message().route().key()),
                        head -> leaving(head, delivery),
                        RabbitTarget.QUEUE_IS_GONE));
        return plan(
                fromHere(from.name(), quota),
                loop -> new DuplicateGuard(from::isFifo, toThere(preparation, addressing, RabbitTarget.WhenFull.RETRY)),
                false,
                quota);
    }

    /** Moves the wanted messages of a helper queue here to a stream on RabbitMQ, and drops the others. */
    Pump.Plan toStream(String source, String stream, Predicate<Delivery> isWanted) {
        String inlet = HelperNames.inletOf(stream);
        Function<Delivery, Optional<RabbitTarget.Address>> addressing = delivery -> Optional.of(delivery)
                .filter(isWanted)
                .map(wanted -> new RabbitTarget.Address(
                        new Route(inlet, delivery.message().route().key()),
                        head -> StreamCrossing.leaving(leaving(head, delivery), delivery),
                        RabbitTarget.QUEUE_IS_GONE));
        return plan(
                fromHere(source, Long.MAX_VALUE),
                loop -> toThere(inletTo(stream), addressing, RabbitTarget.WhenFull.RETRY),
                true,
                Long.MAX_VALUE);
    }

    private static RabbitTarget.Preparation inletTo(String queue) {
        return connection -> {
            Channel channel = connection.createChannel();
            channel.exchangeDeclare(HelperNames.inletOf(queue), "fanout", true);
            channel.queueBind(queue, HelperNames.inletOf(queue), "");
            return channel;
        };
    }

    /** Moves the stand-in's messages to the queues that only RabbitMQ has. */
    Pump.Plan fromStandIn() {
        return toManyQueues(HelperNames.STAND_IN, follower::owedByStandIn, delivery -> {
            Set<String> queues = follower.owedByStandIn(delivery);
            return queues.isEmpty() ? Optional.empty() : Optional.of(pairing().routeTo(queues, delivery.message()));
        });
    }

    /** Lets RabbitMQ route the messages that no queue here has taken, such as the replies to its clients. */
    Pump.Plan fromUnrouted() {
        return toManyQueues(
                PeerQueues.UNROUTED,
                delivery -> queuesThere(delivery.message()),
                delivery -> Optional.of(delivery.message().route())
                        .filter(route -> pairing().exchangesThere().contains(route.exchange())));
    }

    private Collection<String> queuesThere(Message message) {
        return message.route().exchange().isEmpty()
                ? message.route().keys()
                : pairing().routingThere().queuesOf(message);
    }

    QueuePairing pairing() {
        return follower.lastPairing();
    }

    private Pump.Plan toManyQueues(
            String source,
            Function<Delivery, Collection<String>> queuesOf,
            Function<Delivery, Optional<Route>> routing) {
        Function<Delivery, Optional<RabbitTarget.Address>> addressing = delivery -> routing.apply(delivery)
                .map(route -> new RabbitTarget.Address(
                        route, head -> withCopies(route, leaving(head, delivery)), whenUnroutable(route)));
        return plan(
                fromHere(source, Long.MAX_VALUE),
                loop -> counts.counting(
                        toThere(Connection::createChannel, addressing, RabbitTarget.WhenFull.PARK), false, queuesOf),
                true,
                Long.MAX_VALUE);
    }

    /** Makes RabbitMQ use exactly the route's keys. At the default exchange, a CC header of another route would name queues. */
    private static byte[] withCopies(Route route, byte[] head) {
        boolean keepsHeader = !route.exchange().isEmpty() || !route.copies().isEmpty();
        return RabbitProperties.withBlindCopies(
                route.keys().subList(1, route.keys().size()),
                keepsHeader ? head : RabbitProperties.withoutCopies(head));
    }

    /**
     * The publisher of a message for a named queue was told that it had been routed, so that message is parked. A reply
     * whose caller has gone is skipped, as either broker alone would drop it.
     */
    private static SendResult whenUnroutable(Route route) {
        Resource queue = Resource.queue(route.key());
        if (!route.exchange().isEmpty() || !route.blindCopies().isEmpty() || queue.isServerNamed()) {
            return SendResult.UNROUTABLE;
        }
        // RabbitMQ returns a direct reply as unroutable even when it delivers it.
        return route.key().startsWith(QueueDefinition.REPLY_TO)
                ? SendResult.ACCEPTED
                : SendResult.rejected("neither broker has the " + queue);
    }

    /** Points the reply address at its proxy, and carries the history. */
    private byte[] leaving(byte[] head, Delivery delivery) {
        ContentHeader properties = new ContentHeader(head);
        String replyTo = properties.replyTo();
        String proxy = replyTo == null ? null : pairing().nameThere(replyTo);
        return CarriedHistory.toRabbit(
                proxy == null || proxy.equals(replyTo)
                        ? head
                        : properties.withReplyTo(proxy).encoded(),
                delivery,
                traits.get().restartsDeathCounts(),
                migration.now());
    }

    /** Takes the migration's own names out of a message from RabbitMQ, and restores its history. */
    private Message arriving(Delivery delivery) {
        return arriving(delivery, migration.now());
    }

    static Message arriving(Delivery delivery, long at) {
        Route route = delivery.message().route();
        Message message = MessageRewriter.forOtherVhost(
                delivery,
                at,
                new Route(
                        HelperNames.isInlet(route.exchange()) ? "" : route.exchange(),
                        HelperNames.nameOnQuayside(route.key()),
                        route.copies(),
                        List.of()));
        ContentHeader properties = new ContentHeader(message.head());
        String replyTo = properties.replyTo();
        if (replyTo != null && HelperNames.includes(replyTo)) {
            byte[] head =
                    properties.withReplyTo(HelperNames.nameOnQuayside(replyTo)).encoded();
            message = message.rewritten(message.format(), head, message.body());
        }
        return properties.headers().containsKey(DeathHeaders.NAME) ? CarriedHistory.fromRabbit(message) : message;
    }

    private BridgeSource.Opener fromThere(String queue, long quota) {
        return RabbitSource.opener(
                migration.connector(),
                new RabbitSource.Settings(queue, List.of(), false, prefetch(quota), message -> message, null));
    }

    private BridgeSource.Opener fromHere(String queue, long quota) {
        return inbox -> new LocalSource(migration.vhost(), queue, List.of(), prefetch(quota), inbox);
    }

    private BridgeTarget.Opener toHere(Request<?> preparation, Function<Delivery, Request.Publish> toPublish) {
        return loop -> new LocalTarget(migration::vhost, preparation, toPublish, loop);
    }

    private BridgeTarget toThere(
            RabbitTarget.Preparation preparation,
            Function<Delivery, Optional<RabbitTarget.Address>> addressing,
            RabbitTarget.WhenFull whenFull) {
        RabbitConnector connector = migration.connector();
        return new RabbitTarget(
                connector,
                preparation,
                addressing,
                user -> traits.get().mayImpersonate() || user.equals(connector.user()),
                whenFull);
    }

    /** Prefetched messages are moved too, so a quota is kept only to within the prefetch. */
    private static int prefetch(long quota) {
        return (int) Math.max(1, Math.min(PREFETCH, quota / 4));
    }

    private Pump.Plan plan(BridgeSource.Opener source, BridgeTarget.Opener target, boolean takesCopies, long quota) {
        return new Pump.Plan(
                source,
                target,
                LocalTarget.parking(migration.broker(), migration.id().vhost(), migration.parkingQueue()),
                PumpLimits.pipelined(PREFETCH),
                takesCopies,
                quota);
    }
}

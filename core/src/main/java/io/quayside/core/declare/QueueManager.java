package io.quayside.core.declare;

import io.quayside.core.access.Principal;
import io.quayside.core.api.QueueStatus;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Refusal.Reason;
import io.quayside.core.api.Request;
import io.quayside.core.deadletter.DeadLetterProcessor;
import io.quayside.core.fact.Fact;
import io.quayside.core.message.Value;
import io.quayside.core.publish.ParkingQueue;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Entry.State;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.VhostEvent;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.session.PendingReceive;
import io.quayside.core.session.PushConsumer;
import io.quayside.core.session.QueueConsumers;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.tenant.VhostQuota;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.PeerQueues;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Declares, configures, purges and deletes queues. */
public record QueueManager(
        TopologyState topology,
        FactRecorder recorder,
        ResourceLookup lookup,
        ConsumerRegistry registry,
        ExchangeManager exchanges,
        AliasMerger aliasMerger,
        DeadLetterProcessor deadLetters,
        ParkingQueue parking,
        VhostQuota quota) {

    public Queue declare(QueueDefinition received, SessionState session) {
        if (received.isDirectReplyQueue()) {
            return lookup.queueOrReplies(received.name(), session);
        }
        if (received.name().equals(QueueDefinition.PARKED)) {
            return declareParked(received);
        }
        DeclarationRules.refuseReservedName(received.resource());
        Queue queue = topology.has(received.resource())
                ? lookup.queue(received.name(), session)
                : aliasMerger.findUnderAlias(received, session);
        if (queue == null) {
            return create(received, session);
        }
        recorder.events().count(VhostEvent.QUEUE_DECLARED);
        DeclarationRules.refuseUnsupportedArguments(received, lookup.describe(queue));
        if (received.exclusive() != queue.definition().exclusive()) {
            throw lookup.locked(queue.name());
        }
        QueueDefinition merged = RedeclarationRules.reconcile(
                queue.definition(),
                queue.definition().has(QueuePreset.Option.DECLARED_IN_FULL) ? withDefaultType(received) : received,
                lookup.describe(queue));
        if (!merged.equals(queue.definition())) {
            redeclare(
                    queue,
                    received.preset() == merged.preset() ? merged : merged.rememberingDeclaration(queue.definition()));
        }
        if (!queue.name().equals(received.name())) {
            aliasMerger.rename(queue, received.name());
        }
        return queue;
    }

    /**
     * Changes single settings. On a queue that its clients declare in full, a TTL is stored as a separate retention, so
     * that their next declaration still matches.
     */
    void configure(Queue queue, Map<String, Value> settings) {
        QueueDefinition current = queue.definition();
        if (current.name().equals(QueueDefinition.PARKED) && !settings.isEmpty()) {
            throw new Refusal(
                    Reason.FORBIDDEN, "the settings of queue '" + QueueDefinition.PARKED + "' cannot be changed");
        }
        QueueDefinition changes = current.has(QueuePreset.Option.RETENTION)
                ? current.withSettings(settings)
                : current.withSettings(settings).withTtlAsRetention();
        if (changes.number(QueueSetting.RETENTION) > QueueRules.limit(current.stated(QueueSetting.MESSAGE_TTL))) {
            throw new Refusal(
                    Reason.INVALID,
                    "it is longer than the x-message-ttl that the queue was declared with",
                    QueueSetting.MESSAGE_TTL);
        }
        redeclare(queue, current.withChanges(changes.settings()).rememberingDeclaration(current));
    }

    private void redeclare(Queue queue, QueueDefinition definition) {
        DeclarationRules.check(definition, lookup.describe(queue));
        if (definition.isStream() != queue.isStream()) {
            throw new Refusal(
                    Reason.CONFLICT,
                    "inequivalent arg 'x-queue-type' for " + lookup.describe(queue) + ": received '" + definition.type()
                            + "' but current is '" + queue.definition().type() + "'");
        }
        if (!Objects.equals(
                definition.text(QueueSetting.STREAM_SOURCE), queue.definition().text(QueueSetting.STREAM_SOURCE))) {
            requireUnused(queue);
            requireSource(definition);
        }
        recorder.redeclareQueue(queue, definition);
        registry.consumersChanged(registry.of(queue));
    }

    /** Moving a position empties its queue, so a queue that has other messages, or will get some, must not become one. */
    private void requireUnused(Queue queue) {
        if (queue.upcomingAndReadyCount() + queue.leasedCount() > 0
                || queue.definition().stated(QueueSetting.STREAM_SOURCE) != null
                || !topology.bindingsTo(queue.definition().resource()).isEmpty()) {
            throw new Refusal(
                    Reason.CONFLICT,
                    "inequivalent arg '" + QueueSetting.STREAM_SOURCE.key() + "' for " + lookup.describe(queue)
                            + ": it already has messages, bindings or another source",
                    QueueSetting.STREAM_SOURCE);
        }
    }

    /** The queue's name must be free. */
    public Queue create(QueueDefinition received, SessionState session) {
        QueueDefinition definition = withDefaultType(received);
        String described = lookup.describe(definition.resource());
        DeclarationRules.check(definition, described);
        DeclarationRules.refuseUnsupportedArguments(definition, described);
        requireSource(definition);
        Principal user = session.connection.principal;
        if (!user.isServer() && TopologyState.isListed(definition)) {
            quota.requireRoomForQueue(definition.name(), topology.listedQueueCount());
        }
        topology.memory().admit(definition.resource(), user);
        recorder.events().count(VhostEvent.QUEUE_DECLARED);
        Queue queue = recorder.createQueue(definition);
        if (definition.exclusive()) {
            registry.of(queue).owner = session.connection;
            session.connection.exclusiveQueues.add(queue);
        }
        return queue;
    }

    private void requireSource(QueueDefinition queue) {
        String name = queue.text(QueueSetting.STREAM_SOURCE);
        Queue source = name == null ? null : topology.queue(name);
        if (name != null && (source == null || !source.isStream())) {
            throw new Refusal(
                    Reason.INVALID,
                    "invalid arg '" + QueueSetting.STREAM_SOURCE.key() + "' for " + lookup.describe(queue.resource())
                            + ": there is no stream '" + name + "'",
                    QueueSetting.STREAM_SOURCE);
        }
        if (name != null && isSubscribed(queue.name())) {
            throw new Refusal(
                    Reason.CONFLICT,
                    "invalid arg '" + QueueSetting.STREAM_SOURCE.key() + "' for " + lookup.describe(queue.resource())
                            + ": a topic's subscription leads to it",
                    QueueSetting.STREAM_SOURCE);
        }
    }

    /** A subscription may be older than its queue. */
    private boolean isSubscribed(String queue) {
        return topology.exchanges().stream()
                .anyMatch(exchange -> exchange.subscriptions().of(queue) != null);
    }

    /** Adds the vhost's default queue type, if the queue states no type and can have that one. */
    private QueueDefinition withDefaultType(QueueDefinition queue) {
        if (!queue.has(QueuePreset.Option.DECLARED_IN_FULL)
                || topology.defaultQueueType().equals(QueueSetting.CLASSIC)
                || DeclarationRules.propertyOnlyForClassic(queue).isPresent()
                || (topology.defaultQueueType().equals(QueueSetting.STREAM)
                        && queue.stated(QueueSetting.STREAM_SOURCE) != null)) {
            return queue;
        }
        Map<String, Value> settings = new LinkedHashMap<>(queue.settings());
        settings.putIfAbsent(QueueSetting.QUEUE_TYPE.key(), Value.of(topology.defaultQueueType()));
        return queue.withSettings(settings);
    }

    private Queue declareParked(QueueDefinition received) {
        if (!received.equals(QueueDefinition.durable(QueueDefinition.PARKED, received.preset(), Map.of()))) {
            throw new Refusal(
                    Reason.FORBIDDEN,
                    "queue name '" + QueueDefinition.PARKED
                            + "' is reserved: it can only be declared durable, with no arguments");
        }
        return parking.queue();
    }

    public QueueStatus status(Queue queue) {
        QueueConsumers consumers = registry.find(queue);
        return new QueueStatus(
                queue.definition(),
                queue.readyCount() + (queue.isStream() ? queue.log().count() : topology.lagOf(queue)),
                queue.leasedCount(),
                queue.count(State.DELAYED),
                consumers == null ? 0 : consumers.pushConsumers.size(),
                queue.declaration().createdAt(),
                queue.declaration().modifiedAt());
    }

    /** As in RabbitMQ, also purges the queue's dead letters that are waiting for their targets. */
    public long purge(Queue queue, boolean includesTimedLeases) {
        long purged = queue.readyCount() + queue.count(State.DELAYED);
        for (Queue backlog : topology.backlogs().of(queue)) {
            purged += purge(backlog, false);
        }
        // A purge drops every damaged page. A replay may not know of the damage, and would keep these leases.
        queue.leasesInDamagedPages().forEach(id -> recorder.record(new Fact.Settled(queue.id(), id), true));
        List<Long> spared = queue.heldEntries().stream()
                .filter(entry -> entry.state() != State.READY && entry.state() != State.DELAYED)
                .filter(entry -> entry.state() != State.LEASED)
                .map(Entry::id)
                .toList();
        recorder.record(new Fact.Purged(queue.id(), spared, !includesTimedLeases), queue.survivesRestart());
        recorder.auditor().recordPurge(queue, purged);
        return purged;
    }

    public Optional<QueueStatus> delete(Request.DeleteQueue request, SessionState session) {
        if (topology.queue(request.name()) == null) {
            return Optional.empty();
        }
        Queue queue = lookup.queue(request.name(), session);
        QueueStatus status = status(queue);
        long hidden =
                status.delayed() + queue.preparedCount() + topology.backlogs().count(queue);
        boolean isEmpty = status.ready() + hidden == 0 && !queue.isDamaged();
        if (request.ifEmpty() && !isEmpty) {
            throw new Refusal(Reason.CONFLICT, lookup.describe(queue) + " not empty");
        }
        if (request.ifUnused() && status.consumers() > 0) {
            throw new Refusal(Reason.CONFLICT, lookup.describe(queue) + " in use");
        }
        delete(queue);
        return Optional.of(status);
    }

    public void delete(Queue queue) {
        Queue outbox = queue.isStream() ? topology.outboxOf(queue) : null;
        if (outbox != null) {
            delete(outbox);
            Optional.ofNullable(topology.queue(PeerQueues.unsentOf(queue.name())))
                    .ifPresent(this::delete);
        }
        exchanges.autoDeleteUnused(deleteKeepingExchanges(queue));
    }

    /** Deletes no auto-delete exchange. Returns the bindings that the queue had. */
    List<Binding> deleteKeepingExchanges(Queue queue) {
        List<Binding> bindings = topology.bindingsTo(queue.definition().resource());
        deadLetters.deleteQueue(queue);

        cancelConsumers(registry.of(queue));
        registry.remove(queue);
        return bindings;
    }

    private void cancelConsumers(QueueConsumers consumers) {
        long position = recorder.topologyPosition();
        for (PushConsumer consumer : consumers.pushConsumers) {
            consumer.finishDrain();
            consumers.remove(consumer);
            consumer.session.pushConsumers.remove(consumer.tag);
            consumer.session.replies.add(position, 0, consumer.listener::cancelled);
        }
        consumers.pushConsumers.clear();
        for (PendingReceive receive : List.copyOf(consumers.receives)) {
            receive.cancel();
            receive.call.refuse(lookup.missing(consumers.queue.definition().resource()), position);
        }
        if (consumers.idleTimer != null) {
            consumers.idleTimer.cancel();
        }
        if (consumers.owner != null) {
            consumers.owner.exclusiveQueues.remove(consumers.queue);
        }
    }
}

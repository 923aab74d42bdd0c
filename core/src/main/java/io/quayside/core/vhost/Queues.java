package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.message.Value;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Entry.State;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.QueueStatus;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Refusal.Reason;
import io.quayside.core.request.Request;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Decides on requests that make, describe, empty and delete queues.
 *
 * @param discard deletes a queue, but for the dead letters that are on their way out of it
 */
record Queues(
        Namespace names,
        Ledger ledger,
        Lookup lookup,
        Lines lines,
        Exchanges exchanges,
        Adoption adoption,
        Consumer<Queue> discard) {
    private static final QueueDefinition PARKED = QueueDefinition.durable(
            QueueDefinition.PARKED,
            Door.AMQP,
            Map.of(QueueSetting.MESSAGE_TTL.key(), Value.of(Duration.ofDays(14).toMillis())));

    Queue declare(QueueDefinition received, Holder asker) {
        if (received.takesReplies()) {
            return lookup.queueOrReplies(received.name(), asker);
        }
        if (received.name().equals(PARKED.name())) {
            return declareParked(received);
        }
        Declarations.refuseReservedName(received.resource());
        Queue queue = names.has(received.resource())
                ? lookup.queue(received.name(), asker)
                : adoption.strayFor(received, asker);
        if (queue == null) {
            return create(received, asker);
        }
        Declarations.refuseUnsupportedArguments(received, lookup.describe(queue));
        if (received.exclusive() != queue.definition().exclusive()) {
            throw lookup.locked(queue.name());
        }
        QueueDefinition merged = Equivalence.reconcile(
                queue.definition(),
                queue.definition().maker() == Door.AMQP ? typed(received) : received,
                lookup.describe(queue));
        if (!merged.equals(queue.definition())) {
            redeclare(queue, merged);
        }
        if (!queue.name().equals(received.name())) {
            adoption.rename(queue, received.name());
        }
        return queue;
    }

    /** Changes settings for SQS, and leaves alone what AMQP's clients state each time that they declare the queue. */
    void configure(Queue queue, Map<String, Value> settings) {
        QueueDefinition current = queue.definition();
        if (current.name().equals(PARKED.name()) && !settings.isEmpty()) {
            throw new Refusal(Reason.FORBIDDEN, "the settings of queue '" + PARKED.name() + "' cannot be changed");
        }
        QueueDefinition changes = current.maker() == Door.SQS
                ? current.with(settings)
                : current.with(settings).withRetentionApart();
        if (changes.number(QueueSetting.RETENTION) > QueueRules.limit(current.stated(QueueSetting.MESSAGE_TTL))) {
            throw new Refusal(
                    Reason.INVALID,
                    "it is longer than the x-message-ttl that the queue was declared with",
                    QueueSetting.MESSAGE_TTL);
        }
        redeclare(queue, current.amended(changes.settings()));
    }

    private void redeclare(Queue queue, QueueDefinition definition) {
        Declarations.check(definition, lookup.describe(queue));
        ledger.redeclare(queue, definition);
        lines.regroup(lines.of(queue));
    }

    /** The name must be free. */
    Queue create(QueueDefinition definition, Holder asker) {
        String described = lookup.describe(definition.resource());
        Declarations.check(definition, described);
        Declarations.refuseUnsupportedArguments(definition, described);
        names.requireRoom();
        Queue queue = ledger.create(typed(definition));
        if (definition.exclusive()) {
            lines.of(queue).owner = asker.mailbox;
            asker.mailbox.exclusiveQueues.add(queue);
        }
        return queue;
    }

    /** With the vhost's default type, if it states none and can have that one. */
    private QueueDefinition typed(QueueDefinition queue) {
        if (queue.maker() != Door.AMQP
                || names.defaultQueueType().equals(QueueSetting.CLASSIC)
                || Declarations.unfitForQuorum(queue).isPresent()) {
            return queue;
        }
        Map<String, Value> settings = new LinkedHashMap<>(queue.settings());
        settings.putIfAbsent(QueueSetting.QUEUE_TYPE.key(), Value.of(names.defaultQueueType()));
        return queue.with(settings);
    }

    private Queue declareParked(QueueDefinition received) {
        if (!received.equals(QueueDefinition.durable(PARKED.name(), received.maker(), Map.of()))) {
            throw new Refusal(
                    Reason.FORBIDDEN,
                    "queue name '" + PARKED.name()
                            + "' is reserved: it can only be declared durable, with no arguments");
        }
        return parked();
    }

    /** Where dead letters go that no queue takes. */
    Queue parked() {
        Queue queue = names.queue(PARKED.name());
        return queue != null ? queue : ledger.create(PARKED);
    }

    QueueStatus status(Queue queue) {
        Line line = lines.find(queue);
        return new QueueStatus(
                queue.definition(),
                queue.readyCount(),
                queue.leasedCount(),
                queue.count(State.DELAYED),
                line == null ? 0 : line.subscriptions.size(),
                queue.declaration().createdAt(),
                queue.declaration().modifiedAt());
    }

    /** As in RabbitMQ, the dead letters that wait for their targets go too. */
    long purge(Queue queue, boolean receivedToo) {
        long purged = queue.readyCount() + queue.count(State.DELAYED);
        for (Queue backlog : names.backlogs().of(queue)) {
            purged += purge(backlog, false);
        }
        // A purge takes every damaged page. Replay may not know of the damage, and would spare these leases.
        queue.leasesInDamagedPages().forEach(id -> ledger.record(new Fact.Settled(queue.id(), id), true));
        List<Long> spared = queue.heldEntries().stream()
                .filter(entry -> entry.state() != State.READY && entry.state() != State.DELAYED)
                .filter(entry -> entry.state() != State.LEASED)
                .map(Entry::id)
                .toList();
        ledger.record(
                new Fact.Purged(queue.id(), spared, !receivedToo),
                queue.definition().survivesRestart());
        return purged;
    }

    Optional<QueueStatus> delete(Request.DeleteQueue request, Holder asker) {
        if (names.queue(request.name()) == null) {
            return Optional.empty();
        }
        Queue queue = lookup.queue(request.name(), asker);
        QueueStatus status = status(queue);
        boolean isEmpty = status.ready() + status.delayed() + names.backlogs().count(queue) == 0 && !queue.isDamaged();
        if (request.ifEmpty() && !isEmpty) {
            throw new Refusal(Reason.CONFLICT, lookup.describe(queue) + " not empty");
        }
        if (request.ifUnused() && status.consumers() > 0) {
            throw new Refusal(Reason.CONFLICT, lookup.describe(queue) + " in use");
        }
        delete(queue);
        return Optional.of(status);
    }

    void delete(Queue queue) {
        exchanges.deleteIfAbandoned(deleteAlone(queue));
    }

    /** Leaves its exchanges, even those that go with their last binding. Returns the bindings that it had. */
    List<Binding> deleteAlone(Queue queue) {
        List<Binding> bindings = names.bindingsTo(queue.definition().resource());
        discard.accept(queue);

        dismiss(lines.of(queue));
        lines.remove(queue);
        return bindings;
    }

    private void dismiss(Line line) {
        long position = ledger.topologyPosition();
        for (Subscription subscription : line.subscriptions) {
            subscription.finishDrain();
            line.leave(subscription);
            subscription.holder.subscriptions.remove(subscription.tag);
            subscription.holder.outbox.add(position, 0, subscription.subscriber::cancelled);
        }
        line.subscriptions.clear();
        for (Pull pull : List.copyOf(line.pulls)) {
            pull.withdraw();
            pull.call.refuse(lookup.missing(line.queue.definition().resource()), position);
        }
        if (line.idleTimer != null) {
            line.idleTimer.cancel();
        }
        if (line.owner != null) {
            line.owner.exclusiveQueues.remove(line.queue);
        }
    }
}

package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.fact.Fact;
import io.quayside.core.message.Value;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Entry.State;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.QueueStatus;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Refusal.Reason;
import io.quayside.core.request.Request;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** Decides on requests that make, describe, empty and delete queues. */
record Queues(
        VhostState state,
        Ledger ledger,
        Lookup lookup,
        Lines lines,
        Exchanges exchanges,
        Timers timers,
        RandomGenerator random) {
    private static final QueueDefinition PARKED = QueueDefinition.durable(
            "quayside.parked",
            Door.AMQP,
            Map.of(QueueSetting.MESSAGE_TTL.key(), Value.of(Duration.ofDays(14).toMillis())));

    QueueStatus declare(QueueDefinition received, Holder asker) {
        if (received.name().equals(PARKED.name())) {
            if (!received.equals(QueueDefinition.durable(PARKED.name(), received.maker(), Map.of()))) {
                throw new Refusal(
                        Reason.FORBIDDEN,
                        "queue name '" + PARKED.name()
                                + "' is reserved: it can only be declared durable, with no arguments");
            }
            return status(parked());
        }
        String described = lookup.describe("queue", received.name());
        Declarations.checkSettings(received, described);
        if (state.queue(received.name()) == null) {
            Declarations.refuseReservedName("queue", received.name());
            Queue queue = create(received.name().isEmpty() ? received.named(freshName()) : received);
            if (received.exclusive()) {
                lines.of(queue).owner = asker.mailbox;
                asker.mailbox.exclusiveQueues.add(queue);
            }
            return status(queue);
        }
        Queue queue = lookup.queue(received.name(), asker);
        if (received.exclusive() != queue.definition().exclusive()) {
            throw lookup.locked(queue.name());
        }
        QueueDefinition merged = Declarations.reconcile(queue.definition(), received, described);
        if (!merged.equals(queue.definition())) {
            ledger.recordTopology(
                    new Fact.QueueDeclared(
                            queue.id(), merged, queue.declaration().createdAt(), timers.now()),
                    merged.survivesRestart());
        }
        return status(queue);
    }

    /** Where dead letters go that no queue takes. */
    Queue parked() {
        Queue queue = state.queue(PARKED.name());
        return queue != null ? queue : create(PARKED);
    }

    private Queue create(QueueDefinition definition) {
        long id = state.lastQueueId() + 1;
        ledger.recordTopology(
                new Fact.QueueDeclared(id, definition, timers.now(), timers.now()), definition.survivesRestart());
        return requireNonNull(state.queue(id));
    }

    private String freshName() {
        byte[] bytes = new byte[16];
        random.nextBytes(bytes);
        return "amq.gen-" + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    QueueStatus status(Queue queue) {
        Line line = lines.find(queue);
        return new QueueStatus(
                queue.definition(),
                queue.readyCount(),
                queue.count(State.TAKEN) + queue.count(State.LEASED),
                queue.count(State.DELAYED),
                line == null ? 0 : line.subscriptions.size(),
                queue.declaration().createdAt(),
                queue.declaration().modifiedAt());
    }

    List<String> list(Request.ListQueues request) {
        boolean resumes = request.after().compareTo(request.prefix()) >= 0;
        return state.queueNames().tailSet(resumes ? request.after() : request.prefix(), !resumes).stream()
                .takeWhile(name -> name.startsWith(request.prefix()))
                .filter(name -> !requireNonNull(state.queue(name)).definition().exclusive())
                .limit(request.limit())
                .toList();
    }

    long purge(Queue queue) {
        long purged = queue.readyCount() + queue.count(State.DELAYED);
        List<Long> spared = queue.heldEntries().stream()
                .filter(entry -> entry.state() != State.READY && entry.state() != State.DELAYED)
                .map(Entry::id)
                .toList();
        ledger.record(new Fact.Purged(queue.id(), spared), queue.definition().survivesRestart());
        return purged;
    }

    Optional<QueueStatus> delete(Request.DeleteQueue request, Holder asker) {
        if (state.queue(request.name()) == null) {
            return Optional.empty();
        }
        Queue queue = lookup.queue(request.name(), asker);
        QueueStatus status = status(queue);
        if (request.ifUnused() && status.consumers() > 0) {
            throw new Refusal(Reason.CONFLICT, lookup.describe("queue", queue.name()) + " in use");
        }
        if (request.ifEmpty() && status.ready() + status.delayed() > 0) {
            throw new Refusal(Reason.CONFLICT, lookup.describe("queue", queue.name()) + " not empty");
        }
        delete(queue);
        return Optional.of(status);
    }

    void delete(Queue queue) {
        List<Binding> bindings = state.bindingsOf(queue);
        ledger.recordTopology(
                new Fact.QueueDeleted(queue.id()), queue.definition().survivesRestart());
        bindings.forEach(binding -> exchanges.lostBinding(binding.exchange()));
        dismiss(lines.of(queue));
        lines.remove(queue);
    }

    private void dismiss(Line line) {
        long position = ledger.topologyPosition();
        for (Subscription subscription : line.subscriptions) {
            subscription.finishDrain();
            line.leave(subscription);
            subscription.holder.subscriptions.remove(subscription.request.tag());
            subscription.holder.outbox.add(position, 0, subscription.request.subscriber()::cancelled);
        }
        line.subscriptions.clear();
        for (Pull pull : List.copyOf(line.pulls)) {
            pull.withdraw();
            pull.call.refuse(lookup.noQueue(line.queue.name()), position);
        }
        if (line.owner != null) {
            line.owner.exclusiveQueues.remove(line.queue);
        }
    }
}

package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.message.HeaderReader;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Everything that facts build: a vhost's queues, exchanges and bindings. */
final class VhostState {
    private static final Map<String, ExchangeType> BUILT_IN = Map.of(
            "amq.direct", ExchangeType.DIRECT,
            "amq.fanout", ExchangeType.FANOUT,
            "amq.topic", ExchangeType.TOPIC,
            "amq.headers", ExchangeType.HEADERS,
            "amq.match", ExchangeType.HEADERS);

    private final Depot depot;
    private final HeaderReader headers;
    private final Map<String, Exchange> exchanges = new HashMap<>();
    private final Map<String, Queue> queuesByName = new HashMap<>();
    private final NavigableSet<String> queueNames = new TreeSet<>();
    private final Map<Long, Queue> queuesById = new LinkedHashMap<>();
    private final Map<String, Set<Binding>> bindingsByQueue = new HashMap<>();
    private long lastMessageId;
    private long lastQueueId;

    VhostState(Depot depot, HeaderReader headers) {
        this.depot = depot;
        this.headers = headers;
        BUILT_IN.forEach((name, type) -> apply(new Fact.ExchangeDeclared(ExchangeDefinition.durable(name, type))));
    }

    void apply(Fact fact) {
        if (fact instanceof Fact.Enqueued enqueued) {
            enqueue(enqueued);
        } else if (fact instanceof Fact.Settled settled) {
            known(settled.queueId()).settle(settled.messageId());
        } else if (fact instanceof Fact.Leased leased) {
            known(leased.queueId()).lease(leased);
        } else if (fact instanceof Fact.Returned returned) {
            known(returned.queueId()).giveBack(returned.messageId(), returned.failures());
        } else if (fact instanceof Fact.Rejected rejected) {
            known(rejected.queueId()).reject(rejected.messageId());
        } else if (fact instanceof Fact.PageKept page) {
            known(page.queueId()).restore(page);
        } else if (fact instanceof Fact.EntryKept entry) {
            known(entry.queueId()).restore(entry);
        } else if (fact instanceof Fact.Exposed exposed) {
            known(exposed.queueId()).expose(exposed);
        } else if (fact instanceof Fact.Purged purged) {
            known(purged.queueId()).purge(purged.spared());
        } else if (fact instanceof Fact.QueueDeclared declared) {
            declare(declared);
        } else if (fact instanceof Fact.QueueDeleted deleted) {
            delete(known(deleted.queueId()));
        } else if (fact instanceof Fact.ExchangeDeclared declared) {
            exchanges.put(declared.definition().name(), new Exchange(declared.definition(), headers));
        } else if (fact instanceof Fact.ExchangeDeleted deleted) {
            List.copyOf(known(deleted.name()).bindings()).forEach(this::unbind);
            exchanges.remove(deleted.name());
        } else if (fact instanceof Fact.Bound bound) {
            known(bound.binding().exchange()).bind(bound.binding());
            bindingsByQueue
                    .computeIfAbsent(bound.binding().queue(), queue -> new LinkedHashSet<>())
                    .add(bound.binding());
        } else if (fact instanceof Fact.Unbound unbound) {
            unbind(unbound.binding());
        } else if (fact instanceof Fact.Counted counted) {
            lastMessageId = counted.messageId();
            lastQueueId = counted.queueId();
            depot.resumeAfterPageId(counted.pageId());
        } else {
            throw new IllegalArgumentException("no rule for " + fact);
        }
    }

    private void enqueue(Fact.Enqueued enqueued) {
        lastMessageId = enqueued.messageId();
        for (Fact.Target target : enqueued.targets()) {
            // In replay, a target that did not outlive the restart is unknown.
            Queue queue = queuesById.get(target.queueId());
            if (queue != null) {
                queue.add(enqueued.messageId(), enqueued.size(), enqueued.journaled(), target);
            }
        }
    }

    private void declare(Fact.QueueDeclared declared) {
        Queue existing = queuesById.get(declared.queueId());
        if (existing != null) {
            existing.redeclare(declared);
            return;
        }
        Queue queue = new Queue(declared, depot);
        queuesById.put(queue.id(), queue);
        queuesByName.put(queue.name(), queue);
        queueNames.add(queue.name());
        lastQueueId = Math.max(lastQueueId, queue.id());
    }

    private void delete(Queue queue) {
        bindingsOf(queue).forEach(this::unbind);
        queue.purge(List.of());
        queuesById.remove(queue.id());
        queuesByName.remove(queue.name());
        queueNames.remove(queue.name());
        bindingsByQueue.remove(queue.name());
    }

    private void unbind(Binding binding) {
        known(binding.exchange()).unbind(binding);
        requireNonNull(bindingsByQueue.get(binding.queue())).remove(binding);
    }

    /** The state as it is now. Changed pages go to {@code overflow}, which must reach the journal first. */
    Checkpoint checkpoint(Batch overflow) {
        Checkpoint checkpoint = new Checkpoint(depot.takeReleased());
        for (Queue queue : queuesById.values()) {
            queue.keep(checkpoint, overflow);
        }
        for (Exchange exchange : exchanges.values()) {
            if (exchange.definition().durable()) {
                checkpoint.facts().add(new Fact.ExchangeDeclared(exchange.definition()));
                exchange.bindings().stream()
                        .filter(this::stores)
                        .map(Fact.Bound::new)
                        .forEach(checkpoint.facts()::add);
            }
        }
        checkpoint.facts().add(new Fact.Counted(lastMessageId, lastQueueId, depot.lastPageId()));
        return checkpoint;
    }

    boolean stores(Binding binding) {
        return known(binding.exchange()).definition().durable()
                && requireNonNull(queuesByName.get(binding.queue()))
                        .definition()
                        .survivesRestart();
    }

    @Nullable
    Exchange exchange(String name) {
        return exchanges.get(name);
    }

    @Nullable
    Queue queue(String name) {
        return queuesByName.get(name);
    }

    @Nullable
    Queue queue(long id) {
        return queuesById.get(id);
    }

    Collection<Queue> queues() {
        return queuesById.values();
    }

    NavigableSet<String> queueNames() {
        return queueNames;
    }

    List<Binding> bindingsOf(Queue queue) {
        return List.copyOf(bindingsByQueue.getOrDefault(queue.name(), Set.of()));
    }

    long lastMessageId() {
        return lastMessageId;
    }

    long lastQueueId() {
        return lastQueueId;
    }

    private Queue known(long queueId) {
        Queue queue = queuesById.get(queueId);
        if (queue == null) {
            throw new IllegalStateException("a fact names the unknown queue " + queueId);
        }
        return queue;
    }

    private Exchange known(String exchange) {
        return requireNonNull(exchanges.get(exchange), "a fact names an unknown exchange");
    }
}

package io.quayside.core.engine;

import io.quayside.core.consume.DetachedLease;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.session.PushConsumer;
import io.quayside.core.session.QueueConsumer;
import io.quayside.core.session.QueueConsumers;
import io.quayside.core.session.SessionComponents;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.PreparedBranch;
import io.quayside.core.state.TopologyState;
import io.quayside.core.state.VhostState;
import io.quayside.core.topology.Binding;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What must hold inside a vhost between any two turns of its writer. */
public final class VhostInvariants {
    private final Writer writer;
    private final VhostState state;
    private final SessionComponents sessions;
    private final List<SessionState> open;

    private VhostInvariants(Writer writer) {
        this.writer = writer;
        this.state = writer.parts.vhost.state();
        this.sessions = writer.parts.sessions;
        this.open = sessions.connections.stream()
                .flatMap(connection -> connection.sessions.values().stream())
                .toList();
    }

    public static void check(VhostRuntime vhost) {
        VhostInvariants invariants = new VhostInvariants(vhost.writer);
        invariants.leasesMatchEntries();
        invariants.preparedEntriesMatchBranches();
        invariants.consumersKeepToTheirLimits();
        invariants.queuesAndSessionsListTheSameConsumers();
        invariants.queuesCountWhatTheyHold();
        invariants.totalsMatchTheQueues();
        invariants.bindingsLeadSomewhere();
        invariants.accountsAddUp();
    }

    /** Cheaper than an AssertJ assertion, which matters after every turn. */
    private static void require(boolean holds, String invariant) {
        if (!holds) {
            throw new AssertionError("invariant broken: " + invariant);
        }
    }

    private void leasesMatchEntries() {
        Map<Queue, Set<Long>> leased = new HashMap<>();
        for (SessionState session : open) {
            require(!session.closed || session.leases.isEmpty(), "a closed session holds no lease");
            session.leases.forEach((receipt, lease) -> {
                Queue queue = lease.queue();
                // The messages of a deleted queue are gone, and their receipts are ignored.
                if (!queue.isRetired() && !queue.isStream()) {
                    Entry entry = queue.held(receipt.messageId());
                    require(
                            entry != null && entry.state() == Entry.State.TAKEN && entry.token() == receipt.token(),
                            "a session's lease names a taken entry");
                    require(
                            leased.computeIfAbsent(queue, first -> new HashSet<>())
                                    .add(receipt.messageId()),
                            "no message has two leases");
                }
            });
        }
        for (DetachedLease lease : writer.parts.transactions.activeBranches.receives()) {
            if (!lease.queue().isRetired() && !lease.queue().isStream()) {
                require(
                        leased.computeIfAbsent(lease.queue(), first -> new HashSet<>())
                                .add(lease.messageId()),
                        "no message has two leases");
            }
        }
        for (Queue queue : state.topology().queues()) {
            require(
                    queue.count(Entry.State.TAKEN)
                            == leased.getOrDefault(queue, Set.of()).size(),
                    "every taken entry has a session or a branch that can give it back");
        }
    }

    private void preparedEntriesMatchBranches() {
        List<PreparedBranch.Work> work = state.branches().inDoubt().stream()
                .flatMap(branch -> branch.work().stream())
                .toList();
        for (PreparedBranch.Work each : work) {
            require(
                    each.entry().state() == (each.isSend() ? Entry.State.PREPARED_SEND : Entry.State.PREPARED_RECEIVE),
                    "a branch in doubt keeps its entries");
        }
        require(
                work.size()
                        == state.topology().queues().stream()
                                .mapToInt(Queue::preparedCount)
                                .sum(),
                "every prepared entry has one branch that can end it");
    }

    private void consumersKeepToTheirLimits() {
        Map<QueueConsumer, Long> leases = open.stream()
                .flatMap(session -> session.leases.values().stream())
                .collect(Collectors.groupingBy(lease -> lease.consumer, Collectors.counting()));
        for (PushConsumer consumer : sessions.consumers.pushConsumers()) {
            require(consumer.leases == leases.getOrDefault(consumer, 0L), "a consumer counts the leases that it took");
            require(
                    consumer.options.prefetch() == 0 || consumer.leases <= consumer.options.prefetch(),
                    "no consumer exceeds its prefetch");
        }
    }

    private void queuesAndSessionsListTheSameConsumers() {
        Set<QueueConsumer> ofSessions = new HashSet<>();
        for (SessionState session : open) {
            ofSessions.addAll(session.pushConsumers.values());
            ofSessions.addAll(session.receives);
        }
        Set<QueueConsumer> ofQueues = new HashSet<>();
        for (Queue queue : state.topology().queues()) {
            QueueConsumers consumers = sessions.consumers.find(queue);
            if (consumers != null) {
                ofQueues.addAll(consumers.pushConsumers);
                ofQueues.addAll(consumers.receives);
            }
        }
        require(ofSessions.equals(ofQueues), "each consumer belongs to one open session and one queue");
    }

    private void queuesCountWhatTheyHold() {
        for (Queue queue : state.topology().queues()) {
            require(queue.readyCount() >= 0 && queue.readyBytes() >= 0, "no count is negative");
            require(
                    queue.readyCount() > 0 || queue.readyBytes() == 0,
                    "a queue with no ready message has no ready bytes");
            long rejected = 0;
            for (Entry entry : queue.heldEntries()) {
                require(entry.id() <= state.lastMessageId(), "no entry has an id that could be given out again");
                rejected += entry.state() == Entry.State.REJECTED ? 1 : 0;
            }
            require(rejected == queue.count(Entry.State.REJECTED), "a queue counts its rejected entries");
        }
    }

    private void totalsMatchTheQueues() {
        long messages = 0;
        long bodyBytes = 0;
        for (Queue queue : state.topology().queues()) {
            messages += queue.readyCount() + (queue.isStream() ? queue.log().count() : 0);
            for (Entry.State held : Entry.State.values()) {
                messages += held == Entry.State.READY ? 0 : queue.count(held);
            }
            bodyBytes += queue.readyBytes() + queue.leasedBytes();
        }
        long storedBytes = writer.parts.vhost.storage().storedBytes();
        require(
                messages == 0 ? storedBytes == 0 : storedBytes > bodyBytes,
                "the stored bytes cover the messages, and end with them");
        require(
                state.topology().listedQueueCount()
                        == state.topology().listedQueues().size(),
                "the listed queues are counted");
    }

    private void bindingsLeadSomewhere() {
        TopologyState topology = state.topology();
        for (Exchange exchange : topology.exchanges()) {
            for (Binding binding : exchange.bindings()) {
                require(topology.has(binding.destination()), "a binding's destination exists");
                require(
                        topology.bindingsTo(binding.destination()).contains(binding),
                        "a destination knows its bindings");
            }
        }
    }

    private void accountsAddUp() {
        require(
                sessions.replies.committedPosition()
                        <= writer.parts.vhost.recorder().position(),
                "nothing is committed before it is recorded");
        long staged = sessions.connections.stream()
                .mapToLong(connection -> connection.stagedBytes)
                .sum();
        require(
                writer.memory.transactions.bytes() == staged + writer.parts.transactions.activeBranches.heapBytes(),
                "the memory for transactions is what open connections have staged");
    }
}

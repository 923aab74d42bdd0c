package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Request;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueRules;
import java.util.ArrayList;
import java.util.List;

/** Puts a message into queues that have been chosen, on each one's terms. */
record Enqueuing(VhostState state, Ledger ledger, Routing routing, Depot depot, Timers timers, boolean hasDisk) {
    /** Returns the journal position that a confirmation must wait for. */
    long enqueue(Message message, List<Queue> queues, long delayMillis) {
        if (queues.isEmpty()) {
            return ledger.topologyPosition();
        }
        List<Fact.Target> targets = new ArrayList<>(queues.size());
        boolean journaled = false;
        for (Queue queue : queues) {
            targets.add(queue.isWaitingRoom() ? waiting(queue, message) : target(queue, message, delayMillis));

            journaled |= hasDisk
                    && (message.persistent() || queue.rules().storesTransient())
                    && queue.definition().survivesRestart();
        }
        long id = state.lastMessageId() + 1;
        ledger.record(new Fact.Enqueued(id, message.size(), message.body().length, journaled, targets), journaled);
        if (journaled) {
            ledger.batch().store(id, message);
        }
        long position = journaled ? ledger.awaitAll() : ledger.topologyPosition();
        depot.bodies().addNew(id, message, journaled, position, queues.size());
        return position;
    }

    private Fact.Target waiting(Queue room, Message message) {
        long longest = Timers.NEVER - 1 - timers.now();
        return new Fact.Target(room.id(), 0, timers.now() + Math.min(routing.delayMillis(message), longest), 0);
    }

    private Fact.Target target(Queue queue, Message message, long requestedDelayMillis) {
        QueueRules rules = queue.rules();
        long delayMillis = requestedDelayMillis == Request.QUEUE_DEFAULT ? rules.delayMillis() : requestedDelayMillis;
        long readyAt = timers.now() + delayMillis;
        // The queue's limit runs from when the message can be taken, or a long delay would expire it unseen.
        long expiresAt =
                Math.min(expiry(timers.now(), message.ttlMillis()), expiry(readyAt, rules.ttlMillis(message.format())));
        return new Fact.Target(queue.id(), rules.lane(message.priority()), expiresAt, delayMillis == 0 ? 0 : readyAt);
    }

    private static long expiry(long from, long ttlMillis) {
        return ttlMillis == Message.NO_TTL ? Timers.NEVER : from + ttlMillis;
    }
}

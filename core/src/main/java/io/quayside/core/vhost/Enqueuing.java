package io.quayside.core.vhost;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Journal;
import io.quayside.core.message.Format;
import io.quayside.core.message.Message;
import io.quayside.core.message.Notice;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.Event;
import io.quayside.core.request.Request;
import io.quayside.core.request.Sent;
import io.quayside.core.time.Expiry;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/** Puts a message into queues that have been chosen, on each one's terms. */
record Enqueuing(
        VhostState state,
        Ledger ledger,
        Routing routing,
        Duplicates duplicates,
        Depot depot,
        Timers timers,
        Journal journal) {
    /**
     * Passes over the queues for which it is a duplicate. Returns the journal position that a confirmation must wait for.
     */
    long enqueue(Message routed, Destinations destinations, long delayMillis) {
        Message message = routed.sentBy(destinations.senderId());
        if (destinations.notices().isEmpty()) {
            return enqueueOnce(message, destinations.queues(), delayMillis);
        }
        Map<Optional<Notice>, List<Queue>> byNotice = destinations.queues().stream()
                .collect(Collectors.groupingBy(
                        queue -> Optional.ofNullable(destinations.notices().get(queue)),
                        LinkedHashMap::new,
                        Collectors.toList()));
        long position = 0;
        for (Map.Entry<Optional<Notice>, List<Queue>> alike : byNotice.entrySet()) {
            Message copy =
                    message.notice() == null ? alike.getKey().map(message::with).orElse(message) : message;
            position = Math.max(position, enqueueOnce(copy, alike.getValue(), delayMillis));
        }
        return position;
    }

    private long enqueueOnce(Message message, List<Queue> queues, long delayMillis) {
        if (!anyIsFifo(queues)) {
            return store(message, queues, delayMillis);
        }
        List<Queue> taking = new ArrayList<>();
        Sent sent = new Sent(message.uuid(), state.lastMessageId() + 1);
        Map<Resource, UUID> keys = new HashMap<>();
        for (Queue queue : queues) {
            UUID key = duplicates.key(queue, message);
            if (duplicates.first(queue.definition().resource(), key) == null) {
                taking.add(queue);
                if (key != null) {
                    keys.put(queue.definition().resource(), key);
                }
            }
        }
        store(message, taking, delayMillis);
        keys.forEach((owner, key) -> duplicates.remember(owner, key, sent));
        return ledger.awaitAll();
    }

    private static boolean anyIsFifo(List<Queue> queues) {
        for (Queue queue : queues) {
            if (queue.rules().fifo()) {
                return true;
            }
        }
        return false;
    }

    /** The same, whether it is a duplicate or not. */
    long store(Message message, List<Queue> queues, long delayMillis) {
        if (queues.isEmpty()) {
            return ledger.topologyPosition();
        }
        List<Fact.Target> targets = new ArrayList<>(queues.size());
        boolean journaled = false;
        for (Queue queue : queues) {
            targets.add(queue.isWaitingRoom() ? waiting(queue, message) : target(queue, message, delayMillis));
            queue.tally().count(Event.PUBLISH, 1, timers.now());
            journaled |= isJournaled(message, queue);
        }
        return record(message, targets, journaled);
    }

    /**
     * Counts a failed delivery, and puts the message behind all that is ready. A message's id is its place, so it is stored
     * again.
     */
    void moveToBack(Queue queue, Entry entry, Message message) {
        ledger.settle(queue, entry);
        boolean journaled = isJournaled(message, queue);
        record(message, List.of(entry.targetAtBack()), journaled);
        long id = state.lastMessageId();
        ledger.record(new Fact.Returned(queue.id(), id, entry.failures() + 1), journaled);
        requireNonNull(queue.held(id)).takeDeclinesFrom(entry);
    }

    private boolean isJournaled(Message message, Queue queue) {
        return journal.takesOverflow()
                && (message.persistent() || queue.rules().storesTransient() || journal.isShared())
                && queue.definition().survivesRestart();
    }

    private long record(Message message, List<Fact.Target> targets, boolean journaled) {
        long id = state.lastMessageId() + 1;
        ledger.record(
                new Fact.Enqueued(
                        id,
                        Message.fingerprint(message.uuid()),
                        message.size(),
                        message.body().length,
                        journaled,
                        targets),
                journaled);
        if (journaled) {
            ledger.batch().store(id, message);
        }
        long position = journaled ? ledger.awaitAll() : ledger.topologyPosition();
        depot.bodies().addNew(id, message, journaled, position, targets.size());
        return position;
    }

    private Fact.Target waiting(Queue room, Message message) {
        long longest = Timers.NEVER - 1 - timers.now();
        return new Fact.Target(
                room.id(), 0, Timers.NEVER, timers.now() + Math.min(routing.delayMillis(message), longest), 0);
    }

    private Fact.Target target(Queue queue, Message message, long requestedDelayMillis) {
        QueueRules rules = queue.rules();
        long delayMillis = requestedDelayMillis == Request.QUEUE_DEFAULT ? rules.delayMillis() : requestedDelayMillis;
        long readyAt = timers.now() + delayMillis;
        return new Fact.Target(
                queue.id(),
                rules.lane(message),
                expiry(queue, message, readyAt),
                delayMillis == 0 ? 0 : readyAt,
                group(queue, message));
    }

    /** The queue's limit runs from when the message can be taken, or a long delay would expire it unseen. */
    private long expiry(Queue queue, Message message, long readyAt) {
        long queueMillis = queue.rules().ttlMillis(message.format());
        if (queueMillis != Message.NO_TTL
                && message.ttlMillis() == Message.NO_TTL
                && queue.definition().retains(message.format())) {
            return Expiry.retainedFrom(readyAt);
        }
        return Math.min(after(timers.now(), message.ttlMillis()), after(readyAt, queueMillis));
    }

    private static long after(long from, long ttlMillis) {
        return ttlMillis == Message.NO_TTL ? Timers.NEVER : from + ttlMillis;
    }

    /** Between RabbitMQ's clients a group is a header like any other, and changes no order. */
    private long group(Queue queue, Message message) {
        boolean fifo = queue.rules().fifo();
        if (!fifo && message.format() != Format.SQS && queue.definition().maker() != Door.SQS) {
            return 0;
        }
        String stated = routing.reader().group(message);
        String name = stated == null && fifo ? message.impliedGroup() : stated;
        // The variant bits of a UUID keep it from being 0.
        return name == null ? 0 : UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).getLeastSignificantBits();
    }
}

package io.quayside.core.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quayside.core.api.AcceptedMessage;
import io.quayside.core.api.Request;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.StreamFact;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.NotificationEnvelope;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.report.MessageEvent;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.VhostState;
import io.quayside.core.time.Expiry;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Puts a message into its chosen queues, with each queue's own priority, delay, expiry and group. */
public record Enqueuer(
        VhostState state,
        FactRecorder recorder,
        MessageRouter router,
        Deduplicator deduplicator,
        QueueStorage storage,
        Timers timers) {
    /** Skips the queues in which the message is a duplicate. Returns the position that a confirm must wait for. */
    long enqueue(Message routed, Destinations destinations, long delayMillis) {
        Message message = routed.withSenderId(destinations.senderId());
        if (!destinations.deduplicatesByHeader()) {
            return enqueueCopies(message, destinations, delayMillis);
        }
        Destinations remaining =
                deduplicator.byHeader().check(message, destinations).remaining();
        enqueueCopies(message, remaining, delayMillis);
        deduplicator.byHeader().rememberAtExchanges(message, remaining);
        return recorder.awaitAll();
    }

    private long enqueueCopies(Message message, Destinations destinations, long delayMillis) {
        if (destinations.envelopes().isEmpty()) {
            return enqueueOnce(message, destinations.queuesAndArchives(), delayMillis);
        }
        long position = 0;
        for (RoutedMessage copy : copiesByEnvelope(message, destinations)) {
            position = Math.max(
                    position, enqueueOnce(copy.message(), copy.targets().queues(), delayMillis));
        }
        return position;
    }

    private static List<RoutedMessage> copiesByEnvelope(Message message, Destinations destinations) {
        Map<Optional<NotificationEnvelope>, List<Queue>> byEnvelope = destinations.queues().stream()
                .collect(Collectors.groupingBy(
                        queue -> Optional.ofNullable(destinations.envelopes().get(queue)),
                        LinkedHashMap::new,
                        Collectors.toCollection(ArrayList::new)));
        // The archives share the first copy, whether or not that has an envelope.
        List<Queue> archives = destinations.liveArchives();
        if (!archives.isEmpty()) {
            byEnvelope
                    .computeIfAbsent(
                            byEnvelope.keySet().stream().findFirst().orElse(Optional.empty()),
                            none -> new ArrayList<>())
                    .addAll(archives);
        }
        return byEnvelope.entrySet().stream()
                .map(alike -> new RoutedMessage(
                        message.envelope() == null
                                ? alike.getKey().map(message::withEnvelope).orElse(message)
                                : message,
                        Destinations.of(alike.getValue())))
                .toList();
    }

    /**
     * Stores the message hidden, as a send of a prepared branch. Deduplication waits for the commit, because an id that a
     * rolled-back send had used up would make its repeat look like a duplicate.
     */
    void prepare(Message routed, Destinations destinations, long delayMillis, long branch) {
        Destinations remaining =
                deduplicator.byHeader().check(routed, destinations).remaining();
        for (RoutedMessage copy : copiesByEnvelope(routed.withSenderId(destinations.senderId()), remaining)) {
            Message message = copy.message();
            List<Queue> queues = copy.targets().queues();
            boolean journaled = queues.stream().anyMatch(queue -> recorder.isJournaled(message, queue));
            store(
                    message,
                    queues,
                    queue -> queue.isStream()
                            ? hiddenInStream(queue, delayMillis)
                            : target(queue, message, delayMillis));
            for (Queue queue : queues) {
                UUID key = deduplicator.key(queue, message);
                recorder.record(
                        new Fact.SendPrepared(
                                queue.id(),
                                state.lastMessageId(),
                                branch,
                                key == null ? null : new Fact.PendingDeduplication(key, message.uuid())),
                        journaled && queue.survivesRestart());
            }
        }
    }

    private long enqueueOnce(Message message, List<Queue> queues, long delayMillis) {
        if (!anyIsFifo(queues)) {
            return store(message, queues, delayMillis);
        }
        List<Queue> taking = new ArrayList<>();
        AcceptedMessage accepted = new AcceptedMessage(message.uuid(), state.lastMessageId() + 1);
        Map<Resource, UUID> keys = new HashMap<>();
        for (Queue queue : queues) {
            UUID key = deduplicator.key(queue, message);
            if (deduplicator.findOriginal(queue.definition().resource(), key) == null) {
                taking.add(queue);
                if (key != null) {
                    keys.put(queue.definition().resource(), key);
                }
            }
        }
        store(message, taking, delayMillis);
        keys.forEach((owner, key) -> deduplicator.remember(owner, key, accepted));
        return recorder.awaitAll();
    }

    private static boolean anyIsFifo(List<Queue> queues) {
        for (Queue queue : queues) {
            if (queue.rules().fifo()) {
                return true;
            }
        }
        return false;
    }

    /** Like {@link #enqueue}, but without deduplication. */
    public long store(Message message, List<Queue> queues, long delayMillis) {
        return store(message, queues, queue -> target(queue, message, delayMillis));
    }

    /** Appends a message even if the stream has an outbox, at this offset and time unless the stream is past them. */
    public long storeInStream(Message message, Queue stream, long offset, long appendedAt) {
        if (offset > stream.log().nextOffset()) {
            recorder.record(new StreamFact.Continued(stream.id(), offset), true);
        }
        long at = Math.max(0, Math.min(appendedAt, timers.now()));
        return store(message, List.of(stream), same -> new Fact.Target(stream.id(), 0, at, 0, 0));
    }

    private long store(Message message, List<Queue> queues, Function<Queue, Fact.Target> targetIn) {
        if (queues.isEmpty()) {
            return recorder.topologyPosition();
        }
        List<Fact.Target> targets = new ArrayList<>(queues.size());
        boolean journaled = false;
        for (Queue queue : queues) {
            targets.add(targetIn.apply(queue));
            queue.counter().count(MessageEvent.PUBLISH, 1, timers.now());
            journaled |= recorder.isJournaled(message, queue);
        }
        long position = record(message, targets, journaled);
        long id = state.lastMessageId();
        int references = 0;
        boolean isWantedSoon = false;
        for (int i = 0; i < queues.size(); i++) {
            Queue queue = queues.get(i);
            boolean isAppended = queue.isStream()
                    && targets.get(i).queueId() == queue.id()
                    && targets.get(i).visibleAt() == 0;
            if (isAppended) {
                queue.log().announce(id, message, position);
            }
            isWantedSoon |= !isAppended && queue.needsBodySoon(targets.get(i).expiry());
            // A stream never releases a body, which would stay in the cache at the cost of the queues' messages.
            references += isAppended && !storage.keepsStreamsInMemory() ? 0 : 1;
            deduplicator.byHeader().rememberIn(queue, message, id);
        }
        if (references > 0 && (!journaled || isWantedSoon || storage.bodies().hasSpareRoom())) {
            storage.bodies().addNew(id, message, journaled, position, references);
        }
        return position;
    }

    /**
     * Counts a failed delivery, and puts the message behind all ready messages. A message's id is its place in the
     * queue, so the message is stored again under a new id.
     */
    public void moveToBack(Queue queue, Entry entry, Message message) {
        recorder.settle(queue, entry);
        boolean journaled = recorder.isJournaled(message, queue);
        long position = record(message, List.of(entry.targetAtBack()), journaled);
        long id = state.lastMessageId();
        storage.bodies().addNew(id, message, journaled, position, 1);
        recorder.record(new Fact.Requeued(queue.id(), id, entry.failures() + 1), journaled);
        deduplicator.byHeader().rememberIn(queue, message, id);
        Entry moved = requireNonNull(queue.held(id));
        moved.copyDeclinesFrom(entry);
        if (!entry.returns().isEmpty()) {
            recorder.setReturns(queue, moved, entry.returns());
        }
    }

    private long record(Message message, List<Fact.Target> targets, boolean journaled) {
        long id = state.lastMessageId() + 1;
        recorder.record(
                new Fact.Enqueued(
                        id,
                        Message.fingerprint(message.uuid()),
                        message.size(),
                        message.body().length,
                        journaled,
                        targets),
                journaled);
        if (journaled) {
            recorder.batch().store(id, message);
        }
        return journaled ? recorder.awaitAll() : recorder.topologyPosition();
    }

    /** The message waits as an entry, and gets its offset once it is ready. */
    private Fact.Target hiddenInStream(Queue stream, long delayMillis) {
        return new Fact.Target(stream.id(), 0, Timers.NEVER, timers.now() + Math.max(0, delayMillis), 0);
    }

    private Fact.Target readyInStream(Queue stream) {
        Queue outbox = state.topology().outboxOf(stream);
        return outbox == null
                ? new Fact.Target(stream.id(), 0, timers.now(), 0, 0)
                : new Fact.Target(outbox.id(), 0, Timers.NEVER, 0, 0);
    }

    private Fact.Target waiting(Queue delayQueue, Message message) {
        long longest = Timers.NEVER - 1 - timers.now();
        return new Fact.Target(
                delayQueue.id(), 0, Timers.NEVER, timers.now() + Math.min(router.delayMillis(message), longest), 0);
    }

    private Fact.Target target(Queue queue, Message message, long requestedDelayMillis) {
        if (queue.isStream()) {
            return requestedDelayMillis > 0 ? hiddenInStream(queue, requestedDelayMillis) : readyInStream(queue);
        } else if (queue.isDelayQueue()) {
            return waiting(queue, message);
        }
        QueueRules rules = queue.rules();
        long delayMillis = requestedDelayMillis == Request.QUEUE_DEFAULT ? rules.delayMillis() : requestedDelayMillis;
        long readyAt = timers.now() + delayMillis;
        return new Fact.Target(
                queue.id(),
                rules.lane(message, router.reader()),
                expiry(queue, message, readyAt),
                delayMillis == 0 ? 0 : readyAt,
                group(queue, message));
    }

    /**
     * The queue's TTL runs from the end of the delay. A long delay would otherwise expire the message before anyone saw
     * it.
     */
    private long expiry(Queue queue, Message message, long readyAt) {
        long queueMillis = queue.rules().ttlMillis(message.format());
        if (queueMillis != Message.NO_TTL
                && message.ttlMillis() == Message.NO_TTL
                && queue.definition().usesRetention(message.format())) {
            return Expiry.retainedFrom(readyAt);
        }
        return Math.min(after(timers.now(), message.ttlMillis()), after(readyAt, queueMillis));
    }

    private static long after(long from, long ttlMillis) {
        return ttlMillis == Message.NO_TTL ? Timers.NEVER : from + ttlMillis;
    }

    /** Returns 0 for no group. Unless the format or the queue asks for fair groups, a group changes no order. */
    private long group(Queue queue, Message message) {
        boolean fifo = queue.rules().fifo();
        if (!fifo
                && !message.format().has(MessageFormat.Option.FAIR_GROUPS)
                && !queue.definition().has(QueuePreset.Option.FAIR_GROUPS)) {
            return 0;
        }
        String stated = router.reader().group(message);
        String name = stated == null && fifo ? message.impliedGroup() : stated;
        // The UUID's variant bits keep the digest from being 0.
        return name == null ? 0 : UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).getLeastSignificantBits();
    }
}

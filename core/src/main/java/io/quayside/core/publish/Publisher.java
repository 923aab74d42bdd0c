package io.quayside.core.publish;

import io.quayside.core.api.AcceptedMessage;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.PublishOptions.Target;
import io.quayside.core.api.PublishOutcome;
import io.quayside.core.api.PublishResult;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.api.SendId;
import io.quayside.core.dispatch.TrafficMonitor;
import io.quayside.core.fact.Fact;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.Call;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.NotInMemoryException;
import io.quayside.core.state.VhostState;
import io.quayside.core.topology.OverflowMode;
import io.quayside.core.topology.Resource;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides on a publish: routes the message, drops it if it is a duplicate, checks for room, and enqueues it. */
public record Publisher(
        VhostState state,
        FactRecorder recorder,
        ResourceLookup lookup,
        MessageRouter router,
        QueueAdmission admission,
        Deduplicator deduplicator,
        Enqueuer enqueuer,
        DeadLetterForwarder forwarder,
        PeerCollector peerCollector,
        TrafficMonitor monitor) {
    public void publish(Call<PublishResult> call, Request.Publish request) {
        SendId id = request.options().sendId();
        PublishOutcome earlier = id == null ? null : state.producers().earlierOutcome(id);
        if (earlier != null) {
            call.answerAfterAll(new PublishResult(earlier, request.message().uuid(), 0));
            return;
        }
        long positionBefore = recorder.position();
        PublishOutcome outcome = publishOnce(call, request);
        if (outcome == PublishOutcome.ACCEPTED || outcome == PublishOutcome.UNROUTABLE) {
            monitor.accepted(call);
        }
        if (id != null) {
            recorder.recordSend(id, outcome, recorder.position() > positionBefore);
        }
    }

    private PublishOutcome publishOnce(Call<PublishResult> call, Request.Publish request) {
        if (request.options().target() instanceof Target.StreamCopy copy) {
            return appendCopy(call, request, copy);
        }
        Destinations destinations = route(request, call.session());
        AcceptedMessage original = findOriginal(request, destinations);
        if (original != null) {
            call.answerAfterAll(new PublishResult(PublishOutcome.ACCEPTED, original.messageId(), original.sequence()));
            return PublishOutcome.ACCEPTED;
        }
        deduplicator.requireInMemory(request.message(), destinations);
        HeaderDeduplicator.Verdict verdict = deduplicator.byHeader().check(request.message(), destinations);
        Destinations remaining = verdict.remaining();
        QueueAdmission.Partition room = admission.partitionByRoom(remaining.queues(), request.message());
        admission.requireRoomInVhost(
                call.principal(),
                (long) request.message().size()
                        * (room.accepting().size() + remaining.archives().size()));
        if (!room.full().isEmpty()) {
            return overflow(call, request, remaining, room);
        }
        return verdict.duplicate() == null
                ? enqueue(call, request, remaining)
                : enqueueDuplicate(call, request, remaining, verdict.duplicate());
    }

    private PublishOutcome appendCopy(Call<PublishResult> call, Request.Publish request, Target.StreamCopy copy) {
        Queue stream = lookup.stream(copy.name(), call.session());
        Message message = request.message();
        admission.requireRoomInVhost(call.principal(), message.size());
        monitor.published(call.session(), request, List.of(stream));
        long position = enqueuer.storeInStream(message, stream, copy.offset(), copy.appendedAt());
        call.answer(new PublishResult(PublishOutcome.ACCEPTED, message.uuid(), state.lastMessageId()), position);
        return PublishOutcome.ACCEPTED;
    }

    private PublishOutcome enqueueDuplicate(
            Call<PublishResult> call,
            Request.Publish request,
            Destinations others,
            HeaderDeduplicator.Duplicate duplicate) {
        // The message did reach a queue, and so must not count as unroutable.
        monitor.published(
                call.session(),
                request,
                Stream.concat(others.ownQueues().stream(), Stream.of(duplicate.queue()))
                        .toList());
        enqueuer.enqueue(request.message(), others, request.options().delayMillis());
        // An exchange's answer has the id under which its other queues have the message.
        AcceptedMessage answered = request.options().target() instanceof Target.SingleQueue
                ? duplicate.original()
                : new AcceptedMessage(request.message().uuid(), state.lastMessageId());
        call.answerAfterAll(new PublishResult(
                PublishOutcome.DUPLICATE,
                answered.messageId(),
                answered.sequence(),
                duplicate.queue().name()));
        return PublishOutcome.DUPLICATE;
    }

    public Destinations route(Request.Publish request, SessionState sender) {
        Destinations destinations = followTarget(request, sender);
        for (Queue queue : destinations.queues()) {
            lookup.refuseIfPosition(queue);
        }
        return destinations;
    }

    private Destinations followTarget(Request.Publish request, SessionState sender) {
        Message message = request.message();
        Target target = request.options().target();
        if (target instanceof Target.SingleQueue queue) {
            return Destinations.of(List.of(lookup.queueOrReplies(queue.name(), sender)));
        } else if (target instanceof Target.ListedQueues listed) {
            return Destinations.of(listed.names().stream()
                    .flatMap(name -> Stream.ofNullable(state.topology().queue(name)))
                    .toList());
        } else if (target instanceof Target.Relayed relayed) {
            Destinations reached = router.destinationsOf(message, "");
            Set<String> only = relayed.onlyQueues();
            return only == null
                    ? reached
                    : reached.withQueues(reached.queues().stream()
                            .filter(queue -> only.contains(queue.name()))
                            .toList());
        }
        String exchange = message.route().exchange();
        if (!exchange.isEmpty() && lookup.exchange(exchange).definition().internal()) {
            throw new Refusal(
                    Refusal.Reason.FORBIDDEN,
                    "cannot publish to internal " + lookup.describe(Resource.exchange(exchange)));
        }
        return routeAsPublished(message, sender);
    }

    /** Unlike {@link #route}, does not refuse because of the message's exchange. */
    public Destinations routeAsPublished(Message message, SessionState sender) {
        return peerCollector.addTo(router.destinationsOf(message, sender.connection.clientId()), message);
    }

    /**
     * The earlier message that this one duplicates at its exchange, or in its single queue. Otherwise null, and the
     * enqueuer leaves out each FIFO queue in which the message is a duplicate.
     */
    private @Nullable AcceptedMessage findOriginal(Request.Publish request, Destinations destinations) {
        UUID key = exchangeKey(request);
        if (key != null) {
            return deduplicator.findOriginal(exchangeOf(request.message()), key);
        } else if (request.options().target() instanceof Target.SingleQueue) {
            Queue queue = destinations.queues().get(0);
            return deduplicator.findOriginal(queue.definition().resource(), deduplicator.key(queue, request.message()));
        }
        return null;
    }

    /** Enqueues the message and answers the call. The caller has checked that the queues have room. */
    public PublishOutcome enqueue(Call<PublishResult> call, Request.Publish request, Destinations destinations) {
        Message message = request.message();
        long sequence = state.lastMessageId() + 1;
        UUID key = exchangeKey(request);
        monitor.published(call.session(), request, destinations.ownQueues());
        long position = enqueuer.enqueue(
                message,
                key == null ? destinations : destinations.withSequence(sequence),
                request.options().delayMillis());
        // The record uses up its sequence number as an id. It comes second, so that the archive has the message under
        // that id.
        if (key != null) {
            deduplicator.remember(exchangeOf(message), key, new AcceptedMessage(message.uuid(), sequence));
        }
        if (request.options().target() instanceof Target.SingleQueue single
                && single.earlierFailures() > 0
                && state.lastMessageId() == sequence) {
            countEarlierFailures(message, destinations, single.earlierFailures());
        }
        PublishOutcome outcome = destinations.isRouted(message) ? PublishOutcome.ACCEPTED : PublishOutcome.UNROUTABLE;
        call.answer(new PublishResult(outcome, message.uuid(), sequence), key == null ? position : recorder.awaitAll());
        return outcome;
    }

    private void countEarlierFailures(Message message, Destinations destinations, int failures) {
        Queue queue = destinations.queues().get(0);
        if (!queue.isStream()) {
            recorder.record(
                    new Fact.Requeued(queue.id(), state.lastMessageId(), failures),
                    recorder.isJournaled(message, queue));
        }
    }

    /** Like {@link #enqueue}, but the message stays hidden until its branch commits. */
    public void prepare(SessionState sender, Request.Publish request, Destinations destinations, long branch) {
        monitor.countPublished(sender, request, destinations.ownQueues());
        enqueuer.prepare(request.message(), destinations, request.options().delayMillis(), branch);
    }

    private PublishOutcome overflow(
            Call<PublishResult> call,
            Request.Publish request,
            Destinations destinations,
            QueueAdmission.Partition room) {
        Message message = request.message();
        return switch (request.options().whenFull()) {
            case SKIP_FULL_QUEUES -> {
                enqueuer.enqueue(
                        message,
                        destinations.withQueues(room.accepting()),
                        request.options().delayMillis());
                monitor.published(call.session(), request, destinations.ownQueues());
                deadLetterOverflow(room.full(), message);
                call.answerAfterAll(new PublishResult(
                        PublishOutcome.QUEUE_FULL,
                        message.uuid(),
                        0,
                        room.full().get(0).name()));
                yield PublishOutcome.QUEUE_FULL;
            }
            case REFUSE_AND_DEAD_LETTER -> {
                deadLetterOverflow(room.full(), message);
                throw queueIsFull(room.full().get(0));
            }
            case REFUSE -> throw queueIsFull(room.full().get(0));
        };
    }

    private void deadLetterOverflow(List<Queue> full, Message message) {
        for (Queue queue : full) {
            if (queue.rules().overflow() == OverflowMode.REJECT_PUBLISH_DLX) {
                forwarder.forward(queue, message, Death.Reason.MAXLEN, 0);
            }
        }
    }

    private Refusal queueIsFull(Queue queue) {
        return new Refusal(Refusal.Reason.EXHAUSTED, lookup.describe(queue) + " is full");
    }

    /** Null unless the publish asks its exchange to deduplicate. */
    private @Nullable UUID exchangeKey(Request.Publish request) {
        PublishOptions.Deduplication by = request.options().deduplication();
        return by == null ? null : deduplicator.key(request.message(), by.id(), by.byGroup());
    }

    private static Resource exchangeOf(Message message) {
        return Resource.exchange(message.route().exchange());
    }

    public void forgetProducer(UUID producer) {
        state.producers().forget(producer);
    }

    /** Publishes the copies that the firehose has collected. */
    public void publishTraces() {
        for (Message copy : monitor.firehose.takeCopies()) {
            publishIfPossible(copy);
        }
    }

    /** For the server's own reports, which must not hold up the work that they report. */
    void publishIfPossible(Message report) {
        try {
            Destinations routed = router.destinationsOf(report, "");
            deduplicator.requireInMemory(report, routed);
            enqueuer.enqueue(
                    report,
                    routed.withQueues(
                            admission.partitionByRoom(routed.queues(), report).accepting()),
                    0);
        } catch (Refusal | NotInMemoryException cannotBeEnqueuedNow) {
            // The report is dropped.
        }
    }
}

package io.quayside.core.vhost;

import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Placement;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import io.quayside.core.request.SendId;
import io.quayside.core.request.Sent;
import io.quayside.core.topology.OverflowMode;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Decides which queues take what a producer sends. */
record Publishing(
        VhostState state,
        Ledger ledger,
        Lookup lookup,
        Routing routing,
        Admission admission,
        Duplicates duplicates,
        Enqueuing enqueuing,
        Forwarding forwarding,
        Monitor monitor) {
    void publish(Call<Placement> call, Request.Publish request) {
        SendId id = request.id();
        Placement earlier = id == null ? null : state.producers().earlierPlacement(id);
        if (earlier != null) {
            call.answerAfterAll(earlier, ledger);
            return;
        }
        long positionBefore = ledger.position();
        Placement placement = placeWhereThereIsRoom(call, request);
        if (id != null) {
            ledger.placed(id, placement, ledger.position() > positionBefore);
        }
    }

    private Placement placeWhereThereIsRoom(Call<Placement> call, Request.Publish request) {
        Message message = request.message();
        Destinations destinations = route(message, call.holder());
        duplicates.requireInMemory(message, destinations.queues());
        Admission.Verdict verdict = admission.judge(destinations.queues(), message);
        if (verdict.full().isEmpty()) {
            return place(call, request, destinations);
        }
        enqueuing.enqueue(message, destinations.only(verdict.taking()), request.delayMillis());
        monitor.published(call.holder(), message, destinations.queues());
        verdict.full().forEach(queue -> turnAway(queue, message));
        call.answer(Placement.REFUSED, ledger.awaitAll());
        return Placement.REFUSED;
    }

    /** Whatever the queues' limits say. */
    Placement place(Call<Placement> call, Request.Publish request, Destinations destinations) {
        monitor.published(call.holder(), request.message(), destinations.queues());
        Placement placement = destinations.queues().isEmpty() ? Placement.UNROUTABLE : Placement.TAKEN;
        call.answer(placement, enqueuing.enqueue(request.message(), destinations, request.delayMillis()));
        return placement;
    }

    void send(Call<Sent> call, Request.Send request) {
        Message message = request.message();
        Queue queue = lookup.queueOrReplies(message.route().key(), call.holder());
        long limit = queue.definition().number(QueueSetting.MAX_SEND_BYTES);
        if (request.countedBytes() > limit) {
            throw new Refusal(Refusal.Reason.TOO_LARGE, "Message must be shorter than " + limit + " bytes.");
        }
        if (answerIfDuplicate(call, queue.definition().resource(), duplicates.key(queue, message))) {
            return;
        }
        if (admission.refuses(queue, 1, message.body().length)) {
            turnAway(queue, message);
            throw full(queue);
        }
        monitor.published(call.holder(), message, List.of(queue));
        long position = enqueuing.enqueue(message, Destinations.bare(List.of(queue)), request.delayMillis());
        call.answer(new Sent(message.uuid(), state.lastMessageId()), position);
    }

    void broadcast(Call<Sent> call, Request.Broadcast request) {
        Message message = request.message();
        Resource topic = Resource.exchange(message.route().exchange());
        Destinations destinations = route(message, call.holder());
        String id = request.deduplicationId();
        UUID key = id == null ? null : duplicates.key(message, id, request.deduplicatesByGroup());
        if (answerIfDuplicate(call, topic, key)) {
            return;
        }
        duplicates.requireInMemory(message, destinations.queues());
        refuseIfFull(message, destinations);
        Sent sent = new Sent(message.uuid(), state.lastMessageId() + 1);
        if (key != null) {
            duplicates.remember(topic, key, sent);
        }
        enqueuing.enqueue(
                message, key == null ? destinations : destinations.numbered(sent.sequence()), Request.QUEUE_DEFAULT);
        monitor.published(call.holder(), message, destinations.queues());
        call.answerAfterAll(sent, ledger);
    }

    void put(Call<Placement> call, Request.Put request) {
        placeUnlessFull(
                call, request.message(), Destinations.bare(List.of(lookup.queue(request.queue(), call.holder()))));
    }

    void relay(Call<Placement> call, Request.Relay request) {
        Destinations reached = routing.destinationsOf(request.message(), "");
        placeUnlessFull(
                call,
                request.message(),
                reached.only(reached.queues().stream()
                        .filter(queue -> request.only().test(queue.name()))
                        .toList()));
    }

    private void placeUnlessFull(Call<Placement> call, Message message, Destinations destinations) {
        duplicates.requireInMemory(message, destinations.queues());
        refuseIfFull(message, destinations);
        place(call, new Request.Publish(message, Request.QUEUE_DEFAULT), destinations);
    }

    private void refuseIfFull(Message message, Destinations destinations) {
        List<Queue> full = admission.judge(destinations.queues(), message).full();
        if (!full.isEmpty()) {
            throw full(full.get(0));
        }
    }

    void forgetProducer(UUID producer) {
        state.producers().forget(producer);
    }

    void sendTraces() {
        for (Message copy : monitor.firehose.takeCopies()) {
            try {
                Destinations routed = routing.destinationsOf(copy, "");
                duplicates.requireInMemory(copy, routed.queues());
                enqueuing.enqueue(
                        copy, routed.only(admission.judge(routed.queues(), copy).taking()), 0);
            } catch (Refusal | NotInMemory cannotBePlacedNow) {
                // Nobody was promised this copy.
            }
        }
    }

    Destinations route(Message message, Holder sender) {
        String exchange = message.route().exchange();
        if (!exchange.isEmpty() && lookup.exchange(exchange).definition().internal()) {
            throw new Refusal(
                    Refusal.Reason.FORBIDDEN,
                    "cannot publish to internal " + lookup.describe(Resource.exchange(exchange)));
        }
        return routing.destinationsOf(message, sender.mailbox.clientId());
    }

    private boolean answerIfDuplicate(Call<Sent> call, Resource owner, @Nullable UUID key) {
        Sent first = duplicates.first(owner, key);
        if (first != null) {
            call.answerAfterAll(first, ledger);
        }
        return first != null;
    }

    private Refusal full(Queue queue) {
        return new Refusal(Refusal.Reason.EXHAUSTED, lookup.describe(queue) + " is full");
    }

    private void turnAway(Queue queue, Message message) {
        if (queue.rules().overflow() == OverflowMode.REJECT_PUBLISH_DLX) {
            forwarding.forward(queue, message, Death.Reason.MAXLEN, 0);
        }
    }
}

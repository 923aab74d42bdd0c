package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.fact.Fact;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Refusal.Reason;
import io.quayside.core.request.Request;
import io.quayside.core.routing.Exchange;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Decides which queues take a message, and on what terms. */
record Publishing(VhostState state, Ledger ledger, Lookup lookup, Depot depot, Timers timers, boolean hasDisk) {
    void publish(Call<Boolean> call, Request.Publish request) {
        String exchange = request.message().route().exchange();
        if (!exchange.isEmpty() && lookup.exchange(exchange).definition().internal()) {
            throw new Refusal(Reason.FORBIDDEN, "cannot publish to internal " + lookup.describe("exchange", exchange));
        }
        List<Queue> queues = route(request.message());
        call.answer(!queues.isEmpty(), enqueue(request.message(), queues, request.delayMillis()));
    }

    void send(Call<Request.Done> call, Request.Send request) {
        Queue queue = lookup.queue(request.message().route().key(), call.holder());
        long limit = queue.definition().number(QueueSetting.MAX_SEND_BYTES);
        if (request.countedBytes() > limit) {
            throw new Refusal(Reason.TOO_LARGE, "Message must be shorter than " + limit + " bytes.");
        }
        call.answer(Request.Done.DONE, enqueue(request.message(), List.of(queue), request.delayMillis()));
    }

    /** No queue takes a message whose exchange does not exist. */
    List<Queue> route(Message message) {
        Route route = message.route();
        if (route.exchange().isEmpty()) {
            Queue queue = state.queue(route.key());
            return queue == null ? List.of() : List.of(queue);
        }
        Exchange exchange = state.exchange(route.exchange());
        List<Queue> queues = new ArrayList<>();
        for (String name : exchange == null ? Set.<String>of() : exchange.route(message)) {
            queues.add(requireNonNull(state.queue(name)));
        }
        return queues;
    }

    /** Returns the journal position that a confirmation must wait for. */
    long enqueue(Message message, List<Queue> queues, long delayMillis) {
        if (queues.isEmpty()) {
            return ledger.topologyPosition();
        }
        List<Fact.Target> targets = new ArrayList<>(queues.size());
        boolean journaled = false;
        for (Queue queue : queues) {
            targets.add(target(queue, message, delayMillis));
            journaled |= hasDisk && message.persistent() && queue.definition().survivesRestart();
        }
        long id = state.lastMessageId() + 1;
        ledger.record(new Fact.Enqueued(id, message.size(), journaled, targets), journaled);
        if (journaled) {
            ledger.batch().store(id, message);
        }
        long position = journaled ? ledger.awaitAll() : ledger.topologyPosition();
        depot.bodies().addNew(id, message, journaled, position, queues.size());
        return position;
    }

    private Fact.Target target(Queue queue, Message message, long requestedDelayMillis) {
        QueueDefinition definition = queue.definition();

        long delayMillis = requestedDelayMillis == Request.QUEUE_DEFAULT
                ? definition.number(QueueSetting.DELAY)
                : requestedDelayMillis;

        long readyAt = timers.now() + delayMillis;
        // The queue's limit runs from when the message can be taken, or a long delay would expire it unseen.
        long expiresAt = Math.min(
                expiry(timers.now(), message.ttlMillis()), expiry(readyAt, definition.ttlMillis(message.format())));
        return new Fact.Target(
                queue.id(),
                (int) Math.min(message.priority(), definition.number(QueueSetting.MAX_PRIORITY)),
                expiresAt,
                delayMillis == 0 ? 0 : readyAt);
    }

    private static long expiry(long from, long ttlMillis) {
        return ttlMillis == Message.NO_TTL ? Timers.NEVER : from + ttlMillis;
    }
}

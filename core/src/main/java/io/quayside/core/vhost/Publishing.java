package io.quayside.core.vhost;

import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Placement;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Refusal.Reason;
import io.quayside.core.request.Request;
import io.quayside.core.topology.OverflowMode;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import java.util.List;

/** Decides which queues take what a producer sends. */
record Publishing(
        Ledger ledger,
        Lookup lookup,
        Routing routing,
        Admission admission,
        Enqueuing enqueuing,
        Forwarding forwarding) {
    void publish(Call<Placement> call, Request.Publish request) {
        Message message = request.message();
        Admission.Verdict verdict = admission.judge(route(message), message);
        if (verdict.full().isEmpty()) {
            place(call, request, verdict.taking());
            return;
        }
        enqueuing.enqueue(message, verdict.taking(), request.delayMillis());
        verdict.full().forEach(queue -> turnAway(queue, message));
        call.answer(Placement.REFUSED, ledger.awaitAll());
    }

    /** Whatever the queues' limits say. */
    void place(Call<Placement> call, Request.Publish request, List<Queue> queues) {
        call.answer(
                queues.isEmpty() ? Placement.UNROUTABLE : Placement.TAKEN,
                enqueuing.enqueue(request.message(), queues, request.delayMillis()));
    }

    void send(Call<Request.Done> call, Request.Send request) {
        Message message = request.message();
        Queue queue = lookup.queueOrReplies(message.route().key(), call.holder());
        long limit = queue.definition().number(QueueSetting.MAX_SEND_BYTES);
        if (request.countedBytes() > limit) {
            throw new Refusal(Reason.TOO_LARGE, "Message must be shorter than " + limit + " bytes.");
        }
        if (admission.refuses(queue, 1, message.body().length)) {
            turnAway(queue, message);
            throw new Refusal(Reason.EXHAUSTED, lookup.describe(queue) + " is full");
        }
        call.answer(Request.Done.DONE, enqueuing.enqueue(message, List.of(queue), request.delayMillis()));
    }

    List<Queue> route(Message message) {
        String exchange = message.route().exchange();
        if (!exchange.isEmpty() && lookup.exchange(exchange).definition().internal()) {
            throw new Refusal(
                    Reason.FORBIDDEN, "cannot publish to internal " + lookup.describe(Resource.exchange(exchange)));
        }
        return routing.queuesFor(message);
    }

    private void turnAway(Queue queue, Message message) {
        if (queue.rules().overflow() == OverflowMode.REJECT_PUBLISH_DLX) {
            forwarding.forward(queue, message, Death.Reason.MAXLEN);
        }
    }
}

package io.quayside.core.vhost;

import io.quayside.core.access.Access;
import io.quayside.core.access.Principal;
import io.quayside.core.fact.Fact;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.ConsumerTerms;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Refusal.Reason;
import io.quayside.core.request.Request;
import io.quayside.core.request.Request.Done;
import io.quayside.core.request.Request.Fetched;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.vhost.Taker.Terms;
import java.util.List;
import java.util.Map;

/** Decides on requests to join or leave a queue's line. */
record Consuming(
        VhostState state,
        Ledger ledger,
        Lookup lookup,
        Lines lines,
        Queues queues,
        IdleQueues idleQueues,
        Attempts attempts,
        Timers timers) {
    void consume(Call<QueueDefinition> call, Request.Consume request) {
        Holder holder = call.holder();
        Line line = lines.of(lookup.readableQueue(request.queue(), holder));
        Subscription subscription = new Subscription(holder, line, request);
        boolean shared = !line.subscriptions.isEmpty() || line.queue.rules().singleActiveConsumer();
        if (line.isInExclusiveUse() || (subscription.exclusive && shared)) {
            throw new Refusal(Reason.IN_USE, lookup.describe(line.queue) + " in exclusive use");
        }

        if (holder.subscriptions.putIfAbsent(request.tag(), subscription) != null) {
            throw new Refusal(Reason.CONFLICT, "attempt to reuse consumer tag '" + request.tag() + "'");
        }
        subscription.lastMessageBefore = state.lastMessageId();
        line.subscriptions.add(subscription);
        if (request.terms().selector() != null) {
            line.cursors().enter(subscription);
        }
        expose(line);
        call.answer(line.queue.definition(), ledger.topologyPosition());
        lines.join(subscription);
        lines.regroup(line);
    }

    void consumeReplies(Call<QueueDefinition> call, Request.ConsumeReplies request) {
        queues.create(new QueueDefinition(request.queue(), Door.AMQP, false, true, true, Map.of()), call.holder());
        consume(
                call,
                new Request.Consume(
                        request.queue(), request.tag(), ConsumerTerms.plain(true, 0), request.subscriber()));
    }

    void cancel(Holder holder, String tag) {
        Subscription subscription = holder.subscriptions.get(tag);
        if (subscription != null) {
            withdraw(subscription);
            Line line = subscription.line;
            if (line.subscriptions.isEmpty() && line.queue.definition().autoDelete()) {
                queues.delete(line.queue);
            } else {
                idleQueues.used(line.queue);
            }
        }
    }

    /** A consumer makes no further request that could be refused, so it would otherwise outlast its permission. */
    void cancelUnpermitted() {
        for (Subscription subscription : lines.subscriptions()) {
            Holder holder = subscription.holder;
            Queue queue = subscription.line.queue;
            Principal user = holder.mailbox.principal;
            boolean isPermitted = user.isServer()
                    || (queue.definition().takesReplies()
                            ? user.objection().isEmpty()
                            : user.may(Access.READ, queue.name()));
            if (!isPermitted) {
                Refusal refusal = Guard.refusal(Access.READ, lookup.describe(queue), user);
                cancel(holder, subscription.tag);
                holder.outbox.add(0, 0, () -> subscription.subscriber.refused(refusal));
            }
        }
    }

    /** An auto-delete queue stays, since its consumers have not chosen to leave. */
    void turnAwayAll(Queue queue, Refusal why) {
        Line line = lines.of(queue);
        for (Subscription subscription : List.copyOf(line.subscriptions)) {
            withdraw(subscription);
            subscription.holder.outbox.add(0, 0, () -> subscription.subscriber.refused(why));
        }
        for (Pull pull : List.copyOf(line.pulls)) {
            pull.withdraw();
            pull.call.refuse(why, 0);
        }
    }

    void withdraw(Subscription subscription) {
        subscription.finishDrain();
        subscription.holder.subscriptions.remove(subscription.tag);
        subscription.line.subscriptions.remove(subscription);
        subscription.line.leave(subscription);
        subscription.line.releaseGroupsIfGone(subscription);
        lines.regroup(subscription.line);
    }

    void credit(Call<Done> call, Request.Credit request) {
        Subscription subscription = call.holder().subscriptions.get(request.tag());
        if (subscription == null) {
            call.answer(Done.DONE, 0);
            return;
        }
        subscription.finishDrain();
        subscription.credit = request.total();
        if (request.drain()) {
            subscription.drain = call;
            subscription.line.impatient.add(subscription);
        } else {
            call.answer(Done.DONE, 0);
        }
        lines.join(subscription);
    }

    void sharePrefetch(Holder holder, int prefetch) {
        holder.sharedPrefetch = prefetch;
        holder.subscriptions.values().forEach(lines::join);
    }

    void get(Call<Fetched> call, Request.Get request) {
        Line line = lines.of(lookup.readableQueue(request.queue(), call.holder()));
        expose(line);
        start(new Pull(call, line, request.autoSettle() ? Terms.SETTLED : Terms.UNTIL_SESSION_ENDS, 1, 0, 0, ""), 0);
    }

    void receive(Call<Fetched> call, Request.Receive request) {
        Queue queue = lookup.readableQueue(request.queue(), call.holder());
        long leaseMillis = orSetting(request.leaseMillis(), queue, QueueSetting.VISIBILITY_TIMEOUT);
        String attemptId = queue.rules().fifo() ? request.attemptId() : "";
        if (!attemptId.isEmpty() && attempts.repeat(call, queue, attemptId, leaseMillis)) {
            return;
        }
        start(
                new Pull(
                        call,
                        lines.of(queue),
                        Terms.UNTIL_DEADLINE,
                        request.maxMessages(),
                        request.maxBytes(),
                        leaseMillis,
                        attemptId),
                orSetting(request.waitMillis(), queue, QueueSetting.RECEIVE_WAIT));
    }

    private static long orSetting(long millis, Queue queue, QueueSetting setting) {
        return millis == Request.QUEUE_DEFAULT ? queue.definition().number(setting) : millis;
    }

    private void start(Pull pull, long waitMillis) {
        idleQueues.usedUntil(pull.line.queue, timers.now() + waitMillis);
        pull.lastMessageBefore = state.lastMessageId();
        pull.line.queue.tally().noteConsumer(pull.holder.mailbox.protocol(), timers.now());
        pull.holder.pulls.add(pull);
        pull.line.pulls.add(pull);
        lines.join(pull);
        if (waitMillis == 0) {
            pull.line.impatient.add(pull);
        } else {
            pull.timer = timers.at(timers.now() + waitMillis, () -> {
                pull.line.impatient.add(pull);
                lines.join(pull);
            });
        }
    }

    /** One fact stands in for every delivery that will not be recorded, so that a crash can flag them all. */
    private void expose(Line line) {
        if (!line.queue.exposure().exposed()) {
            recordExposure(line.queue, true, line.queue.exposure().uncertainUpTo());
            line.exposedAt = ledger.awaitAll();
        }
    }

    /** Takes back the exposure of queues that nobody is taking from: their facts tell the whole story again. */
    void concealIdleQueues() {
        for (Queue queue : state.names().queues()) {
            Line line = lines.find(queue);
            boolean idle = line == null || (line.subscriptions.isEmpty() && line.pulls.isEmpty());
            if (queue.exposure().exposed() && idle && queue.count(Entry.State.TAKEN) == 0) {
                recordExposure(queue, false, queue.exposure().uncertainUpTo());
            }
        }
    }

    /** After a restart: a queue that is still exposed was so when the server crashed. */
    void doubtExposedQueues() {
        for (Queue queue : state.names().queues()) {
            if (queue.exposure().exposed()) {
                recordExposure(queue, false, state.lastMessageId());
            }
        }
    }

    private void recordExposure(Queue queue, boolean exposed, long uncertainUpTo) {
        ledger.record(
                new Fact.Exposed(queue.id(), exposed, uncertainUpTo),
                queue.definition().survivesRestart());
    }
}

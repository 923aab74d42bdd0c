package io.quayside.core.consume;

import static java.util.Objects.requireNonNullElse;

import io.quayside.core.access.Access;
import io.quayside.core.access.Principal;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Refusal.Reason;
import io.quayside.core.api.Request;
import io.quayside.core.api.Request.Done;
import io.quayside.core.api.Request.Fetched;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.declare.IdleQueueExpiry;
import io.quayside.core.declare.QueueManager;
import io.quayside.core.dispatch.ReceiveAttempts;
import io.quayside.core.fact.Fact;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.StreamLog;
import io.quayside.core.session.Call;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.session.PendingReceive;
import io.quayside.core.session.PushConsumer;
import io.quayside.core.session.QueueConsumer.LeaseType;
import io.quayside.core.session.QueueConsumers;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.session.StreamProgress;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.StreamReads;
import io.quayside.core.state.VhostState;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import java.util.List;
import java.util.Map;

/** Starts and stops push consumers, gets and receives. */
public record ConsumerManager(
        VhostState state,
        FactRecorder recorder,
        ResourceLookup lookup,
        ConsumerRegistry registry,
        QueueManager queues,
        IdleQueueExpiry idleQueues,
        ReceiveAttempts attempts,
        StreamReads streamReads,
        Timers timers) {
    public void consume(Call<QueueDefinition> call, Request.Consume request) {
        SessionState session = call.session();
        QueueConsumers consumers = registry.of(lookup.readableQueue(request.queue(), session));
        StreamConsumerRules.check(consumers.queue, request.options(), session, lookup.describe(consumers.queue));
        PushConsumer consumer = new PushConsumer(session, consumers, request);
        boolean shared =
                !consumers.pushConsumers.isEmpty() || consumers.queue.rules().singleActiveConsumer();
        if (consumers.isInExclusiveUse() || (consumer.exclusive && shared)) {
            throw new Refusal(Reason.IN_USE, lookup.describe(consumers.queue) + " in exclusive use");
        }

        if (session.pushConsumers.putIfAbsent(request.tag(), consumer) != null) {
            throw new Refusal(Reason.CONFLICT, "attempt to reuse consumer tag '" + request.tag() + "'");
        }
        consumer.lastMessageBefore = state.lastMessageId();
        consumers.pushConsumers.add(consumer);
        if (consumers.queue.isStream()) {
            StreamLog log = consumers.queue.log();
            StreamOptions options = requireNonNullElse(request.options().stream(), StreamOptions.DEFAULT);
            consumer.streamProgress = new StreamProgress(
                    log.resolve(options.start()),
                    start -> streamReads.open(log, start, () -> registry.offerTo(consumer)));
        } else {
            if (request.options().selector() != null) {
                consumers.cursors().add(consumer);
            }
            allowUntrackedDelivery(consumers);
        }
        call.answer(consumers.queue.definition(), recorder.topologyPosition());
        registry.offerTo(consumer);
        registry.consumersChanged(consumers);
    }

    public void consumeReplies(Call<QueueDefinition> call, Request.ConsumeReplies request) {
        queues.create(
                new QueueDefinition(request.queue(), QueuePreset.DECLARED, false, true, true, Map.of()),
                call.session());
        consume(
                call,
                new Request.Consume(
                        request.queue(),
                        request.tag(),
                        new ConsumerOptions(true, false, 0, request.credit(), 0, QueueRules.NO_LIMIT, null, false),
                        request.listener()));
    }

    public void cancel(SessionState session, String tag) {
        PushConsumer consumer = session.pushConsumers.get(tag);
        if (consumer != null) {
            remove(consumer);
            QueueConsumers consumers = consumer.consumers;
            if (consumers.pushConsumers.isEmpty()
                    && consumers.queue.definition().autoDelete()) {
                queues.delete(consumers.queue);
            } else {
                idleQueues.markUsed(consumers.queue);
            }
        }
    }

    /**
     * A running consumer makes no further request that could be refused, so it would otherwise outlast its permission.
     */
    public void cancelUnauthorized() {
        for (PushConsumer consumer : registry.pushConsumers()) {
            SessionState session = consumer.session;
            Queue queue = consumer.queue;
            Principal user = session.connection.principal;
            boolean isPermitted = user.isServer()
                    || (queue.definition().isDirectReplyQueue()
                            ? user.refusalReason().isEmpty()
                            : user.may(Access.READ, queue.name()));
            if (!isPermitted) {
                Refusal refusal = Refusal.accessRefused(Access.READ, lookup.describe(queue), user);
                cancel(session, consumer.tag);
                session.replies.add(0, 0, () -> consumer.listener.refused(refusal));
            }
        }
    }

    /** Ends every consumer of the queue. An auto-delete queue stays, because its consumers did not choose to leave. */
    public void refuseAll(Queue queue, Refusal why) {
        QueueConsumers consumers = registry.of(queue);
        for (PushConsumer consumer : List.copyOf(consumers.pushConsumers)) {
            remove(consumer);
            consumer.session.replies.add(0, 0, () -> consumer.listener.refused(why));
        }
        for (PendingReceive receive : List.copyOf(consumers.receives)) {
            receive.cancel();
            receive.call.refuse(why, 0);
        }
    }

    public void remove(PushConsumer consumer) {
        consumer.finishDrain();
        consumer.session.pushConsumers.remove(consumer.tag);
        consumer.consumers.pushConsumers.remove(consumer);
        consumer.consumers.remove(consumer);
        consumer.consumers.releaseGroupsIfGone(consumer);
        registry.consumersChanged(consumer.consumers);
    }

    public void setCredit(Call<Done> call, Request.SetCredit request) {
        PushConsumer consumer = call.session().pushConsumers.get(request.tag());
        if (consumer == null) {
            call.answer(Done.DONE, 0);
            return;
        }
        consumer.finishDrain();
        consumer.credit = request.total();
        if (request.drain()) {
            consumer.drain = call;
            consumer.consumers.answerWhenEmpty.add(consumer);
        } else {
            call.answer(Done.DONE, 0);
        }
        registry.offerTo(consumer);
    }

    public void setPaused(Queue queue, boolean paused) {
        recorder.record(new Fact.QueuePaused(queue.id(), paused), queue.survivesRestart());
        QueueConsumers consumers = registry.of(queue);
        consumers.pushConsumers.forEach(registry::offerTo);
        consumers.receives.forEach(registry::offerTo);
    }

    public void setSharedPrefetch(SessionState session, int prefetch) {
        session.sharedPrefetch = prefetch;
        session.pushConsumers.values().forEach(registry::offerTo);
    }

    public void get(Call<Fetched> call, Request.Get request) {
        QueueConsumers consumers =
                registry.of(lookup.refuseStream(lookup.readableQueue(request.queue(), call.session()), "basic.get"));
        allowUntrackedDelivery(consumers);
        start(
                new PendingReceive(
                        call,
                        consumers,
                        request.autoSettle() ? LeaseType.SETTLED : LeaseType.UNTIL_SESSION_ENDS,
                        1,
                        0,
                        0,
                        ""),
                0);
    }

    public void receive(Call<Fetched> call, Request.Receive request) {
        Queue queue = lookup.refuseStream(lookup.readableQueue(request.queue(), call.session()), "receiving");
        long leaseMillis = orSetting(request.leaseMillis(), queue, QueueSetting.VISIBILITY_TIMEOUT);
        String attemptId = queue.rules().fifo() ? request.attemptId() : "";
        if (!attemptId.isEmpty() && attempts.repeat(call, queue, attemptId, leaseMillis)) {
            return;
        }
        start(
                new PendingReceive(
                        call,
                        registry.of(queue),
                        LeaseType.UNTIL_DEADLINE,
                        request.maxMessages(),
                        request.maxBytes(),
                        leaseMillis,
                        attemptId),
                orSetting(request.waitMillis(), queue, QueueSetting.RECEIVE_WAIT));
    }

    private static long orSetting(long millis, Queue queue, QueueSetting setting) {
        return millis == Request.QUEUE_DEFAULT ? queue.definition().number(setting) : millis;
    }

    private void start(PendingReceive receive, long waitMillis) {
        idleQueues.markUsedUntil(receive.queue, timers.now() + waitMillis);
        receive.lastMessageBefore = state.lastMessageId();
        receive.queue.counter().noteConsumer(receive.connection().protocol(), timers.now());
        receive.session.receives.add(receive);
        receive.consumers.receives.add(receive);
        registry.offerTo(receive);
        if (waitMillis == 0) {
            receive.consumers.answerWhenEmpty.add(receive);
        } else {
            receive.timer = timers.at(timers.now() + waitMillis, () -> {
                receive.consumers.answerWhenEmpty.add(receive);
                registry.offerTo(receive);
            });
        }
    }

    /**
     * Deliveries that are leased to a session get no fact. One fact covers them all, so that after a crash every
     * message of the queue is flagged as possibly redelivered.
     */
    private void allowUntrackedDelivery(QueueConsumers consumers) {
        if (!consumers.queue.untrackedDelivery().enabled()) {
            recordUntrackedDelivery(
                    consumers.queue, true, consumers.queue.untrackedDelivery().uncertainUpTo());
            consumers.deliveryPosition = recorder.awaitAll();
        }
    }

    /**
     * Ends untracked delivery on queues that have no consumer and no lease, so that a crash flags none of their
     * messages.
     */
    public void endUntrackedDeliveryOnIdleQueues() {
        for (Queue queue : state.topology().queues()) {
            QueueConsumers consumers = registry.find(queue);
            boolean idle = consumers == null || (consumers.pushConsumers.isEmpty() && consumers.receives.isEmpty());
            if (queue.untrackedDelivery().enabled() && idle && queue.count(Entry.State.TAKEN) == 0) {
                recordUntrackedDelivery(queue, false, queue.untrackedDelivery().uncertainUpTo());
            }
        }
    }

    /** After a restart: a queue that still allows untracked deliveries did so when the server crashed. */
    public void markUntrackedDeliveriesUncertain() {
        for (Queue queue : state.topology().queues()) {
            if (queue.untrackedDelivery().enabled()) {
                recordUntrackedDelivery(queue, false, state.lastMessageId());
            }
        }
    }

    private void recordUntrackedDelivery(Queue queue, boolean enabled, long uncertainUpTo) {
        recorder.record(new Fact.UntrackedDelivery(queue.id(), enabled, uncertainUpTo), queue.survivesRestart());
    }
}

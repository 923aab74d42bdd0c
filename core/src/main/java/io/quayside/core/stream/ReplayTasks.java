package io.quayside.core.stream;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.ReplayOrder;
import io.quayside.core.api.ReplayTask;
import io.quayside.core.api.Request;
import io.quayside.core.declare.SubscriptionManager;
import io.quayside.core.fact.StreamFact;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.ReplyDispatcher;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.VhostContext;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.StreamOffset;
import io.quayside.core.topology.StreamRetention;
import io.quayside.core.topology.TopicSubscription;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Starts, lists and cancels replays. Each running replay has a {@link ReplayRunner}. */
public final class ReplayTasks {
    /** Each takes a share of the memory for reading, and a part of the writer's time. */
    private static final int MAX_RUNNING = 100;

    private final VhostContext vhost;
    private final ResourceLookup lookup;
    private final ReplyDispatcher replies;
    private final SubscriptionManager subscriptions;
    private final ReplaySelection selection;
    private final MessageCopier copier;

    ReplayTasks(
            VhostContext vhost,
            ResourceLookup lookup,
            ReplyDispatcher replies,
            SubscriptionManager subscriptions,
            ReplaySelection selection,
            MessageCopier copier) {
        this.vhost = vhost;
        this.lookup = lookup;
        this.replies = replies;
        this.subscriptions = subscriptions;
        this.selection = selection;
        this.copier = copier;
    }

    public ReplayTask start(Request.StartReplay request, SessionState session) {
        ReplayOrder order = request.order();
        Queue source = sourceOf(order.source(), session);
        Queue destination = lookup.queue(order.destination(), session);
        lookup.refuseIfPosition(destination);
        check(order);
        if (order.scope() == ReplayOrder.Scope.SUBSCRIPTION && selection.subscriptionOf(order) == null) {
            throw new Refusal(
                    Refusal.Reason.NOT_FOUND,
                    "queue '" + order.destination() + "' has no subscription to " + lookup.describe(order.source()));
        }
        boolean isUnrouted = order.scope() == ReplayOrder.Scope.ROUTED
                && (order.source().isQueue()
                        || !selection.leadsTo(order.source().name(), destination));
        ReplayTask task = new ReplayTask(
                Message.randomUuid(vhost.random()),
                isUnrouted ? order.withScope(ReplayOrder.Scope.ALL) : order,
                source.id(),
                destination.id(),
                vhost.timers().now(),
                order.scope() == ReplayOrder.Scope.SUBSCRIPTION
                        ? vhost.topology()
                                .streams()
                                .firstWithheld(source, order.destination())
                                .orElse(source.log().nextOffset())
                        : source.log().nextOffset(),
                new ReplayTask.Progress(
                        source.log().resolve(StreamOffset.since(order.since())).offset(), 0, 0, 0),
                ReplayTask.Status.RUNNING);
        record(task);
        vhost.recorder().auditor().recordReplay("replay.started", order);
        run(task);
        return task;
    }

    public boolean subscribeAndStart(Request.SubscribeAndReplay request, SessionState session) {
        ReplayOrder order = request.order();
        TopicSubscription subscription = request.subscribe().to();
        // Whatever would refuse the replay must do so before the subscription is stored.
        sourceOf(order.source(), session);
        if (subscription.endpoint() == null) {
            lookup.queue(order.destination(), session);
        }
        check(order);
        if (!subscriptions.subscribe(request.subscribe(), session)) {
            return false;
        }
        subscriptions.declareBufferEvenIfPending(subscription, session);
        start(new Request.StartReplay(order), session);
        return true;
    }

    public Optional<Long> archiveStart(String exchange) {
        return Optional.ofNullable(vhost.topology().streams().archive(exchange))
                .map(archive -> archive.log().report())
                .map(held -> held.messages() == 0 ? vhost.timers().now() : held.firstAt());
    }

    private Queue sourceOf(Resource named, SessionState session) {
        if (named.isQueue()) {
            return lookup.stream(named.name(), session);
        }
        Queue archive = vhost.topology().streams().archive(named.name());
        if (archive == null) {
            lookup.exchange(named.name());
            throw new Refusal(
                    Refusal.Reason.INVALID,
                    lookup.describe(named) + " has no archive. A policy with " + StreamRetention.ARCHIVE_MAX_AGE
                            + " gives it one, for the messages from then on");
        }
        return archive;
    }

    private void check(ReplayOrder order) {
        if (order.since() < 0 || order.since() > vhost.timers().now()) {
            throw new Refusal(Refusal.Reason.INVALID, "a replay must start in the past, and after 1970");
        } else if (order.until() < order.since()) {
            throw new Refusal(Refusal.Reason.INVALID, "a replay cannot end before it starts");
        } else if (order.perSecond() < 0) {
            throw new Refusal(Refusal.Reason.INVALID, "a replay's rate cannot be negative");
        } else if (vhost.topology().streams().replays().stream()
                        .filter(ReplayTask::isRunning)
                        .count()
                >= MAX_RUNNING) {
            throw new Refusal(
                    Refusal.Reason.EXHAUSTED, "a vhost can run at most " + MAX_RUNNING + " replays at a time");
        }
    }

    /**
     * Also ends the pause of a subscription whose replay has completed, and withdraws the note of any finished replay. Empty
     * if there was nothing to end.
     */
    public Optional<ReplayTask> cancel(UUID id) {
        Optional<ReplayTask> cancelled = Optional.ofNullable(
                        vhost.topology().streams().replay(id))
                .filter(task -> task.isRunning()
                        || task.isOfSubscription()
                        || !task.order().note().isEmpty())
                .map(task -> task.withholdsNewMessages()
                        ? task.skippingToWithheld()
                        : task.after(task.progress(), ReplayTask.Status.CANCELLED));
        cancelled.ifPresent(task -> {
            record(task);
            vhost.recorder().auditor().recordReplay("replay.cancelled", task.order());
        });
        return cancelled;
    }

    /** The latest comes first. */
    public List<ReplayTask> list() {
        List<ReplayTask> tasks = new ArrayList<>(vhost.topology().streams().replays());
        Collections.reverse(tasks);
        return tasks;
    }

    void resume() {
        list().stream().filter(ReplayTask::isRunning).forEach(this::run);
    }

    private void run(ReplayTask task) {
        new ReplayRunner(vhost, replies, selection, copier, this::record, task.id()).scheduleSlice(0);
    }

    /** A replay into a queue that a restart removes ends with that restart. */
    private void record(ReplayTask task) {
        Queue destination = vhost.topology().queue(task.destinationId());
        vhost.recorder()
                .record(new StreamFact.ReplayRecorded(task), destination == null || destination.survivesRestart());
    }
}

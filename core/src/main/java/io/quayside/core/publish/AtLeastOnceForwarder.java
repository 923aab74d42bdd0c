package io.quayside.core.publish;

import io.quayside.core.api.Request;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.ReplyDispatcher;
import io.quayside.core.state.VhostContext;
import io.quayside.core.topology.DeadLetterBacklog;
import io.quayside.core.topology.OverflowMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Forwards the dead letters of queues with the at-least-once strategy. A letter whose target is full or missing waits
 * in a {@link DeadLetterBacklog}. Each retry uses the rules and bindings of that moment.
 */
public record AtLeastOnceForwarder(
        VhostContext vhost,
        DeadLetterRouter deadLetterRouter,
        QueueAdmission admission,
        Enqueuer enqueuer,
        ParkingQueue parking,
        ReplyDispatcher replies) {
    /** The outcome of retrying a waiting letter. */
    sealed interface Retry {
        record Left() implements Retry {}

        record NoRoute() implements Retry {}

        record Full(Queue target) implements Retry {}
    }

    /** @param letter see {@link DeadLetterRouter#withDeath} */
    void forward(Queue source, Message letter) {
        RoutedMessage routed = route(source, letter);
        if (routed.targets().queues().isEmpty()) {
            holdWithoutRoute(source, letter);
        } else {
            distribute(source, letter, routed, false);
        }
    }

    /** The queue that the letter last died in, if that queue still forwards at least once. */
    Optional<Queue> sourceOf(Message letter) {
        return letter.deaths().stream()
                .findFirst()
                .map(death -> vhost.topology().queue(death.queue()))
                .filter(source -> source.rules().deadLettersAtLeastOnce()
                        && source.keepsDeadLetters(DeadLetterRouter.reasonOf(letter)));
    }

    /**
     * For a letter that a delaying exchange has held. The letter keeps these targets, because routing it again might
     * look like a cycle.
     */
    void forwardAfterDelay(Queue source, Message letter, Destinations targets) {
        if (targets.queues().isEmpty()) {
            holdWithoutRoute(source, letter);
        } else {
            distribute(source, letter, new RoutedMessage(letter, targets), true);
        }
    }

    /**
     * The letter leaves its backlog in the batch that stores it elsewhere, so a crash can neither lose nor duplicate
     * it.
     */
    Retry retry(Queue waitingIn, Entry entry, Message letter) {
        DeadLetterBacklog backlog = DeadLetterBacklog.of(waitingIn.definition());
        Queue source = existing(backlog.sourceId());
        Queue target = existing(backlog.targetId());
        if (backlog.holdsCopies() && target == null) {
            // The copy was for a queue that has been deleted, with all its messages.
            vhost.recorder().settle(waitingIn, entry);
            return new Retry.Left();
        }
        if (source == null) {
            vhost.recorder().settle(waitingIn, entry);
            parking.park(waitingIn, letter, target == null ? Death.Reason.UNROUTABLE : Death.Reason.TARGET_FULL);
            return new Retry.Left();
        }
        RoutedMessage routed = route(source, letter);
        if (target != null
                && (backlog.holdsCopies() || routed.targets().queues().contains(target))) {
            if (!hasRoom(target, letter)) {
                return new Retry.Full(target);
            }
            vhost.recorder().settle(waitingIn, entry);
            // The archives took the letter when it was first routed.
            enqueue(new RoutedMessage(routed.message(), routed.targets().withArchives(List.of())), List.of(target));
        } else if (routed.targets().queues().isEmpty()) {
            return new Retry.NoRoute();
        } else {
            vhost.recorder().settle(waitingIn, entry);
            distribute(source, letter, routed, false);
        }
        return new Retry.Left();
    }

    /** The policy that named the dead-letter exchange may have been removed. The letter then has no targets. */
    private RoutedMessage route(Queue source, Message letter) {
        if (!source.keepsDeadLetters(DeadLetterRouter.reasonOf(letter))) {
            return new RoutedMessage(letter, Destinations.of(List.of()));
        }
        Message addressed = DeadLetterRouter.addressed(source, letter);
        return new RoutedMessage(addressed, deadLetterRouter.targets(addressed));
    }

    /** A letter never overtakes the letters that already wait for the same target. */
    private void distribute(Queue source, Message letter, RoutedMessage routed, boolean keepsTargets) {
        List<Queue> taking = new ArrayList<>();
        List<Queue> awaited = new ArrayList<>();
        for (Queue target : routed.targets().queues()) {
            (!vhost.topology().backlogs().anyAwait(source, target) && hasRoom(target, letter) ? taking : awaited)
                    .add(target);
        }
        enqueue(routed, taking);
        boolean isCopy = keepsTargets || !taking.isEmpty();
        for (Queue target : awaited) {
            hold(source, new DeadLetterBacklog(source.id(), target.id(), isCopy), letter);
            isCopy = true;
        }
    }

    /**
     * A target that drops its oldest message is never full. An empty target takes a letter of any size, because a
     * letter above its byte limit would otherwise block every letter behind it.
     */
    private boolean hasRoom(Queue target, Message letter) {
        return target.rules().overflow() == OverflowMode.DROP_HEAD
                || admission.hasRoomFor(target, target.readyCount() == 0 ? 0 : letter.body().length);
    }

    private void enqueue(RoutedMessage routed, List<Queue> taking) {
        enqueuer.enqueue(routed.message(), routed.targets().withQueues(taking), Request.QUEUE_DEFAULT);
    }

    private void holdWithoutRoute(Queue source, Message letter) {
        hold(source, new DeadLetterBacklog(source.id(), DeadLetterBacklog.NO_TARGET, false), letter);
    }

    private void hold(Queue source, DeadLetterBacklog backlog, Message letter) {
        Queue queue = vhost.topology().backlogs().find(backlog);
        if (queue == null) {
            queue = vhost.recorder().createQueue(backlog.definition(source.definition()));
            startRetrying(queue);
        }
        enqueuer.store(letter, List.of(queue), 0);
    }

    /** After a restart: retries the letters that were waiting. */
    public void resume() {
        vhost.topology().backlogs().all().forEach(this::startRetrying);
    }

    private void startRetrying(Queue backlog) {
        new DeadLetterRetryTask(backlog, this, vhost, replies).schedule();
    }

    private @Nullable Queue existing(long queueId) {
        Queue queue = vhost.topology().queue(queueId);
        return queue == null || queue.isRetired() ? null : queue;
    }
}

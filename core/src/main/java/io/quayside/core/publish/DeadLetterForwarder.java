package io.quayside.core.publish;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Queue;
import io.quayside.core.state.NotInMemoryException;
import io.quayside.core.topology.OverflowMode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Routes and enqueues a message that no producer is waiting for: a dead letter, or a message whose delay has ended. */
public record DeadLetterForwarder(
        DeadLetterRouter deadLetterRouter,
        QueueAdmission admission,
        Enqueuer enqueuer,
        ParkingQueue parking,
        AtLeastOnceForwarder atLeastOnce,
        PeerCollector peerCollector) {
    private record Leaving(Queue from, Message message, Death.Reason reason, int deliveries) {}

    /** A message as it was forwarded, and the queues that had no room for it. */
    private record Attempt(Message sent, List<Queue> full) {}

    /**
     * A full target with {@code reject-publish-dlx} dead-letters the message in turn, but each target does so only
     * once.
     *
     * @param deliveries how often {@code from} delivered the message
     */
    public void forward(Queue from, Message message, Death.Reason reason, int deliveries) {
        if (!from.keepsDeadLetters(reason)) {
            return;
        }
        Set<Queue> turnedAwayBy = new HashSet<>();
        Deque<Leaving> leaving = new ArrayDeque<>(List.of(new Leaving(from, message, reason, deliveries)));
        while (!leaving.isEmpty()) {
            Leaving next = leaving.remove();
            Attempt attempt = next.from().isDelayQueue() ? release(next) : deadLetter(next);
            boolean stranded = false;
            for (Queue full : attempt.full()) {
                boolean passesOn = full.rules().overflow() == OverflowMode.REJECT_PUBLISH_DLX
                        && full.keepsDeadLetters(Death.Reason.MAXLEN)
                        && turnedAwayBy.add(full);
                if (passesOn) {
                    leaving.add(new Leaving(full, attempt.sent(), Death.Reason.MAXLEN, 0));
                }
                stranded |= !passesOn;
            }
            if (stranded) {
                parking.park(next.from(), attempt.sent(), Death.Reason.TARGET_FULL);
            }
        }
    }

    /**
     * Must be called before the message leaves its queue. Only a message whose delay has ended can be a duplicate.
     *
     * @throws NotInMemoryException if {@link #forward} needs a read first
     */
    public void requireInMemory(Queue from, Message message) {
        if (from.isDelayQueue() && enqueuer.deduplicator().mayNeedReads()) {
            Message released = message.afterDelay();
            targetsAfterDelay(from, released)
                    .ifPresent(targets -> enqueuer.deduplicator().requireInMemory(released, targets));
        }
    }

    private Attempt deadLetter(Leaving leaving) {
        Queue from = leaving.from();
        Message letter = deadLetterRouter.withDeath(from, leaving.message(), leaving.reason(), leaving.deliveries());
        if (from.rules().deadLettersAtLeastOnce() && !from.isRetired()) {
            atLeastOnce.forward(from, letter);
            return new Attempt(letter, List.of());
        }
        Message addressed = DeadLetterRouter.addressed(from, letter);
        Destinations targets = deadLetterRouter.targets(addressed);
        // A letter for a queue that is here has no targets only if it would circle, which a peer must not continue.
        if (!targets.queues().isEmpty() || peerCollector.namesMissingQueue(addressed)) {
            targets = peerCollector.addTo(targets, addressed);
        }
        Attempt attempt = deliver(addressed, targets);
        return targets.queues().isEmpty() ? parkUnroutable(from, addressed) : attempt;
    }

    /**
     * Routes a message whose delay has ended. If no queue takes it, it is dropped, or parked if it is also a dead
     * letter.
     */
    private Attempt release(Leaving leaving) {
        Queue delayQueue = leaving.from();
        Message message = leaving.message().afterDelay();
        Optional<Destinations> reached = targetsAfterDelay(delayQueue, message);
        Optional<Queue> source = atLeastOnce.sourceOf(message);
        if (source.isPresent()) {
            atLeastOnce.forwardAfterDelay(source.get(), message, reached.orElse(Destinations.of(List.of())));
            return new Attempt(message, List.of());
        }
        return reached.filter(targets ->
                        !targets.queues().isEmpty() || message.deaths().isEmpty())
                .map(targets -> deliver(
                        message,
                        // A peer would route the message from its first exchange, and so repeat what came before the
                        // delay.
                        message.route().exchange().equals(delayQueue.name())
                                ? peerCollector.addTo(targets, message)
                                : targets))
                .orElseGet(() -> parkUnroutable(delayQueue, message));
    }

    /** Empty if a subscription's filter cannot be applied to the message. */
    private Optional<Destinations> targetsAfterDelay(Queue delayQueue, Message message) {
        try {
            return Optional.of(
                    deadLetterRouter.router().destinationsFrom(delayQueue.name(), message, message.senderId()));
        } catch (Refusal cannotBeFiltered) {
            return Optional.empty();
        }
    }

    private Attempt deliver(Message message, Destinations targets) {
        QueueAdmission.Partition partition = admission.partitionByRoom(targets.queues(), message);
        enqueuer.enqueue(message, targets.withQueues(partition.accepting()), Request.QUEUE_DEFAULT);
        return new Attempt(message, partition.full());
    }

    private Attempt parkUnroutable(Queue from, Message message) {
        parking.park(from, message, Death.Reason.UNROUTABLE);
        return new Attempt(message, List.of());
    }
}

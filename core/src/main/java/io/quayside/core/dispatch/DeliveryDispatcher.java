package io.quayside.core.dispatch;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.DeliveryListener;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.QueueCursor;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.queue.RetainedMessage;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.session.GroupAffinity;
import io.quayside.core.session.PendingReceive;
import io.quayside.core.session.PushConsumer;
import io.quayside.core.session.QueueConsumer;
import io.quayside.core.session.QueueConsumer.LeaseType;
import io.quayside.core.session.QueueConsumers;
import io.quayside.core.session.StreamProgress;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.StreamCursor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which consumer gets which message, and delivers it. */
public final class DeliveryDispatcher {
    private static final int DELIVERIES_PER_TURN = 4096;
    private static final int MAX_DELIVERIES_PER_QUEUE = 1024;
    private static final int MIN_DELIVERIES_PER_QUEUE = 16;

    private final FactRecorder recorder;
    private final ConsumerRegistry registry;
    private final QueueStorage storage;

    private final ReceiveAttempts attempts;
    private final MessageFilter filter;

    private final OfferReader offers;
    private final LeaseIssuer leases;
    private final StreamDeliverer streams;
    private boolean stopped;

    DeliveryDispatcher(
            FactRecorder recorder,
            ConsumerRegistry registry,
            QueueStorage storage,
            OfferReader offers,
            MessageFilter filter,
            LeaseIssuer leases,
            ReceiveAttempts attempts,
            StreamDeliverer streams) {
        this.streams = streams;
        this.recorder = recorder;
        this.registry = registry;
        this.storage = storage;
        this.offers = offers;
        this.filter = filter;
        this.leases = leases;
        this.attempts = attempts;
    }

    /** Nothing is delivered from now on. */
    public void stop() {
        stopped = true;
    }

    /**
     * The more queues have something to deliver, the shorter each queue's share, so that a quiet queue is served soon.
     */
    public void work() {
        int share = Math.min(
                MAX_DELIVERIES_PER_QUEUE,
                Math.max(MIN_DELIVERIES_PER_QUEUE, DELIVERIES_PER_TURN / (registry.scheduledCount() + 1)));
        for (int left = DELIVERIES_PER_TURN; left > 0 && registry.anyScheduled(); ) {
            QueueConsumers consumers = registry.nextScheduled();
            int served = 0;
            while (served < share && serveNext(consumers)) {
                served++;
            }
            consumers.scheduled = false;
            if (served == share) {
                registry.schedule(consumers);
            } else if (!consumers.answerWhenEmpty.isEmpty() && hasNothingToDeliver(consumers)) {
                List.copyOf(consumers.answerWhenEmpty).forEach(this::answerEmpty);
            }
            left -= served + 1;
        }
    }

    private static boolean hasNothingToDeliver(QueueConsumers consumers) {
        return !consumers.queue.isStream()
                && consumers.queue.ready().hasNothingForNewConsumers()
                && (!consumers.reading
                        || consumers.queue.ready().groupOwnersWithMessages().isEmpty());
    }

    /** Gives a queue's consumers all the messages that they can take at this moment. */
    public void serveNow(Queue queue) {
        QueueConsumers consumers = registry.find(queue);
        for (boolean more = consumers != null; more; ) {
            more = serveNext(requireNonNull(consumers));
        }
    }

    /** Returns true if the queue's next consumer may be able to take something. */
    private boolean serveNext(QueueConsumers consumers) {
        QueueConsumer consumer = consumers.next();
        if (consumer == null || stopped) {
            return false;
        }
        if (consumers.excludes(consumer)) {
            consumers.removeWaiting(consumer);
            answerEmptyIfNotWaiting(consumer);
            return true;
        }
        if (consumer.connection().unwritten.isFull()) {
            consumers.removeWaiting(consumer);
            consumer.connection().blockedConsumers.add(consumer);
            return true;
        }
        if (consumer instanceof PushConsumer pushConsumer && pushConsumer.capacity() == 0) {
            consumers.removeWaiting(consumer);
            pushConsumer.finishDrain();
            return true;
        }
        if (consumer instanceof PushConsumer pushConsumer && !mayLease(consumer, pushConsumer.leases)) {
            registry.waitForMemory(consumer);
            pushConsumer.finishDrain();
            return true;
        }
        if (consumer instanceof PushConsumer pushConsumer && pushConsumer.streamProgress != null) {
            serveFromStream(pushConsumer, pushConsumer.streamProgress);
            return true;
        }
        Entry next = consumer.next();
        if (next != null && !consumer.connection().hasRoomFor(next.size())) {
            registry.waitForMemory(consumer);
            answerEmptyIfNotWaiting(consumer);
            return true;
        }
        Offer offer = offers.offer(consumer, next);
        if (offer == null) {
            return idleIfFiltering(consumer);
        }
        if (consumer instanceof PushConsumer pushConsumer) {
            pushIfAccepted(pushConsumer, offer);
        } else {
            fill((PendingReceive) consumer, offer);
        }
        return true;
    }

    private void serveFromStream(PushConsumer consumer, StreamProgress progress) {
        StreamCursor cursor = progress.cursor();
        RetainedMessage next = cursor.peek();
        if (next == null) {
            consumer.consumers.removeWaiting(consumer);
            if (cursor.isAtEnd()) {
                answerEmptyIfNotWaiting(consumer);
            }
        } else if (consumer.connection().hasRoomFor(next.message().size())) {
            progress.advancePast(next.offset())
                    .ifPresent(failures -> streams.deliverIfWanted(consumer, next, failures));
            consumer.consumers.moveToBack(consumer);
        } else {
            registry.waitForMemory(consumer);
            answerEmptyIfNotWaiting(consumer);
        }
    }

    /** If a consumer's own cursor offers nothing, the queue's other consumers may still find messages. */
    private boolean idleIfFiltering(QueueConsumer consumer) {
        QueueCursor cursor = consumer.cursor();
        if (cursor == null) {
            return false;
        }
        consumer.consumers.markIdle(consumer);
        if (cursor.next(consumer) == null && cursor.pageToRead() == null) {
            answerEmptyIfNotWaiting(consumer);
        }
        return true;
    }

    private boolean mayLease(QueueConsumer consumer, int leasesHeld) {
        if (consumer.leaseType == LeaseType.SETTLED || leasesHeld < storage.maxLeasesPerConsumer()) {
            return true;
        }
        // A requeued message is already an object, so leasing it again takes no more memory.
        Entry next = consumer.next();
        return next != null && next.wasDelivered();
    }

    private void pushIfAccepted(PushConsumer pushConsumer, Offer offer) {
        MessageFilter.Choice choice =
                filter.acceptOrSkip(pushConsumer, offer.entry(), offer.body().message());
        if (choice.isAccepted()) {
            push(pushConsumer, offer, choice.claim());
            pushConsumer.consumers.releaseOldIdleGroups();
        }
        pushConsumer.consumers.moveToBack(pushConsumer);
    }

    private void push(PushConsumer pushConsumer, Offer offer, GroupAffinity.@Nullable Claim claim) {
        leases.take(pushConsumer, offer);
        Delivery delivery = leases.lease(pushConsumer, offer, 0, claim);
        DeliveryListener listener = pushConsumer.listener;
        pushConsumer.session.replies.add(
                position(pushConsumer.consumers, offer), offer.bytes(), () -> listener.deliver(delivery));
        pushConsumer.delivered++;
        pushConsumer.session.moveToBack(pushConsumer);
    }

    private void fill(PendingReceive receive, Offer first) {
        Queue queue = receive.queue;
        receive.cancel();
        boolean timed = receive.leaseType == LeaseType.UNTIL_DEADLINE;
        int leasesHeld = timed ? queue.count(Entry.State.LEASED) : receive.session.leases.size();
        if (!mayLease(receive, leasesHeld)) {
            String text = "memory holds no more leases on queue '" + queue.name() + "' until some are settled";
            receive.call.refuse(new Refusal(Refusal.Reason.EXHAUSTED, text), 0);
            return;
        }
        // All entries are taken before any is leased, because a lease blocks the rest of its FIFO group.
        List<Offer> taken = new ArrayList<>();
        long bytes = 0;
        Offer offer = first;
        do {
            leases.take(receive, offer);
            taken.add(offer);
            bytes += offer.bytes();
            offer = taken.size() < receive.maxMessages ? offers.offer(receive, receive.next()) : null;
        } while (offer != null && bytes + offer.bytes() <= receive.maxBytes);
        List<Delivery> leased = taken.stream()
                .map(each -> leases.lease(receive, each, receive.leaseMillis, null))
                .toList();
        if (!receive.attemptId.isEmpty()) {
            attempts.remember(
                    queue,
                    receive.attemptId,
                    leased.stream().map(Delivery::receipt).toList(),
                    receive.leaseMillis);
        }
        long position = timed ? recorder.awaitAll() : position(receive.consumers, first);
        receive.call.answer(new Request.Fetched(leased, queue.readyCount()), position, bytes);
    }

    private void answerEmptyIfNotWaiting(QueueConsumer consumer) {
        if (consumer.consumers.answerWhenEmpty.contains(consumer)) {
            answerEmpty(consumer);
        }
    }

    private void answerEmpty(QueueConsumer consumer) {
        if (consumer instanceof PushConsumer pushConsumer) {
            pushConsumer.finishDrain();
        } else if (consumer instanceof PendingReceive receive) {
            receive.cancel();
            leases.monitor().foundNothing(receive);
            receive.call.answer(new Request.Fetched(List.of(), 0), recorder.awaitAll());
        }
    }

    /**
     * An untracked delivery waits only for its message's enqueue, and for its queue's {@link QueueConsumers#deliveryPosition}.
     */
    private static long position(QueueConsumers consumers, Offer offer) {
        return offer.entry().isJournaled()
                ? Math.max(offer.body().position(), consumers.deliveryPosition)
                : offer.body().position();
    }
}

package io.quayside.core.session;

import io.quayside.core.queue.Queue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The consumers of each queue, and the queues that are scheduled for the dispatcher to serve. */
public final class ConsumerRegistry {
    private final Map<Queue, QueueConsumers> byQueue = new HashMap<>();
    private final Deque<QueueConsumers> scheduled = new ArrayDeque<>();

    private final Set<QueueConsumer> waitingForMemory = new LinkedHashSet<>();

    public QueueConsumers of(Queue queue) {
        return byQueue.computeIfAbsent(queue, QueueConsumers::new);
    }

    @Nullable
    public QueueConsumers find(Queue queue) {
        return byQueue.get(queue);
    }

    public List<PushConsumer> pushConsumers() {
        return byQueue.values().stream()
                .flatMap(consumers -> consumers.pushConsumers.stream())
                .toList();
    }

    public void remove(Queue queue) {
        byQueue.remove(queue);
    }

    /** Stops offering messages to the consumer until memory may have been freed. */
    public void waitForMemory(QueueConsumer consumer) {
        consumer.consumers.removeWaiting(consumer);
        waitingForMemory.add(consumer);
    }

    public boolean isWaitingForMemory(QueueConsumer consumer) {
        return waitingForMemory.contains(consumer);
    }

    public void retryWaitingForMemory() {
        for (QueueConsumer consumer : waitingForMemory) {
            if (consumer.consumers.pushConsumers.contains(consumer) || consumer.consumers.receives.contains(consumer)) {
                offerTo(consumer);
            }
        }
        waitingForMemory.clear();
    }

    public void offerTo(QueueConsumer consumer) {
        consumer.consumers.addWaiting(consumer);
        schedule(consumer.consumers);
    }

    /**
     * Must be called when a push consumer comes or goes, and when an outgoing single active consumer settles a message.
     */
    public void consumersChanged(QueueConsumers consumers) {
        consumers.chooseActiveConsumer();
        consumers.receives.forEach(consumers::addWaiting);
        schedule(consumers);
    }

    public void schedule(Queue queue) {
        QueueConsumers consumers = byQueue.get(queue);
        if (consumers != null) {
            consumers.wakeIdle();
            schedule(consumers);
        }
    }

    /** Makes the queue's consumers look again at the messages that they have skipped, from this message onwards. */
    public void offerAgainFrom(Queue queue, long messageId) {
        QueueConsumers consumers = byQueue.get(queue);
        if (consumers != null) {
            consumers.offerAgainFrom(messageId);
            schedule(consumers);
        }
    }

    public void schedule(QueueConsumers consumers) {
        if (!consumers.scheduled && (consumers.hasWaiting() || !consumers.answerWhenEmpty.isEmpty())) {
            consumers.scheduled = true;
            scheduled.add(consumers);
        }
    }

    public int scheduledCount() {
        return scheduled.size();
    }

    public boolean anyScheduled() {
        return !scheduled.isEmpty();
    }

    /** The queue stays marked as scheduled until the caller clears the mark, so serving it cannot schedule it again. */
    public QueueConsumers nextScheduled() {
        return scheduled.remove();
    }
}

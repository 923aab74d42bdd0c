package io.quayside.core.publish;

import io.quayside.core.access.Principal;
import io.quayside.core.dispatch.DeliveryDispatcher;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.session.QueueConsumers;
import io.quayside.core.state.DeadLetterBacklogs;
import io.quayside.core.tenant.VhostQuota;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * Says whether a queue with a limit on its length or bytes has room. Before it says no, it serves the queue's
 * consumers, so that a burst is not refused while they are idle.
 */
public record QueueAdmission(
        ConsumerRegistry registry,
        DeadLetterBacklogs backlogs,
        DeliveryDispatcher dispatcher,
        QueueStorage storage,
        VhostQuota quota) {
    /** One message's queues, divided by whether they have room for it. */
    record Partition(List<Queue> accepting, List<Queue> full) {}

    /**
     * The server's own messages are exempt, so that a health check passes. Those of a bridge are not.
     *
     * @param moreBytes the size of each arriving message, times the number of its queues
     * @throws Refusal if the vhost would exceed its limit on stored bytes
     */
    public void requireRoomInVhost(Principal sender, long moreBytes) {
        if (sender != Principal.SERVER) {
            quota.requireRoomForBytes(storage.storedBytes(), moreBytes);
        }
    }

    public boolean refuses(Queue queue, long messages, long bodyBytes) {
        if (!isFull(queue, messages, bodyBytes)) {
            return false;
        }
        dispatcher.serveNow(queue);
        return isFull(queue, messages, bodyBytes);
    }

    /** As in RabbitMQ, waiting dead letters count against the queue that they died in, which slows its publishers. */
    public boolean isFull(Queue queue, long messages, long bodyBytes) {
        return switch (queue.rules().overflow()) {
            case DROP_HEAD -> false;
            case REJECT_PUBLISH_DLX -> queue.exceedsLimit(messages, bodyBytes);
            case REJECT_PUBLISH ->
                queue.exceedsLimit(messages + backlogs.count(queue), bodyBytes + backlogs.bodyBytes(queue));
        };
    }

    /**
     * For a message that can wait: true if it fits without pushing another message out. The queue's own waiting dead
     * letters do not count here, or two queues that dead-letter to each other could wait for ever.
     */
    public boolean hasRoomFor(Queue queue, long bodyBytes) {
        if (queue.hasRoomFor(bodyBytes)) {
            return true;
        }
        dispatcher.serveNow(queue);
        return queue.hasRoomFor(bodyBytes);
    }

    Partition partitionByRoom(List<Queue> queues, Message message) {
        if (!anyIsBounded(queues)) {
            return new Partition(queues, List.of());
        }
        List<Queue> taking = new ArrayList<>(queues.size());
        List<Queue> full = new ArrayList<>();
        for (Queue queue : queues) {
            (refuses(queue, 1, message.body().length) ? full : taking).add(queue);
        }
        return new Partition(taking, full);
    }

    private static boolean anyIsBounded(List<Queue> queues) {
        for (Queue queue : queues) {
            if (queue.rules().isBounded()) {
                return true;
            }
        }
        return false;
    }

    /** For the messages of a transaction. Messages that idle consumers can take at once need no room in the queue. */
    public boolean refusesAny(Queue queue, List<Message> together) {
        dispatcher.serveNow(queue);
        QueueConsumers consumers = registry.find(queue);
        long passingThrough = consumers == null || queue.readyCount() > 0
                ? 0
                : consumers.pushConsumers.stream()
                        .filter(consumer -> !consumers.excludes(consumer) && consumer.cursor == null)
                        .mapToLong(consumer -> Math.min(consumer.capacity(), together.size()))
                        .sum();
        LongSummaryStatistics staying = together.stream()
                .skip(passingThrough)
                .mapToLong(message -> message.body().length)
                .summaryStatistics();
        return refuses(queue, staying.getCount(), staying.getSum());
    }
}

package io.quayside.core.vhost;

import io.quayside.core.message.Message;
import io.quayside.core.queue.Queue;
import io.quayside.core.topology.OverflowMode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Says whether a queue that refuses its overflow has room.
 *
 * @param serveNow gives a queue's consumers what they can take, so that a burst is not refused while they stand idle
 */
record Admission(Lines lines, Consumer<Queue> serveNow) {
    boolean refuses(Queue queue, long messages, long bodyBytes) {
        if (queue.rules().overflow() == OverflowMode.DROP_HEAD || !queue.exceedsLimit(messages, bodyBytes)) {
            return false;
        }
        serveNow.accept(queue);
        return queue.exceedsLimit(messages, bodyBytes);
    }

    /** Those of {@code queues} that have no room for the message. */
    Set<Queue> refusing(List<Queue> queues, Message message) {
        Set<Queue> full = Set.of();
        for (Queue queue : queues) {
            if (refuses(queue, 1, message.body().length)) {
                full = full.isEmpty() ? new LinkedHashSet<>() : full;
                full.add(queue);
            }
        }
        return full;
    }

    /** Whether a consumer stands ready to take the next message as it comes. */
    boolean isAwaited(Queue queue) {
        Line line = lines.find(queue);
        return line != null
                && queue.readyCount() == 0
                && line.subscriptions.stream().anyMatch(Subscription::hasRoom);
    }
}

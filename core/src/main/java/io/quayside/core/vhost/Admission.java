package io.quayside.core.vhost;

import io.quayside.core.message.Message;
import io.quayside.core.queue.Queue;
import io.quayside.core.topology.OverflowMode;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Consumer;

/**
 * Says whether a queue that refuses its overflow has room.
 *
 * @param serveNow gives a queue's consumers what they can take, so that a burst is not refused while they stand idle
 */
record Admission(Lines lines, Consumer<Queue> serveNow) {
    /** The queues of one message, by whether they have room for it. */
    record Verdict(List<Queue> taking, List<Queue> full) {}

    boolean refuses(Queue queue, long messages, long bodyBytes) {
        if (queue.rules().overflow() == OverflowMode.DROP_HEAD || !queue.exceedsLimit(messages, bodyBytes)) {
            return false;
        }
        serveNow.accept(queue);
        return queue.exceedsLimit(messages, bodyBytes);
    }

    Verdict judge(List<Queue> queues, Message message) {
        List<Queue> taking = new ArrayList<>(queues.size());
        List<Queue> full = new ArrayList<>();
        for (Queue queue : queues) {
            (refuses(queue, 1, message.body().length) ? full : taking).add(queue);
        }
        return new Verdict(taking, full);
    }

    /** For messages that come at once. Those that idle consumers have room for need none in the queue. */
    boolean refusesAny(Queue queue, List<Message> together) {
        serveNow.accept(queue);
        Line line = lines.find(queue);
        long passingThrough = line == null || queue.readyCount() > 0
                ? 0
                : line.subscriptions.stream()
                        .filter(subscription -> !line.shutsOut(subscription) && subscription.cursor == null)
                        .mapToLong(subscription -> Math.min(subscription.room(), together.size()))
                        .sum();
        LongSummaryStatistics staying = together.stream()
                .skip(passingThrough)
                .mapToLong(message -> message.body().length)
                .summaryStatistics();
        return refuses(queue, staying.getCount(), staying.getSum());
    }
}

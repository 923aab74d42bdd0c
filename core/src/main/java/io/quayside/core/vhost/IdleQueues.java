package io.quayside.core.vhost;

import io.quayside.core.queue.Queue;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueRules;
import java.util.function.Consumer;

/** Deletes queues that go unused for longer than they may. A restart gives each its whole time again. */
record IdleQueues(Lines lines, Timers timers, Consumer<Queue> delete) {
    void used(Queue queue) {
        usedUntil(queue, timers.now());
    }

    void usedUntil(Queue queue, long time) {
        if (queue.rules().idleMillis() != QueueRules.NO_LIMIT) {
            Line line = lines.of(queue);
            line.usedAt = Math.max(line.usedAt, time);
            if (line.idleTimer == null) {
                check(line);
            }
        }
    }

    /** The queue's rules may have changed. */
    void review(Queue queue) {
        Line line = lines.find(queue);
        if (line != null && line.idleTimer != null) {
            line.idleTimer.cancel();
            check(line);
        } else {
            used(queue);
        }
    }

    private void check(Line line) {
        line.idleTimer = null;
        long idleMillis = line.queue.rules().idleMillis();
        // The last consumer's leaving counts as a use, and so starts the timer again.
        if (idleMillis != QueueRules.NO_LIMIT && line.subscriptions.isEmpty()) {
            line.idleTimer = timers.at(line.usedAt + idleMillis, () -> {
                if (line.subscriptions.isEmpty() && line.usedAt + idleMillis <= timers.now()) {
                    delete.accept(line.queue);
                } else {
                    check(line);
                }
            });
        }
    }
}

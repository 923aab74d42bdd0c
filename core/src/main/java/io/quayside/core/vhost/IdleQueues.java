package io.quayside.core.vhost;

import io.quayside.core.queue.Queue;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueRules;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Deletes queues that go unused for longer than they may. A restart, or a new limit, gives each its whole time again.
 *
 * @param mustNotExpire whether a queue must stay for now: it has expired messages still to take out, dead letters that wait
 *     for a target, or damage
 */
record IdleQueues(Lines lines, Timers timers, Predicate<Queue> mustNotExpire, Consumer<Queue> delete) {
    private static final long PATIENCE_MILLIS = 100;

    void used(Queue queue) {
        usedUntil(queue, timers.now());
    }

    void usedUntil(Queue queue, long time) {
        if (queue.rules().idleMillis() != QueueRules.NO_LIMIT && !queue.isRetired()) {
            Line line = lines.of(queue);
            line.usedAt = Math.max(line.usedAt, time);
            if (line.idleTimer == null) {
                line.idleMillis = queue.rules().idleMillis();
                check(line);
            }
        }
    }

    /** The queue's rules may have changed. */
    void review(Queue queue) {
        Line line = lines.find(queue);
        if (line != null && line.idleTimer != null) {
            if (line.idleMillis == queue.rules().idleMillis()) {
                return;
            }
            line.idleTimer.cancel();
            line.idleTimer = null;
        }
        used(queue);
    }

    private void check(Line line) {
        line.idleTimer = null;
        long deadline = line.usedAt + line.idleMillis;
        if (!line.subscriptions.isEmpty()) {
            return; // The last consumer's leaving counts as a use, and so starts the timer again.
        }
        if (deadline > timers.now()) {
            line.idleTimer = timers.at(deadline, () -> check(line));
        } else if (mustNotExpire.test(line.queue)) {
            line.idleTimer = timers.at(timers.now() + PATIENCE_MILLIS, () -> check(line));
        } else {
            delete.accept(line.queue);
        }
    }
}

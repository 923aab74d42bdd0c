package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Death;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.OverflowMode;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/** Drops the oldest messages of queues that have grown past their limits, once consumers have had their turn. */
final class Trimming {
    /** More than one turn's publishes can add, so that no producer outruns a limit. */
    private static final int DROPS_A_TURN = 4 * Agenda.WEIGHT_A_TURN;

    private final DeadLetters deadLetters;
    private final Reads reads;
    private final Dispatcher dispatcher;
    private final Timers timers;
    private final Set<Queue> overfull = new LinkedHashSet<>();
    private final Set<Queue> reading = new HashSet<>();

    Trimming(DeadLetters deadLetters, Reads reads, Dispatcher dispatcher, Timers timers) {
        this.deadLetters = deadLetters;
        this.reads = reads;
        this.dispatcher = dispatcher;
        this.timers = timers;
    }

    void watch(Queue queue) {
        if (isOverfull(queue)) {
            overfull.add(queue);
        }
    }

    boolean hasWork() {
        return !overfull.isEmpty() && next().isPresent();
    }

    /** One that keeps its dead letters must wait while there are too many of those on their way. */
    private Optional<Queue> next() {
        return overfull.stream()
                .filter(queue -> !deadLetters.isBehind() || !queue.keepsDeadLetters(Death.Reason.MAXLEN))
                .findFirst();
    }

    void work() {
        for (int left = DROPS_A_TURN; left > 0 && hasWork(); ) {
            Queue queue = next().orElseThrow();
            left -= 1 + serveAndTrim(queue);
            deadLetters.work();
        }
    }

    int serveAndTrim(Queue queue) {
        dispatcher.serveNow(queue);
        return trim(queue);
    }

    /** Does a slice, and returns how many it dropped. */
    int trim(Queue queue) {
        overfull.remove(queue);
        int dropped = 0;
        for (; dropped < DeadLetters.SLICE && isOverfull(queue); dropped++) {
            Entry head = queue.front();
            if (head == null) {
                readFront(queue);
                return dropped;
            }
            deadLetters.remove(
                    queue, head, head.expiresAt() < timers.now() ? Death.Reason.EXPIRED : Death.Reason.MAXLEN);
        }
        watch(queue);
        return dropped;
    }

    private void readFront(Queue queue) {
        if (reading.add(queue)) {
            reads.page(requireNonNull(queue.frontPage()), () -> {
                reading.remove(queue);
                watch(queue);
            });
        }
    }

    private static boolean isOverfull(Queue queue) {
        return queue.rules().overflow() == OverflowMode.DROP_HEAD && queue.exceedsLimit(0, 0);
    }
}

package io.quayside.core.vhost;

import io.quayside.core.queue.Queue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The line of each queue that has one, and which of them need serving. */
final class Lines {
    private final Map<Queue, Line> byQueue = new HashMap<>();
    private final Deque<Line> stirred = new ArrayDeque<>();

    private final Set<Taker> waitingForMemory = new LinkedHashSet<>();

    Line of(Queue queue) {
        return byQueue.computeIfAbsent(queue, Line::new);
    }

    @Nullable
    Line find(Queue queue) {
        return byQueue.get(queue);
    }

    List<Subscription> subscriptions() {
        return byQueue.values().stream()
                .flatMap(line -> line.subscriptions.stream())
                .toList();
    }

    void remove(Queue queue) {
        byQueue.remove(queue);
    }

    /** Takes someone out of their line until memory may have been freed. */
    void waitForMemory(Taker taker) {
        taker.line.stepOut(taker);
        waitingForMemory.add(taker);
    }

    void retryThoseWaitingForMemory() {
        for (Taker taker : waitingForMemory) {
            if (taker.line.subscriptions.contains(taker) || taker.line.pulls.contains(taker)) {
                join(taker);
            }
        }
        waitingForMemory.clear();
    }

    void join(Taker taker) {
        taker.line.stepIn(taker);
        stir(taker.line);
    }

    /** To be called when the line's subscriptions have changed, or an outgoing active consumer has settled. */
    void regroup(Line line) {
        line.elect();
        line.pulls.forEach(line::stepIn);
        stir(line);
    }

    void stir(Queue queue) {
        Line line = byQueue.get(queue);
        if (line != null) {
            line.wake();
            stir(line);
        }
    }

    /** What the queue's consumers have passed over, from this message on, may be theirs now. */
    void offerAgainFrom(Queue queue, long messageId) {
        Line line = byQueue.get(queue);
        if (line != null) {
            line.offerAgainFrom(messageId);
            stir(line);
        }
    }

    void stir(Line line) {
        if (!line.stirred && (line.hasWaiting() || !line.impatient.isEmpty())) {
            line.stirred = true;
            stirred.add(line);
        }
    }

    int stirredCount() {
        return stirred.size();
    }

    boolean anyStirred() {
        return !stirred.isEmpty();
    }

    /** The line counts as stirred until the caller says otherwise. */
    Line nextStirred() {
        return stirred.remove();
    }
}

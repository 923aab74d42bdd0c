package io.quayside.core.vhost;

import io.quayside.core.queue.Queue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The line of each queue that has one, and which of them need serving. */
final class Lines {
    private final Map<Queue, Line> byQueue = new HashMap<>();
    private final Deque<Line> stirred = new ArrayDeque<>();

    Line of(Queue queue) {
        return byQueue.computeIfAbsent(queue, Line::new);
    }

    @Nullable
    Line find(Queue queue) {
        return byQueue.get(queue);
    }

    void remove(Queue queue) {
        byQueue.remove(queue);
    }

    int count() {
        return byQueue.size();
    }

    void join(Taker taker) {
        taker.line.waiting.add(taker);
        stir(taker.line);
    }

    void stir(Queue queue) {
        Line line = byQueue.get(queue);
        if (line != null) {
            stir(line);
        }
    }

    void stir(Line line) {
        if (!line.stirred && !(line.waiting.isEmpty() && line.impatient.isEmpty())) {
            line.stirred = true;
            stirred.add(line);
        }
    }

    boolean anyStirred() {
        return !stirred.isEmpty();
    }

    /** The line counts as stirred until the caller says otherwise. */
    Line nextStirred() {
        return stirred.remove();
    }
}

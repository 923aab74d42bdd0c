package io.quayside.admin.http;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;

/** Runs a few of each caller's tasks at a time, so that one who is slow to read holds up nobody else. Thread-safe. */
final class Turns {
    private static final int AT_ONCE = 8;

    private final Executor threads;
    private final Map<Object, Line> lines = new HashMap<>();

    private static final class Line {
        final Deque<Runnable> waiting = new ArrayDeque<>();
        int running;
    }

    /** @param threads has one for every task */
    Turns(Executor threads) {
        this.threads = threads;
    }

    synchronized void run(Object caller, Runnable task) {
        Line line = lines.computeIfAbsent(caller, first -> new Line());
        if (line.running == AT_ONCE) {
            line.waiting.add(task);
            return;
        }
        line.running++;
        threads.execute(() -> {
            try {
                task.run();
            } finally {
                ended(caller, line);
            }
        });
    }

    private synchronized void ended(Object caller, Line line) {
        line.running--;
        if (!line.waiting.isEmpty()) {
            run(caller, line.waiting.remove());
        } else if (line.running == 0) {
            lines.remove(caller);
        }
    }
}

package io.quayside.core.vhost;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Takes results to their clients: none before its facts are durable, and one batch a client each turn. */
final class Courier {
    private final List<Outbox> waiting = new ArrayList<>();
    private final List<Mailbox> filled = new ArrayList<>();
    private final Deque<Chore> chores = new ArrayDeque<>();
    private final LongUnaryOperator fence;

    private long committed;

    private record Chore(long position, Runnable task) {}

    Courier(LongUnaryOperator fence) {
        this.fence = fence;
    }

    /** See {@link Ledger#fence}. */
    long fence(long position) {
        return fence.applyAsLong(position);
    }

    boolean isCommitted(long position) {
        return position <= committed;
    }

    long committedPosition() {
        return committed;
    }

    void committed(long position) {
        committed = position;
        waiting.removeIf(outbox -> outbox.release(position));
        while (!chores.isEmpty() && isCommitted(chores.element().position())) {
            chores.remove().task().run();
        }
    }

    /** Runs a task on the writer's own thread. Positions must not fall. */
    void whenCommitted(long position, Runnable task) {
        if (isCommitted(position)) {
            task.run();
        } else {
            chores.add(new Chore(position, task));
        }
    }

    void watch(Outbox outbox) {
        waiting.add(outbox);
    }

    void collect(Mailbox mailbox) {
        filled.add(mailbox);
    }

    void handOver() {
        filled.forEach(Mailbox::handOver);
        filled.clear();
    }
}

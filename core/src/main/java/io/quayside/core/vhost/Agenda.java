package io.quayside.core.vhost;

import io.quayside.core.queue.MemoryBudget;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * The clients' batches that wait to be decided, in the order that they came. One publish can make a thousand entries,
 * so a batch may take several turns, and waits while too much that was decided is not yet on disk.
 */
final class Agenda {
    static final int WEIGHT_A_TURN = 16 * 1024;

    private final Desk desk;
    private final Ledger ledger;
    private final Courier courier;
    private final long maxUncommitted;
    private final Deque<Item> items = new ArrayDeque<>();

    /** @param then given the position that must be committed before the calls stop taking up memory */
    private record Item(Iterator<Call<?>> calls, LongConsumer then) {}

    /** Whether the calls of the first item have stored a message so far. */
    private boolean stored;

    private long decided;

    Agenda(Desk desk, Ledger ledger, Courier courier, MemoryBudget budget) {
        this.desk = desk;
        this.ledger = ledger;
        this.courier = courier;
        this.maxUncommitted = Math.max(WEIGHT_A_TURN, budget.inFlightBytes() / Ledger.BYTES_A_POSITION);
    }

    void add(List<Call<?>> calls, LongConsumer then) {
        items.add(new Item(calls.iterator(), then));
    }

    boolean isEmpty() {
        return items.isEmpty();
    }

    /** How many calls it has had decided. */
    long decided() {
        return decided;
    }

    boolean hasWork() {
        return !items.isEmpty() && courier.isCommitted(ledger.position() - maxUncommitted);
    }

    void work() {
        long until = ledger.weight() + WEIGHT_A_TURN;
        while (ledger.weight() < until && hasWork()) {
            Item item = items.element();
            if (item.calls().hasNext()) {
                int bodiesBefore = ledger.batch().bodyCount();
                desk.handle(item.calls().next());
                decided++;
                stored |= ledger.batch().bodyCount() > bodiesBefore;
            } else {
                items.remove().then().accept(stored ? ledger.awaitAll() : ledger.overflowPosition());
                stored = false;
            }
        }
    }
}

package io.quayside.core.vhost;

import io.quayside.core.memory.MemoryAccount;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;

/**
 * Chooses whose request is decided next. Each client's requests keep their order, and clients take turns by the work that
 * they cause: one publish can make a thousand entries. A client that had nothing waiting goes ahead of those that stay
 * busy, so a flood delays it by one turn at most.
 */
final class Agenda {
    static final int WEIGHT_A_TURN = 4096;
    private static final int WEIGHT_A_CLIENT = 512;

    private final Desk desk;
    private final Ledger ledger;
    private final Courier courier;
    private final Reads reads;
    private final MemoryAccount memory;

    /** Every client with something waiting. One that waits for a read from disk is in neither line below. */
    private final Map<Mailbox, ClientRequests> waiting = new LinkedHashMap<>();

    private final Deque<ClientRequests> newcomers = new ArrayDeque<>();
    private final Deque<ClientRequests> busy = new ArrayDeque<>();
    private long decided;

    /** How far, in positions, decisions may run ahead of the disk. */
    private long maxUncommitted;

    private long uncommittedBytes;

    /** One flush of a client. */
    private static final class Item {
        final List<Call<?>> calls;
        final LongConsumer then;
        int next;
        boolean hasStoredMessage;

        Item(List<Call<?>> calls, LongConsumer then) {
            this.calls = calls;
            this.then = then;
        }
    }

    private record ClientRequests(Mailbox client, Deque<Item> items) {}

    Agenda(Desk desk, Ledger ledger, Courier courier, Reads reads, MemoryAccount memory) {
        this.desk = desk;
        this.ledger = ledger;
        this.courier = courier;
        this.reads = reads;
        this.memory = memory;
    }

    /** @param then given the position that must be committed before the calls stop taking up memory */
    void add(Mailbox client, List<Call<?>> calls, LongConsumer then) {
        ClientRequests requests = waiting.get(client);
        if (requests == null) {
            requests = new ClientRequests(client, new ArrayDeque<>(2));
            waiting.put(client, requests);
            newcomers.add(requests);
        }
        requests.items().add(new Item(calls, then));
    }

    /** Runs {@code then} once all that is waiting now has been decided. */
    void afterAllWaiting(Runnable then) {
        if (waiting.isEmpty()) {
            then.run();
            return;
        }
        AtomicInteger left = new AtomicInteger(waiting.size());
        for (ClientRequests requests : waiting.values()) {
            requests.items().add(new Item(List.of(), position -> {
                if (left.decrementAndGet() == 0) {
                    then.run();
                }
            }));
        }
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** How many calls it has had decided. */
    long decided() {
        return decided;
    }

    boolean hasWork() {
        return mayServeNewcomer() || mayServeBusy();
    }

    private boolean mayServeNewcomer() {
        return !newcomers.isEmpty() && courier.isCommitted(ledger.position() - maxUncommitted);
    }

    /** Busy clients may fill only a part of what can wait for the disk, since a newcomer's confirm waits behind all of it. */
    private boolean mayServeBusy() {
        return !busy.isEmpty() && courier.isCommitted(ledger.position() - Math.max(WEIGHT_A_TURN, maxUncommitted / 8));
    }

    /** Newcomers have the first half of a turn and busy clients the second, so neither kind can starve the other. */
    void work() {
        maxUncommitted = Math.max(2 * WEIGHT_A_TURN, Window.narrowingBytes(memory) / Ledger.BYTES_A_POSITION);
        long start = spent();
        while (spent() - start < WEIGHT_A_TURN && hasWork()) {
            boolean isFirstHalf = spent() - start < WEIGHT_A_TURN / 2;
            serve((mayServeNewcomer() && (isFirstHalf || !mayServeBusy()) ? newcomers : busy).remove());
        }
        chargeUncommitted();
    }

    private void chargeUncommitted() {
        long bytes = Math.max(0, ledger.position() - courier.committedPosition()) * Ledger.BYTES_A_POSITION;
        memory.add(bytes - uncommittedBytes);
        uncommittedBytes = bytes;
    }

    private long spent() {
        return ledger.weight() + decided;
    }

    private void serve(ClientRequests requests) {
        long until = spent() + WEIGHT_A_CLIENT;
        for (Item item = requests.items().peek();
                item != null;
                item = requests.items().peek()) {
            if (item.next == item.calls.size()) {
                requests.items().remove();
                item.then.accept(item.hasStoredMessage ? ledger.awaitAll() : ledger.overflowPosition());
            } else if (spent() >= until) {
                busy.add(requests);
                return;
            } else if (!decideNext(item, requests)) {
                return;
            }
        }
        waiting.remove(requests.client());
    }

    /** Returns false if the client has to wait for a read, after which the same call is tried again. */
    private boolean decideNext(Item item, ClientRequests requests) {
        int bodiesBefore = ledger.batch().bodyCount();
        try {
            desk.handle(item.calls.get(item.next));
        } catch (NotInMemory missing) {
            missing.read(reads, () -> newcomers.add(requests));
            return false;
        }
        item.next++;
        item.hasStoredMessage |= ledger.batch().bodyCount() > bodiesBefore;
        decided++;
        return true;
    }
}

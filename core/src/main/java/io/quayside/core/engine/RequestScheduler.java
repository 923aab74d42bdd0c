package io.quayside.core.engine;

import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.session.Call;
import io.quayside.core.session.ConnectionState;
import io.quayside.core.session.FlowWindow;
import io.quayside.core.session.ReplyDispatcher;
import io.quayside.core.state.DiskReads;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.NotInMemoryException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;

/**
 * Chooses whose request is decided next. Each connection's requests keep their order. Connections take turns by the
 * work that they cause, since one publish can make a thousand entries. A fresh connection, which had nothing waiting,
 * goes ahead of those that stay busy, so a flood delays it by one turn at most.
 */
final class RequestScheduler {
    static final int WORK_PER_TURN = 4096;
    private static final int WORK_PER_CONNECTION = 512;

    private final RequestDispatcher dispatcher;
    private final FactRecorder recorder;
    private final ReplyDispatcher replies;
    private final DiskReads reads;
    private final MemoryAccount memory;

    /** Every connection with requests waiting. While it is paused or waits for the disk, it is neither fresh nor busy. */
    private final Map<ConnectionState, ConnectionQueue> waiting = new LinkedHashMap<>();

    private final Deque<ConnectionQueue> fresh = new ArrayDeque<>();
    private final Deque<ConnectionQueue> busy = new ArrayDeque<>();
    private long decided;

    /** How far, in positions, decisions may run ahead of the disk. */
    private long maxUncommitted;

    private long uncommittedBytes;

    /** The calls of one {@link VhostConnection#flush}. */
    private static final class CallBatch {
        final List<Call<?>> calls;
        final LongConsumer then;
        int next;
        boolean hasStoredMessage;
        boolean hasFetchedFromPeer;

        CallBatch(List<Call<?>> calls, LongConsumer then) {
            this.calls = calls;
            this.then = then;
        }
    }

    private record ConnectionQueue(ConnectionState connection, Deque<CallBatch> batches) {}

    RequestScheduler(
            RequestDispatcher dispatcher,
            FactRecorder recorder,
            ReplyDispatcher replies,
            DiskReads reads,
            MemoryAccount memory) {
        this.dispatcher = dispatcher;
        this.recorder = recorder;
        this.replies = replies;
        this.reads = reads;
        this.memory = memory;
    }

    /** @param then given the position that must be committed before the calls stop taking up memory */
    void add(ConnectionState client, List<Call<?>> calls, LongConsumer then) {
        ConnectionQueue requests = waiting.get(client);
        if (requests == null) {
            requests = new ConnectionQueue(client, new ArrayDeque<>(2));
            waiting.put(client, requests);
            fresh.add(requests);
        }
        requests.batches().add(new CallBatch(calls, then));
    }

    /** Runs {@code then} once all the requests that are waiting now have been decided. */
    void afterAllWaiting(Runnable then) {
        if (waiting.isEmpty()) {
            then.run();
            return;
        }
        AtomicInteger left = new AtomicInteger(waiting.size());
        for (ConnectionQueue requests : waiting.values()) {
            requests.batches().add(new CallBatch(List.of(), position -> {
                if (left.decrementAndGet() == 0) {
                    then.run();
                }
            }));
        }
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** How many calls have been decided so far. */
    long decided() {
        return decided;
    }

    boolean hasWork() {
        return mayServeFresh() || mayServeBusy();
    }

    private boolean mayServeFresh() {
        return !fresh.isEmpty() && replies.isCommitted(recorder.position() - maxUncommitted);
    }

    /**
     * Busy connections may use only an eighth of the limit, because a fresh connection's confirm waits behind all their
     * facts.
     */
    private boolean mayServeBusy() {
        return !busy.isEmpty()
                && replies.isCommitted(recorder.position() - Math.max(WORK_PER_TURN, maxUncommitted / 8));
    }

    /**
     * Fresh connections get the first half of a turn and busy ones the second, so neither kind can starve the other.
     */
    void work() {
        maxUncommitted =
                Math.max(2 * WORK_PER_TURN, FlowWindow.narrowingBytes(memory) / FactRecorder.BYTES_PER_POSITION);
        long start = workDone();
        while (workDone() - start < WORK_PER_TURN && hasWork()) {
            boolean isFirstHalf = workDone() - start < WORK_PER_TURN / 2;
            serve((mayServeFresh() && (isFirstHalf || !mayServeBusy()) ? fresh : busy).remove());
        }
        chargeUncommitted();
    }

    private void chargeUncommitted() {
        long bytes = Math.max(0, recorder.position() - replies.committedPosition()) * FactRecorder.BYTES_PER_POSITION;
        memory.add(bytes - uncommittedBytes);
        uncommittedBytes = bytes;
    }

    private long workDone() {
        return recorder.workDone() + decided;
    }

    private void serve(ConnectionQueue requests) {
        long until = workDone() + WORK_PER_CONNECTION;
        for (CallBatch batch = requests.batches().peek();
                batch != null;
                batch = requests.batches().peek()) {
            if (batch.next == batch.calls.size()) {
                requests.batches().remove();
                batch.then.accept(batch.hasStoredMessage ? recorder.awaitAll() : recorder.overflowPosition());
            } else if (workDone() >= until) {
                busy.add(requests);
                return;
            } else if (!decideNext(batch, requests)) {
                return;
            }
        }
        waiting.remove(requests.connection());
    }

    /** Returns false if the connection has to wait, for a read from disk or for a {@link RequestDispatcher.Pause}. */
    @SuppressWarnings("FutureReturnValueIgnored") // The connection goes on however the wait ends.
    private boolean decideNext(CallBatch batch, ConnectionQueue requests) {
        int bodiesBefore = recorder.batch().bodyCount();
        RequestDispatcher.Pause pause;
        try {
            pause = dispatcher.handle(batch.calls.get(batch.next), batch.hasFetchedFromPeer);
        } catch (NotInMemoryException missing) {
            missing.read(reads, () -> fresh.add(requests));
            return false;
        }
        if (pause != null && pause.repeats()) {
            batch.hasFetchedFromPeer = true;
        } else {
            batch.next++;
            batch.hasStoredMessage |= recorder.batch().bodyCount() > bodiesBefore;
            decided++;
        }
        if (pause != null) {
            pause.until().whenCompleteAsync((done, failure) -> fresh.add(requests), dispatcher.writer());
        }
        return pause == null;
    }
}

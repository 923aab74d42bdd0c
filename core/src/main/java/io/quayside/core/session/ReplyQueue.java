package io.quayside.core.session;

import java.util.ArrayDeque;
import java.util.Deque;

/** Holds one session's results, in order, until the journal has committed the facts that each depends on. */
public final class ReplyQueue {
    private final ConnectionState connection;
    private final Deque<Waiting> waiting = new ArrayDeque<>(2);

    private record Waiting(long position, long deliveredBytes, Runnable result) {}

    /** Stands in the queue in front of the results that are held. */
    private static final Waiting HOLD = new Waiting(Long.MAX_VALUE, 0, () -> {});

    ReplyQueue(ConnectionState connection) {
        this.connection = connection;
    }

    public void add(long position, long deliveredBytes, Runnable result) {
        addUnfenced(connection.dispatcher.fence(position), deliveredBytes, result);
    }

    void addAfterAll(long deliveredBytes, Runnable result) {
        add(connection.dispatcher.awaitAll(), deliveredBytes, result);
    }

    /**
     * For bookkeeping that the client never sees, and that therefore needs no {@linkplain FactRecorder#fence fence}.
     */
    public void addUnfenced(long position, long deliveredBytes, Runnable result) {
        if (waiting.isEmpty()) {
            if (connection.dispatcher.isCommitted(position)) {
                connection.addResult(result, deliveredBytes);
                return;
            }
            connection.dispatcher.addWaiting(this);
        }
        waiting.add(new Waiting(position, deliveredBytes, result));
    }

    /** How many of the results that wait are not deliveries. */
    public int waitingReplies() {
        return (int) waiting.stream()
                .filter(each -> each.deliveredBytes() == 0 && !each.equals(HOLD))
                .count();
    }

    /** Keeps back the results that are added from now on, until {@link #endHold}. */
    public void hold() {
        addUnfenced(HOLD.position(), 0, HOLD.result());
    }

    public void endHold() {
        waiting.remove(HOLD);
        if (release(connection.dispatcher.committedPosition())) {
            connection.dispatcher.removeWaiting(this);
        }
    }

    /** Returns true if no result is left waiting. */
    boolean release(long committed) {
        while (!waiting.isEmpty() && waiting.element().position() <= committed) {
            Waiting next = waiting.remove();
            connection.addResult(next.result(), next.deliveredBytes());
        }
        return waiting.isEmpty();
    }
}

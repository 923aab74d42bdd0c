package io.quayside.core.events;

import io.quayside.core.audit.Actor;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.audit.AuditEvent;
import io.quayside.core.audit.Backpressure;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.topology.ExchangeDefinition;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The events that wait for one vhost. Thread-safe.
 *
 * <p>While the vhost takes events, none is dropped: backpressure bounds them, to one more request of each client. A stalled
 * vhost causes no backpressure, which would stop other tenants, and also the deletions that can end an alarm. Its events are
 * then bounded by their memory account.
 */
final class EventOutbox {
    /** With more events than this, the clients that cause events wait. */
    static final int MAX_WITHOUT_PRESSURE = 1000;

    private static final int MAX_BATCH = 200;
    private static final Logger LOG = LoggerFactory.getLogger(EventOutbox.class);

    private final String vhost;
    private final MemoryAccount memory;
    private final Backpressure backpressure;
    private final Deque<AuditEvent> waiting = new ArrayDeque<>();
    private boolean stalled;
    private long dropped;
    private long lastDroppedAt;

    EventOutbox(String vhost, MemoryAccount memory, Backpressure backpressure) {
        this.vhost = vhost;
        this.memory = memory;
        this.backpressure = backpressure;
    }

    String vhost() {
        return vhost;
    }

    synchronized void add(AuditEvent event) {
        if (!stalled || memory.hasRoomFor(event.heapBytes())) {
            keep(event);
            updatePressure();
            return;
        }
        lastDroppedAt = event.time();
        if (dropped++ == 0) {
            LOG.warn(
                    "Too many audit events wait for {} in vhost '{}'. Until it takes them, further events are only in this log",
                    ExchangeDefinition.EVENTS,
                    vhost);
        }
    }

    private void keep(AuditEvent event) {
        memory.add(event.heapBytes());
        waiting.add(event);
    }

    synchronized int size() {
        return waiting.size();
    }

    /** The oldest events. They stay until {@link #remove}, so that a call that fails can be repeated. */
    synchronized List<AuditEvent> nextBatch() {
        return waiting.stream().limit(MAX_BATCH).toList();
    }

    /** The vhost has answered, and no longer needs this many of the oldest events. */
    synchronized void remove(int count) {
        for (int i = 0; i < count; i++) {
            memory.add(-waiting.remove().heapBytes());
        }
        if (dropped > 0) {
            keep(new AuditEvent(
                    lastDroppedAt,
                    Actor.SERVER,
                    AuditAction.of("events.dropped").with("count", dropped),
                    ""));
            dropped = 0;
        }
        // A vhost that answers only now and then must not be let further past its memory each time.
        stalled = stalled && !memory.hasRoomFor(0);
        updatePressure();
    }

    synchronized void stall() {
        stalled = true;
        updatePressure();
    }

    /** True if events wait, and the vhost is taking them. */
    synchronized boolean isMoving() {
        return !stalled && !waiting.isEmpty();
    }

    private void updatePressure() {
        backpressure.setBehind(this, !stalled && waiting.size() > MAX_WITHOUT_PRESSURE);
    }

    synchronized void close() {
        stall();
        memory.close();
    }
}

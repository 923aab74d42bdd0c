package io.quayside.bridge.pump;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.Receipt;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.message.Message;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Takes one source's messages and events from any thread, and posts them to the pump. It also bounds the bytes that the
 * pump holds.
 */
public final class PumpInbox {

    /** Holding more would make no pump faster. */
    private static final long MAX_HELD_BYTES = 16 << 20;

    private final Pump pump;
    private final MemoryAccount memory;
    private long heldBytes;
    private boolean closed;

    PumpInbox(Pump pump, MemoryAccount memory) {
        this.pump = pump;
        this.memory = memory;
    }

    /** Wraps a message from another server as a local queue would deliver it. */
    public static Delivery remote(Message message, boolean redelivered) {
        return new Delivery(
                new Receipt(0, 0, 0),
                message,
                redelivered ? Delivery.History.DELIVERED_BEFORE : Delivery.History.FIRST,
                0,
                0,
                0,
                Long.MAX_VALUE,
                "");
    }

    public Executor executor() {
        return pump::post;
    }

    public void opened() {
        report(pump::sourceOpened);
    }

    /** @param objection why the message must be parked instead of sent, or null */
    public void offer(long ticket, Delivery delivery, @Nullable String objection) {
        count(delivery.message().size());
        report(() -> pump.take(ticket, delivery, objection));
    }

    public void backlog(long messages) {
        report(() -> pump.stats().backlog(messages));
    }

    /** Reports a problem that the operator must know of, though the bridge goes on. */
    public void warn(String warning) {
        report(() -> pump.stats().warn(warning));
    }

    /** Every message that was offered and not settled has gone back to the source. */
    public void gaveBack() {
        count(-heldBytes());
        report(pump::sourceGaveBack);
    }

    public void ended() {
        report(pump::sourceEnded);
    }

    public void lost(String why) {
        report(() -> pump.sourceLost(why));
    }

    /** Stops the bridge, for a fault that each retry would make worse. */
    public void halt(String why) {
        report(() -> pump.halt(why));
    }

    /** A pump that holds nothing may always take a message. */
    public synchronized boolean isFull() {
        return heldBytes > Math.min(MAX_HELD_BYTES, memory.limit() / 2) || memory.isOverAllowance();
    }

    /** Must be called on the pump's thread. */
    public boolean isTargetFailing() {
        return pump.isTargetFailing();
    }

    public synchronized long heldBytes() {
        return heldBytes;
    }

    public synchronized void awaitRoom() {
        try {
            while (isFull()) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void release(long bytes) {
        count(-bytes);
    }

    synchronized void close() {
        count(-heldBytes);
        closed = true;
    }

    private synchronized void count(long bytes) {
        if (!closed) {
            heldBytes += bytes;
            memory.add(bytes);
            notifyAll();
        }
    }

    synchronized boolean isClosed() {
        return closed;
    }

    private void report(Runnable news) {
        pump.post(() -> {
            if (!isClosed()) {
                news.run();
            }
        });
    }
}

package io.quayside.jms.client;

import static java.util.Objects.requireNonNull;

import io.quayside.jms.client.Receiving.Received;
import io.quayside.jms.wire.Arrival;
import io.quayside.jms.wire.Uplink;
import io.quayside.jms.wire.Uplink.Held;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageListener;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;

/** Calls a session's message listeners, one at a time and in turn, on a thread of its own. */
final class Listeners {
    private final ProviderSession session;

    /** The next to be served first. */
    private final Set<ProviderConsumer> listening = new LinkedHashSet<>();

    private volatile @Nullable Thread thread;

    /** The call that is being made. */
    private @Nullable Call call;

    private static final class Call {
        final ProviderConsumer consumer;
        final MessageListener listener;
        final Received received;

        Call(ProviderConsumer consumer, MessageListener listener, Received received) {
            this.consumer = consumer;
            this.listener = listener;
            this.received = received;
        }
    }

    Listeners(ProviderSession session) {
        this.session = session;
    }

    /** Needs the lock. */
    void add(ProviderConsumer consumer) {
        listening.add(consumer);
        if (thread == null) {
            Thread calling = new Thread(this::run, "quayside-jms-session");
            thread = calling;
            calling.start();
        }
        session.signal.signalAll();
    }

    /** Needs the lock, and returns once its listener has. */
    void remove(ProviderConsumer consumer) {
        listening.remove(consumer);
        session.signal.signalAll();
        session.uplink.awaitWithoutLimit(session.signal, () -> call == null || call.consumer != consumer || isCaller());
    }

    /** Needs the lock. */
    void awaitIdle() {
        session.uplink.awaitWithoutLimit(session.signal, () -> call == null);
    }

    void refuseCaller(String what) throws JMSException {
        if (isCaller()) {
            throw new IllegalStateException("a MessageListener must not " + what);
        }
    }

    private boolean isCaller() {
        return Thread.currentThread().equals(thread);
    }

    private void run() {
        for (Call next = awaitCall(); next != null; next = awaitCall()) {
            boolean returned = false;
            try {
                next.listener.onMessage(next.received.message);
                returned = true;
            } catch (Throwable e) {
                // Other languages throw checked exceptions too.
                Uplink.LOG.log(Level.WARNING, "A MessageListener on " + next.consumer.destination + " has thrown", e);
            }
            // What one call left set must not reach the next.
            Thread.interrupted();
            finish(next.received.arrival, returned);
        }
    }

    /** Null once there is nobody to call. */
    private @Nullable Call awaitCall() {
        try (Held ignored = session.uplink.hold()) {
            session.uplink.awaitWithoutLimit(session.signal, () -> {
                listening.removeIf(consumer -> consumer.inlet.hasEnded());
                call = session.connection.isStarted() && !session.isClosing() ? nextCall() : null;
                return call != null || session.isClosing() || listening.isEmpty();
            });
            thread = call == null ? null : thread;
            return call;
        }
    }

    private @Nullable Call nextCall() {
        for (ProviderConsumer consumer : listening) {
            Received received = session.receiving.take(consumer);
            if (received != null) {
                listening.remove(consumer);
                listening.add(consumer);
                return new Call(consumer, requireNonNull(consumer.listener), received);
            }
        }
        return null;
    }

    private void finish(Arrival arrival, boolean returned) {
        try (Held ignored = session.uplink.hold()) {
            try {
                if (session.mode.isAutomatic() && returned) {
                    session.receiving.accept(arrival);
                } else if (session.mode.isAutomatic()) {
                    session.receiving.recover();
                }
            } catch (JMSException e) {
                session.connection.report(e);
            } finally {
                call = null;
                session.signal.signalAll();
            }
        }
    }
}

package io.quayside.jms.client;

import io.quayside.jms.client.Receiving.Received;
import io.quayside.jms.destination.QuaysideDestination;
import io.quayside.jms.wire.Arrival;
import io.quayside.jms.wire.Inlet;
import io.quayside.jms.wire.Uplink;
import io.quayside.jms.wire.Uplink.Held;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.jms.QueueReceiver;
import jakarta.jms.Topic;
import jakarta.jms.TopicSubscriber;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

public final class ProviderConsumer implements QueueReceiver, TopicSubscriber {
    /** For {@link #receiveBody}. */
    public static final long NO_WAIT = -1;

    private static final long PATIENCE_AFTER_WAIT_MILLIS = 1000;
    private static final long PATIENCE_WITHOUT_WAIT_MILLIS = 10_000;

    final QuaysideDestination destination;
    final Inlet inlet;

    @Nullable
    MessageListener listener;

    private final ProviderSession session;
    private final @Nullable String selector;
    private final boolean noLocal;
    private volatile boolean closed;

    ProviderConsumer(
            ProviderSession session,
            QuaysideDestination destination,
            @Nullable String selector,
            boolean noLocal,
            Inlet inlet) {
        this.session = session;
        this.destination = destination;
        this.selector = selector;
        this.noLocal = noLocal;
        this.inlet = inlet;
        inlet.onEnd(cause -> {
            if (listener != null && !isClosed()) {
                session.connection.report(cause);
            }
        });
    }

    @Override
    public @Nullable Message receive() throws JMSException {
        return receive(0);
    }

    @Override
    public @Nullable Message receiveNoWait() throws JMSException {
        return receive(NO_WAIT);
    }

    @Override
    public @Nullable Message receive(long timeoutMillis) throws JMSException {
        try (Held ignored = session.uplink.hold()) {
            Received received = next(timeoutMillis);
            if (received != null && session.mode.isAutomatic()) {
                session.receiving.accept(received.arrival);
            }
            return received == null ? null : received.message;
        }
    }

    /** As {@link JMSConsumer#receiveBody(Class, long)}. */
    public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) throws JMSException {
        Received received;
        try (Held ignored = session.uplink.hold()) {
            received = next(timeoutMillis);
        }
        if (received == null) {
            return null;
        }
        T body = null;
        try {
            body = received.message.getBody(type);
        } finally {
            settleAutomatically(received.arrival, body != null);
        }
        if (body == null) {
            throw new MessageFormatException("the message has no body");
        }
        return body;
    }

    private void settleAutomatically(Arrival arrival, boolean wasRead) {
        try (Held ignored = session.uplink.hold()) {
            if (session.mode.isAutomatic() && wasRead) {
                session.receiving.accept(arrival);
            } else if (session.mode.isAutomatic()) {
                session.receiving.putBack(arrival);
            }
        }
    }

    private @Nullable Received next(long timeoutMillis) throws JMSException {
        requireOpen();
        if (listener != null) {
            throw new IllegalStateException("a consumer with a MessageListener cannot be asked to receive");
        }
        AtomicReference<@Nullable Received> found = new AtomicReference<>();
        Uplink.Check isOver = () -> {
            found.set(takeNow());
            return found.get() != null || isClosed();
        };
        if (session.uplink.await(session.signal, isOver, timeoutMillis == 0 ? Uplink.FOR_EVER : timeoutMillis)
                || !session.connection.isStarted()) {
            return found.get();
        }
        // Null should mean that the queue had nothing, and not that the wait was shorter than the way there.
        inlet.drain(0, timeoutMillis < 0 ? PATIENCE_WITHOUT_WAIT_MILLIS : PATIENCE_AFTER_WAIT_MILLIS);
        return inlet.isEmpty() ? null : takeNow();
    }

    private @Nullable Received takeNow() throws JMSException {
        if (isClosed()) {
            return null;
        }
        inlet.requireUnfailed();
        return session.connection.isStarted() ? session.receiving.take(this) : null;
    }

    @Override
    public @Nullable MessageListener getMessageListener() throws JMSException {
        requireOpen();
        return listener;
    }

    @Override
    public void setMessageListener(@Nullable MessageListener listener) throws JMSException {
        try (Held ignored = session.uplink.hold()) {
            requireOpen();
            inlet.requireUnfailed();
            this.listener = listener;
            if (listener == null) {
                session.receiving.listeners.remove(this);
            } else {
                session.receiving.listeners.add(this);
            }
        }
    }

    @Override
    public void close() throws JMSException {
        try (Held ignored = session.uplink.hold()) {
            if (!isClosed()) {
                closed = true;
                session.receiving.listeners.remove(this);
                session.receiving.remove(this);
            }
        }
    }

    @Override
    public @Nullable String getMessageSelector() throws JMSException {
        requireOpen();
        return selector;
    }

    @Override
    public Queue getQueue() throws JMSException {
        requireOpen();
        return (Queue) destination;
    }

    @Override
    public Topic getTopic() throws JMSException {
        requireOpen();
        return (Topic) destination;
    }

    @Override
    public boolean getNoLocal() throws JMSException {
        requireOpen();
        return noLocal;
    }

    private boolean isClosed() {
        return closed || session.isClosing();
    }

    private void requireOpen() throws JMSException {
        session.requireOpen();
        if (closed) {
            throw new IllegalStateException("the consumer is closed");
        }
    }
}
